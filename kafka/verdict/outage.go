package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of a whole group that stops, at once or in turn. Whatever its members
// then do, such as miss commits, hold up a rebalance or drop out, says nothing of them.

const (
	outageTitle  = "The whole group has stopped committing"
	outageAdvice = "Look for something that the members share, such as a database that is down, or commits that fail."
)

type outage struct {
	// since is when it began, or zero. told is how it was last told.
	since time.Duration
	told  Finding
	// inTurn means that some partitions had stopped well before, and may hold a stuck message.
	inTurn bool
	// release is the deploy after which nobody committed, if there was one.
	release Deploy
	// easing is set by the first commit.
	easing              bool
	easedAt, easedClock time.Duration
}

// allQuiet reports whether several members have work, and none commits.
func (r *review) allQuiet() bool {
	sure, quiet := 0, 0
	for _, m := range r.members {
		half := r.patience(m) / 2
		// A record or two cannot accuse an owner, but they can excuse the others.
		behind := func(p *partition) bool {
			return p.reachesEnd && p.lag() > 0 && p.behindAt >= r.committedAt && r.now-p.behindAt >= half
		}
		switch {
		case r.clock-r.committedClock < half:
		case r.quietFor(m) >= half:
			sure, quiet = sure+1, quiet+1
		case slices.ContainsFunc(r.held[m.Key], behind):
			quiet++
		}
	}
	return sure > 0 && quiet > 1
}

// beginOutage takes a standstill of the whole group for an outage, unless some
// partition had stopped well before the rest.
func (r *review) beginOutage(since time.Duration) bool {
	if len(r.stoppedEarly(r.committedAt)) > 0 {
		return false
	}
	r.outage = newOutage(since, since)
	return true
}

func newOutage(onset, since time.Duration) outage {
	return outage{since: max(since, 1), told: Finding{Kind: Stalled, Severity: Warning, Onset: onset, Title: outageTitle, Advice: outageAdvice}}
}

// stoppedEarly lists the partitions that had stopped well before the group's last commit.
func (r *review) stoppedEarly(lastCommit time.Duration) []*partition {
	return where(r.partitions, func(p *partition) bool { return len(p.failures) > 0 && p.wait.at < lastCommit-leastPatience/2 })
}

// beginOutageInTurn takes it for an outage that the others have stopped after the first,
// unless a partition has changed hands as it stood: a message may be going round.
func (r *review) beginOutageInTurn() bool {
	early := r.stoppedEarly(r.committedAt)
	handedOn := func(p *partition) bool {
		return len(p.failures) > 1 || len(p.failures) == 1 && p.failures[0].key != p.tenure.member
	}
	told := func(f Finding) bool { return f.Kind.aboutFlow() }
	if len(early) == 0 || slices.ContainsFunc(r.partitions, handedOn) || slices.ContainsFunc(r.found, told) || !r.allQuiet() {
		return false
	}
	named := r.silentMembers()
	follows := func(m *member) bool {
		return m.silent && !slices.Contains(named, m) &&
			slices.ContainsFunc(r.held[m.Key], func(p *partition) bool { return p.pressing() && r.standstillSeverity(p) > Info })
	}
	if !slices.ContainsFunc(r.members, follows) {
		return false
	}
	first := slices.MinFunc(early, func(a, b *partition) int { return cmp.Compare(a.wait.at, b.wait.at) })
	_, release := r.failedRelease()
	r.outage = newOutage(first.wait.at, r.committedAt)
	r.outage.inTurn = !release
	return true
}

// followOutage reports whether an outage accounts for all that stands.
func (r *review) followOutage() bool {
	o := &r.outage
	if o.since == 0 {
		return false
	}
	if !o.easing && r.committedAt == r.now {
		o.easing, o.easedAt, o.easedClock = true, r.now, r.clock
		r.startAfresh()
	}
	if o.inTurn && !o.easing {
		r.noteStandstills()
		r.noteHoldouts()
		if slices.ContainsFunc(r.stoppedEarly(o.since), (*partition).stuck) {
			*o = outage{}
			return false
		}
	}
	standing := where(r.partitions, func(p *partition) bool { return p.waiting() && !p.Unsubscribed && (!o.easing || p.wait.at < o.easedAt) })
	// The others' commits follow the first within their usual interval.
	if len(standing) == 0 || o.easing && r.clock-o.easedClock >= max(strangerPatience, 2*r.usual) {
		*o = outage{}
		return false
	}
	if !o.easing {
		r.wordOutage(standing)
	}
	r.found, r.churning = append(r.found, o.told), true
	for _, p := range r.partitions {
		r.explained[p] = true
	}
	return true
}

func (r *review) wordOutage(standing []*partition) {
	f, dropped := &r.outage.told, 0
	static := !slices.ContainsFunc(r.members, func(m *member) bool { return m.InstanceID == "" })
	if deploy, failed := r.failedRelease(); failed {
		r.outage.release = deploy
	}
	release := r.outage.release.Replaced > 0
	for i := range r.exits {
		if e := &r.exits[i]; e.at >= r.outage.since && (!release || e.arrivedAt >= r.outage.release.Start) {
			static = static && e.InstanceID != ""
			if e.victim = true; e.dropped {
				dropped++
			}
		}
	}
	f.Affected = nil
	for _, p := range standing {
		f.Affected = append(f.Affected, p.TopicPartition)
	}
	f.Evidence = fmt.Sprintf("Its commits have stood for %s, and %s.", text.Length(r.now-r.outage.since), waitingThere(standing))
	if r.now-f.Onset >= gravelySilent {
		f.Severity = Critical
	}
	if early := r.stoppedEarly(r.outage.since); r.outage.inTurn && len(early) > 0 {
		f.Evidence += " " + partitionNames(early) + " had stopped before the rest."
	}
	if r.group.Stage == Joining {
		f.Evidence += " A rebalance waits for its members too."
	}
	f.Advice = outageAdvice
	if dropped > 0 {
		f.step, f.Evidence = 1, f.Evidence+" The broker has since dropped "+text.Count(dropped, "silent member")+"."
		f.Advice = "Look for something that the members share: a database that kept them waiting beyond max.poll.interval.ms, " +
			"or a host or a network that they have all lost."
	}
	if len(r.members) == 0 {
		f.Evidence += " Nobody is left in the group."
	}
	if static {
		f.Advice = "See first whether the members are running: static ones stay in the group for a session after a clean stop. " + f.Advice
	}
	if release {
		f.step, f.Evidence = 2+rank(dropped > 0), f.Evidence+" Every member arrived in a deploy, and none of them has ever committed."
		f.Advice = "The new release may be the fault: read its log, see that it commits, and consider rolling it back. " +
			"Otherwise look for something that the members share, such as a database that is down."
	}
}

// startAfresh holds nothing that happened in an outage against anyone. What stood before it still counts.
func (r *review) startAfresh() {
	for _, p := range r.partitions {
		if p.wait.clock = r.clock; !r.outage.inTurn || p.wait.at >= r.outage.since-leastPatience/2 {
			p.failures = nil
		}
	}
	for _, m := range r.members {
		m.silent, m.named, m.committedClock = false, false, r.clock
	}
}
