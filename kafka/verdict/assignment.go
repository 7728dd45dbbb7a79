package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of what is wrong with an assignment itself.

const (
	// An assignment is checked for faults once it has stood for faultAfter, and for
	// balance after balanceAfter, since a deploy unbalances it in passing.
	faultAfter   = 2 * time.Second
	balanceAfter = 15 * time.Second

	skewFactor    = 3
	skewLeastRate = 10
)

// settledFor reports whether the assignment has stood for so long. If not, the
// findings of that kind stay as they are.
func (r *review) settledFor(length time.Duration, kind Kind) bool {
	settled := !r.group.Rebalancing && (r.changedAt <= r.firstLook || r.now-r.changedAt >= length)
	if !settled {
		r.keep(kind)
	}
	return settled
}

// misassignment tells of members that hold what they did not subscribe to. Only a
// classic leader can do that to them.
func (r *review) misassignment() {
	if r.group.KIP848 || !r.settledFor(faultAfter, Misassigned) {
		return
	}
	foreign := where(r.partitions, func(p *partition) bool {
		m := r.byKey[p.Owner]
		if m == nil || len(m.Topics) == 0 {
			return false
		}
		_, subscribed := slices.BinarySearch(m.Topics, p.Topic)
		return !subscribed
	})
	if len(foreign) == 0 {
		return
	}
	m := r.byKey[foreign[0].Owner]
	its := where(foreign, func(p *partition) bool { return p.Owner == m.Key })
	f := Finding{
		Kind: Misassigned, Cause: NotSubscribed, Severity: Warning, Onset: max(r.changedAt, r.firstLook),
		Title:    m.Label + " holds partitions that it did not subscribe to",
		Evidence: fmt.Sprintf("%s subscribes to %s, but was given %s. Most clients ignore those.", placed(&m.Member), text.Names(m.Topics, "topics"), partitionNames(its)),
		Advice:   "Two applications probably share this group id, under an assignor that takes all subscriptions to be alike. Give each a group.id of its own.",
	}
	if m.InstanceID != "" {
		f.Advice += " A static member that restarts with other topics also keeps its old partitions, until the next rebalance."
	}
	// Such a leader also leaves out the topics that it does not read itself.
	for _, p := range r.partitions {
		if p.Owner == 0 && slices.Contains(m.Topics, p.Topic) {
			foreign = append(foreign, p)
		}
	}
	r.raise(f, inOrder(foreign))
}

func (r *review) sharing() {
	if !r.settledFor(faultAfter, Shared) {
		return
	}
	shared := where(r.partitions, func(p *partition) bool { return p.Sharers > 0 })
	if len(shared) == 0 {
		return
	}
	r.raise(Finding{
		Kind: Shared, Cause: DoubleAssignment, Severity: Warning, Onset: r.now,
		Title: partitionsHave(shared) + " more than one owner",
		Evidence: fmt.Sprintf("The %s assignor gave %s to %d members. Each processes its messages, and overwrites the others' commits.",
			r.group.Assignor, shared[0].Name(), shared[0].Sharers+1),
		Advice: "Unless a custom assignor means to do that, make the group rebalance, and check the client library's version on the leader.",
	}, shared)
}

func (r *review) skew() {
	if r.wave.replacing(r.Judge) || !r.settledFor(balanceAfter, Skew) {
		return
	}
	members := where(r.members, func(m *member) bool { return !m.Away })
	if len(members) < 2 || slices.ContainsFunc(members, func(m *member) bool { return !slices.Equal(m.Topics, members[0].Topics) }) {
		return // members that read different topics are not meant to be equal
	}
	byOwned := func(a, b *member) int { return len(r.held[a.Key]) - len(r.held[b.Key]) }
	most, least := slices.MaxFunc(members, byOwned), slices.MinFunc(members, byOwned)
	// It is uneven if one member has twice as many partitions as another, and 2 more.
	// Streams shares out tasks, and holds them back from a member that is warming up.
	if many, few := len(r.held[most.Key]), len(r.held[least.Key]); many >= max(few+2, 2*few) && !r.streams() {
		f := Finding{
			Kind: Skew, Onset: max(r.changedAt, r.firstLook), Title: "Partitions are shared unevenly",
			Evidence: fmt.Sprintf("%s has %s and %s has %d.", most.Label, text.Count(many, "partition"), least.Label, few),
			Advice:   "Check whether the assignor means to do that.",
		}
		if r.group.Assignor == "range" {
			f.Advice = "The range assignor favours the first members on every topic. " + r.evenAssignorAdvice()
		}
		r.raise(f, nil)
		return
	}
	r.trafficSkew(members)
}

func (r *review) trafficSkew(members []*member) {
	// Over less than half a minute, a sticky producer alone looks like skew.
	members = where(members, func(m *member) bool { return len(r.held[m.Key]) > 0 })
	if len(members) < 2 || r.now-r.firstLook < growingAfter {
		return
	}
	inflow := func(m *member) (sum float64) {
		for _, p := range r.held[m.Key] {
			sum += p.Inflow
		}
		return sum
	}
	busiest := slices.MaxFunc(members, func(a, b *member) int { return cmp.Compare(inflow(a), inflow(b)) })
	others := -inflow(busiest)
	for _, m := range members {
		others += inflow(m)
	}
	others /= float64(len(members) - 1)
	// If it cannot cope, that is the finding.
	overloaded := busiest.busy || slices.ContainsFunc(r.held[busiest.Key], func(p *partition) bool { return r.explained[p] })
	least := max(skewLeastRate, skewFactor*others)
	if r.holds(Skew, "") {
		least *= 0.75 // so that it does not flicker
	}
	if inflow(busiest) < least || overloaded {
		return
	}
	r.raise(Finding{
		Kind: Skew, Onset: r.now, Title: busiest.Label + " gets far more than its share of messages",
		Evidence: fmt.Sprintf("Its partitions receive about %.0f a second, and the other members' %.0f each.", inflow(busiest), others),
		Advice:   "Look for a hot key, or a producer that favours some partitions.",
	}, nil)
}

func (r *review) idlers() {
	if r.wave.replacing(r.Judge) || !r.settledFor(balanceAfter, Idle) {
		return
	}
	idle := where(r.members, func(m *member) bool { return m.Idle })
	if len(idle) == 0 {
		return
	}
	if r.group.Streams {
		r.raise(r.idleThreads(idle), nil)
		return
	}
	// One that could never get anything says more than one that is spare.
	readable := func(m *member) int {
		matches := TopicMatcher(m.Pattern)
		return len(where(r.partitions, func(p *partition) bool { return slices.Contains(m.Topics, p.Topic) || matches(p.Topic) }))
	}
	m := idle[0]
	subscribesAlike := func(other *member) bool { return slices.Equal(other.Topics, m.Topics) && other.Pattern == m.Pattern }
	if at := slices.IndexFunc(idle, func(other *member) bool { return !subscribesAlike(other) }); at >= 0 && readable(idle[at]) == 0 {
		m = idle[at]
	}
	f := Finding{
		Kind: Idle, Onset: max(r.changedAt, r.firstLook), Title: text.Count(len(idle), "member") + " idle",
		Evidence: fmt.Sprintf("%s got nothing. %s %s", memberNames(idle), m.Label, subscription(&m.Member)),
	}
	rivals := len(where(r.members, subscribesAlike))
	switch partitions := readable(m); {
	case partitions == 0:
		f.Severity, f.Evidence = Warning, f.Evidence+", and no such partition can be seen."
		f.Advice = "Check the subscription for a typo, that the topic exists, and that the member may describe it."
		if m.Pattern != "" {
			f.Advice = WholeNamesOnly + " " + f.Advice
		}
	case partitions >= rivals:
		f.Evidence += fmt.Sprintf(", with %s for %s.", text.Count(partitions, "partition"), text.Count(rivals, "member"))
		f.Advice = "There are enough partitions, so look at the assignor and the other members' subscriptions."
	default:
		f.Evidence += fmt.Sprintf(", with %s for %s.", text.Count(partitions, "partition"), text.Count(rivals, "member"))
		f.Advice = "That is fine for standbys. To put them to work, add partitions."
	}
	if r.streams() {
		f.Advice = "A Streams thread with no active task may hold standby or warm-up tasks, which polls do not show."
	}
	r.raise(f, nil)
}

// subscription says all that the broker tells of what a member reads.
func subscription(m *Member) string {
	switch topics := text.Names(m.Topics, "topics"); {
	case m.Pattern != "" && topics != "":
		return "subscribes to " + topics + " and the pattern " + m.Pattern
	case m.Pattern != "":
		return "subscribes to the pattern " + m.Pattern
	case topics != "":
		return "subscribes to " + topics
	}
	return "names no topic"
}
