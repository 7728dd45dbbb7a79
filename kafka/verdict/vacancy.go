package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of partitions that nobody reads.

const (
	orphanAfter = 10 * time.Second
	// abandonedAfter lets a topic's only subscriber restart.
	abandonedAfter = 30 * time.Second
	// selfAssignedFor is how long commits in an empty group are taken to go on.
	selfAssignedFor = 10 * time.Minute
)

// vacancy follows a group that has no members.
type vacancy struct {
	occupied, wasOccupied bool
	since                 time.Duration
	// readings counts those in which commits advanced, by advanced in all.
	readings    int
	advanced    int64
	committedAt time.Duration
}

func (v *vacancy) note(now time.Duration, occupied bool) {
	if occupied != v.occupied {
		*v = vacancy{occupied: occupied, wasOccupied: true, since: now}
	}
}

// settled reports whether the last member's last commit has been seen.
func (v *vacancy) settled(readAt time.Duration) bool {
	return !v.occupied && (!v.wasOccupied || readAt > v.since+time.Second)
}

func (v *vacancy) noteCommits(j *Judge) {
	if j.committedAt != j.now || !v.settled(j.readAt) {
		return
	}
	v.readings, v.committedAt = v.readings+1, j.now
	for _, p := range j.partitions {
		v.advanced += p.advanced
	}
}

// SelfAssigned reports whether commits keep advancing although the group has no
// members. A reset by hand is one step, or a few small ones.
func (j *Judge) SelfAssigned() bool {
	const fewSteps, smallSteps = 3, 10
	v := &j.vacancy
	return !j.group.Share && (v.readings > fewSteps || v.readings > 1 && v.advanced > smallSteps) && j.readAt-v.committedAt < selfAssignedFor
}

func (r *review) orphans() {
	if r.SelfAssigned() || r.churning {
		return
	}
	v := &r.vacancy
	// The first members are kept waiting for a few seconds, in case more come.
	if v.occupied && r.group.Rebalancing && r.now-v.since < stuckAfter && r.holds(NoOwner, NoMembers) {
		r.found = append(r.found, where(r.findings, func(f Finding) bool { return f.Cause == NoMembers })...)
		return
	}
	for _, p := range r.partitions {
		switch {
		case p.Owner != 0 || p.Unsubscribed:
		case v.occupied:
			p.orphaned = p.orphaned || r.group.Stage == Running && r.now-max(p.ownedAt, r.group.StateSince) >= orphanAfter
		case p.lag() <= MarkerLag:
			p.orphaned = false // with nothing to read, it wants no owner
		case v.wasOccupied:
			p.orphaned = p.orphaned || r.now-p.ownedAt >= orphanAfter
		default:
			// Its consumers may assign themselves, and commit once a minute.
			p.orphaned = p.orphaned || r.now-max(p.wait.at, v.committedAt) >= unknownPatience
		}
	}
	orphans := r.unexplained(func(p *partition) bool { return p.orphaned })
	if len(orphans) == 0 {
		return
	}
	if !v.occupied {
		orphans = r.unexplained(func(p *partition) bool { return p.orphaned || p.lag() > 0 })
	}
	first := slices.MinFunc(orphans, func(a, b *partition) int { return cmp.Compare(a.ownedAt, b.ownedAt) })
	length := text.Length(r.now - first.ownedAt)
	if first.tenure.member == 0 && (!r.group.Share || !first.subscribed) {
		length = "at least " + length
	}
	owner := "owner"
	if r.group.Share {
		owner = "holder"
	}
	f := Finding{
		Kind: NoOwner, Severity: Warning, Onset: first.ownedAt,
		Title:    partitionsHave(orphans) + " had no " + owner + " for " + length,
		Evidence: fmt.Sprintf("The group is %s with %s, and %s.", r.group.State, text.Count(len(r.members), "member"), waitingThere(orphans)),
		Advice:   "New partitions are noticed only when the leader refreshes its metadata (metadata.max.age.ms). Otherwise check the assignor and the subscriptions.",
	}
	switch {
	case !v.occupied:
		f.Cause, f.Advice = NoMembers, "Start the consumers, or delete the group if it is no longer wanted."
		if v.wasOccupied && r.now-v.since < gravelySilent {
			f.Severity, f.Advice = Info, "If they are being replaced all at once, this ends when the new ones join. Otherwise start them."
		}
	case r.group.Share:
		f.Advice = "The broker assigns a partition once it has set up the group's state there. Check that __share_group_state is available."
	case r.group.Rebalancing && first.tenure.member != 0 && r.now-v.since >= stuckAfter:
		f.Advice = "A rebalance is waiting for a member. Look for one that is stuck in processing or in its revoke callback."
	case r.group.Streams:
		f.Advice = "The broker assigns the tasks, and a member takes each at its next heartbeat. Look for a member that is dead or hung."
	case r.group.KIP848:
		f.Advice = "The broker assigns under KIP-848, so check the subscriptions, and that the members may describe the topic."
	}
	r.raise(f, orphans)
}

// waitingThere says how much there is to read. With no commit that is not known,
// but the records are.
func waitingThere(partitions []*partition) string {
	var committed, uncommitted, unknown []*partition
	for _, p := range partitions {
		switch {
		case p.End == Unknown:
			unknown = append(unknown, p)
		case p.Committed == Unknown:
			uncommitted = append(uncommitted, p)
		default:
			committed = append(committed, p)
		}
	}
	waiting, records := text.Count(totalLag(committed), "message"), text.Count(totalLag(uncommitted), "record")
	switch {
	case len(unknown) > 0:
		return "how much waits there is not known"
	case len(uncommitted) == 0:
		return waiting + text.Agree(int(totalLag(committed)), " waits", " wait") + " there"
	case len(committed) == 0:
		return text.Agree(len(partitions), "it has ", "they have ") + records + ", none committed"
	}
	return waiting + " wait there, with " + records + " more where nothing is committed"
}

// abandonment tells of topics that have commits and traffic, but no subscriber.
func (r *review) abandonment() {
	deserted := r.unexplained(func(p *partition) bool { return p.Unsubscribed && r.now-p.deserted.at >= abandonedAfter })
	var topics []string
	for _, p := range deserted {
		if p.End-p.deserted.end > MarkerLag && !slices.Contains(topics, p.Topic) {
			topics = append(topics, p.Topic)
		}
	}
	deserted = where(deserted, func(p *partition) bool { return slices.Contains(topics, p.Topic) })
	if len(deserted) == 0 {
		return
	}
	p := slices.MaxFunc(deserted, func(a, b *partition) int { return rank(a.subscribed) - rank(b.subscribed) })
	f := Finding{
		Kind: NoOwner, Cause: AbandonedTopic, Severity: Warning, Onset: p.deserted.at,
		Title:    "Nobody reads " + text.Names(topics, "topics") + " any more",
		Evidence: fmt.Sprintf("The last subscriber of %s went %s ago. Messages keep arriving, and %s.", p.Topic, text.Length(r.now-p.deserted.at), waitingThere(deserted)),
		Advice:   "Start the member that read it, or put the topic back in a subscription. If it was dropped on purpose, delete the group's offsets for it.",
	}
	if !p.subscribed {
		kept := "commits"
		if r.group.Share {
			kept = "start offsets"
		}
		f.Severity = Info // it may have been dropped on purpose, long ago
		f.Evidence = fmt.Sprintf("The group has %s on %s but no subscriber, and had none at the first look. Messages keep arriving, and %s.",
			kept, p.Topic, waitingThere(deserted))
	}
	r.raise(f, deserted)
}
