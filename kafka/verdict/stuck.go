package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// role is the part that a partition plays in a stuck message's damage.
type role int

const (
	unconcerned role = iota
	culprit
	// bystander stands only because it went to the same owners as a culprit.
	bystander
)

// stuckMessages names the partitions that stop whoever gets them.
func (r *review) stuckMessages() {
	r.forgiveBystanders()
	stuck := r.unexplained(func(p *partition) bool { return p.stuck() && r.now-p.wait.at >= leastPatience })
	if len(stuck) == 0 {
		return
	}
	culprits := r.culprits(stuck)
	first := slices.MaxFunc(culprits, func(a, b *partition) int {
		return cmp.Or(len(a.failures)-len(b.failures), cmp.Compare(r.stoodFor(a), r.stoodFor(b)))
	})
	// When something that they all need is down, every partition stands under any owner.
	rival := func(p *partition) bool { return p != first && p.pressing() && !r.stoodFirst(first, p) }
	alone := r.committedAt < first.wait.at+leastPatience/2 && slices.ContainsFunc(r.partitions, rival)
	justResumed := r.lull.from < first.wait.at+leastPatience/2 && r.now-r.lull.until < leastPatience && first.wait.at < r.lull.until
	if (alone || justResumed) && !r.holds(Stalled, StuckMessage) {
		return
	}
	r.excuseVictims(culprits)
	// One that has moved a little, and stopped again, may only have come nearer to the message.
	culprits = inOrder(append(culprits, where(r.partitions, func(p *partition) bool { return p.role == culprit && p.midway })...))
	likeliest := first
	if midway := where(culprits, func(p *partition) bool { return p.midway }); len(midway) == 1 {
		likeliest = midway[0]
	}
	f := Finding{
		Kind: Stalled, Cause: StuckMessage, Severity: Critical, Onset: first.wait.at,
		Title:    fmt.Sprintf("%s is stuck from offset %d on, under each owner", first.Name(), first.position()),
		Evidence: fmt.Sprintf("%s, under %s in turn. They are its victims.", r.standing(first), failedOwners(first)),
		Advice: fmt.Sprintf("Read %s from offset %d: the bad message is there or soon after, as the commit trails the work. "+
			"Fix its handler, or send it to a dead-letter topic. Restarts and more members will not help.", likeliest.Name(), likeliest.position()),
	}
	if len(culprits) > 1 {
		f.Title = "A message is stuck in one or more of " + partitionNames(culprits)
		f.Evidence += " These partitions went to the same owners, so one message may hold them all up."
		f.Advice = "Read each of them from its commit: the bad message is there or soon after, as the commit trails the work. " +
			"Fix its handler, or send it to a dead-letter topic. Restarts will not help, but more members would tell the partitions apart."
		if likeliest.midway {
			f.Advice = fmt.Sprintf("Begin with %s at offset %d, where an owner stopped midway. %s", likeliest.Name(), likeliest.position(), f.Advice)
		}
	}
	if first.failures[0].hung {
		f.Advice += " If no message is at fault, one batch outlasts max.poll.interval.ms: " + r.smallerBatches() + "."
	}
	f.seats = []int{first.failures[0].seat}
	r.raise(f, culprits)
}

// culprits picks, of the stuck partitions that brought down the same owners, those that
// stood first. It also picks any in which an owner got part of the way: if that one
// is read first, the others never are.
func (r *review) culprits(stuck []*partition) []*partition {
	eldest, scatter := map[int]*partition{}, r.scatter()
	for _, p := range stuck {
		for _, f := range p.failures {
			if e := eldest[f.key]; f.total() && (e == nil || r.stoodFor(p) > r.stoodFor(e)) {
				eldest[f.key] = p
			}
		}
	}
	return where(stuck, func(p *partition) bool {
		later := func(f failure) bool {
			return f.total() && r.stoodFirst(eldest[f.key], p) && !r.mayBeChance(eldest[f.key], p, scatter)
		}
		return p.midway || !slices.ContainsFunc(p.failures, later)
	})
}

// stoodFirst reports whether a surely stopped before b.
func (r *review) stoodFirst(a, b *partition) bool {
	return r.stoodFor(a)-r.stoodFor(b) > standingMargin(r.usual, a.headStart())
}

// standingMargin is how far apart two partitions that stopped together can seem to
// have stopped. What is estimated from a backlog can be off by a good part of itself.
func standingMargin(usual, headStart time.Duration) time.Duration {
	return max(usual, stockCommit) + readingDelay + headStart/8
}

// excuseVictims keeps the owners that a culprit brought down, and their other
// partitions, out of every other finding.
func (r *review) excuseVictims(culprits []*partition) {
	victims := map[int]bool{}
	for _, p := range culprits {
		p.role = culprit
		for _, f := range p.failures {
			victims[f.key] = victims[f.key] || f.total()
		}
		if m := r.byKey[p.tenure.member]; m != nil && (m.silent || victims[p.failures[0].key]) {
			victims[m.Key], r.excused[m.seat] = true, true
		}
	}
	for _, p := range r.partitions {
		hit := victims[p.tenure.member] || slices.ContainsFunc(p.failures, func(f failure) bool { return victims[f.key] })
		if hit && !slices.Contains(culprits, p) {
			if r.explained[p] = true; p.role != culprit || !p.midway {
				p.role = bystander
			}
		}
		// A group whose members have all hung is empty for the same reason.
		r.explained[p] = r.explained[p] || len(r.members) == 0
	}
	for i := range r.exits {
		e := &r.exits[i]
		e.victim = e.victim || victims[e.Key] || slices.ContainsFunc(culprits, func(p *partition) bool {
			return p.movedAt <= e.at && (e.fleeting() || slices.Contains(e.held, p.TopicPartition) || slices.Contains(e.waiting, p.TopicPartition))
		})
		r.churning = r.churning || e.victim && e.fleeting() && r.now-e.at < quickReturn
	}
}

// forgiveBystanders gives them a fresh start once no culprit is left, or else the
// next of them would be accused.
func (r *review) forgiveBystanders() {
	culprits := 0
	for _, p := range r.partitions {
		switch {
		case p.role == culprit && len(p.failures) > 0:
			culprits++
		case len(p.failures) == 0 && (p.role != culprit || !p.midway):
			p.role = unconcerned
		}
	}
	for _, p := range r.partitions {
		if culprits == 0 && p.role == bystander {
			p.failures, p.wait.clock = nil, r.clock
		}
		if culprits == 0 {
			p.role = unconcerned
		}
	}
}

// failedOwners is failedLabels for several owners, which may be lives of one process.
func failedOwners(p *partition) string {
	if !slices.ContainsFunc(p.failures, func(f failure) bool { return f.label != p.failures[0].label }) {
		return fmt.Sprintf("%d runs of %s", len(p.failures), p.failures[0].label)
	}
	return failedLabels(p)
}

// failedLabels names the owners under which a commit has stood.
func failedLabels(p *partition) string {
	var labels []string
	for _, f := range p.failures {
		if !slices.Contains(labels, f.label) {
			labels = append(labels, f.label)
		}
	}
	return text.Names(labels, "owners")
}
