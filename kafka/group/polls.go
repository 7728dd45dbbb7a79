package group

import (
	"cmp"
	"slices"
	"strings"

	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

// pollReducer takes the broker's descriptions of a group through the parts, in order.
type pollReducer struct {
	status     *status
	members    *memberList
	rebalances *rebalanceLog
	partitions *partitionList
	ownership  *ownership
	membership *membership
	findings   *findingLog
	tasks      *taskTracker
	inference  *inference
	judge      *verdict.Judge

	// lastPollRepeated means that the last poll said the same as the one before, of a settled group.
	lastPollRepeated bool
}

func (pr *pollReducer) apply(p *input.Poll) {
	if speaks := p.Speaks(); speaks != p.Protocol {
		p = new(*p)
		p.Protocol = speaks
	}
	if between := pr.unseenDeparture(p); between != nil {
		pr.take(between, false) // the return is part of the same rebalance
	}
	pr.take(p, true)
}

// unseenDeparture returns the reply that a poll would have got between a KIP-848
// member's leaving and its return, if p shows that both have happened. librdkafka does
// that within a moment, under the same id, when it has outlasted its poll interval.
func (pr *pollReducer) unseenDeparture(p *input.Poll) *input.Poll {
	before := pr.status.lastPoll
	if before == nil || !p.Protocol.HandsOver() || before.Protocol != p.Protocol || p.Epoch != before.Epoch+2 {
		return nil
	}
	ids := map[string]bool{}
	for _, m := range p.Members {
		ids[m.ID] = m.Epoch == p.Epoch
	}
	var returned []string
	for _, m := range pr.members.Members {
		renewed, stays := ids[m.ID]
		if m.listed != stays {
			return nil // those that came or went account for the epochs
		}
		if renewed && pr.judge.Overdue(m.key()) {
			returned = append(returned, m.ID)
		}
	}
	if len(returned) != 1 || len(p.Members) != len(before.Members) {
		return nil
	}
	between := *before
	between.Asked, between.Epoch = p.Asked, before.Epoch+1
	between.Members = without(before.Members, func(m input.PolledMember) bool { return m.ID == returned[0] })
	return &between
}

func (pr *pollReducer) take(p *input.Poll, mayEnd bool) {
	before := pr.status.lastPoll
	gap := before != nil && pr.status.now()-pr.status.PolledAt > pr.status.journal.longestPollGap()
	blind := before != nil && Overdue(pr.status.PolledAt, pr.status.now(), pr.status.journal.Setup.Interval)
	if blind {
		pr.status.noteBlindStretch()
		pr.judge.Resume(pr.status.now())
	}
	pr.status.notePoll(p)
	if gap {
		pr.rebalances.forgetWaits()
	} else {
		pr.rebalances.noteHoldouts(p)
	}
	wasEager, assignor := pr.status.Eager(), pr.status.Assignor
	pr.status.describe(p)
	if pr.stillQuiet(p, before) {
		pr.members.dropLingering()
		return
	}

	seen := pr.match(p)
	adopting := before == nil && pr.rebalances.Open() == nil && !slices.ContainsFunc(pr.members.Members, func(m *Member) bool { return m.Local })
	if adopting {
		pr.adopt(p, seen)
	}
	if showsRebalance(p, before) {
		pr.rebalances.begin()
	}
	changed := pr.membership.noteArrivals(p, seen)
	changed = pr.membership.noteDepartures(p) || changed
	changed = changed || before != nil && pr.status.Assignor != assignor
	// A member that offers an eager assignor is eager whichever one is chosen, so
	// the rebalance that changes the assignor is eager if either of the two is.
	pr.rebalances.followRounds(p)
	repeats := pr.status.watching() && pr.rebalances.Open() == nil && repeatsPoll(p, before)
	switch {
	case repeats:
	case pr.status.Protocol == input.ShareProtocol:
		pr.ownership.followHolders(seen, adopting)
	default:
		pr.inference.infer(p, seen, changed, p.Protocol == input.Classic && (wasEager || pr.status.Eager()))
	}
	if !repeats && pr.status.Protocol == input.StreamsProtocol {
		pr.tasks.follow(seen, adopting)
	}
	if open := pr.rebalances.Open(); open != nil && open.Estimated && gap {
		open.Partial = true
		if blind {
			pr.rebalances.allowForUnseenPause(open, len(pr.partitions.Partitions), pr.status.askedBefore)
		}
	}
	pr.rebalances.noteWaits(pr.partitions.Partitions)
	if mayEnd {
		pr.rebalances.settle(p, seen, pr.partitions.Partitions)
	}
	if pr.status.judged() && (!repeatsPoll(p, before) || pr.rebalances.Open() != nil || pr.findings.judgeSawRebalance) {
		pr.findings.describeToJudge(p)
	}
	if pr.status.watching() && !repeats {
		pr.findings.noteMigration()
	}
	pr.members.dropLingering()
}

// stillQuiet reports whether a reply repeats one that itself changed nothing. Nearly all
// are so, and going over their members would be half the work of a replay.
func (pr *pollReducer) stillQuiet(p, before *input.Poll) bool {
	was := pr.lastPollRepeated
	pr.lastPollRepeated = pr.status.watching() && pr.rebalances.Open() == nil && !pr.findings.judgeSawRebalance && repeatsPoll(p, before) && !showsRebalance(p, before)
	return was && pr.lastPollRepeated
}

// showsRebalance reports whether the reply itself shows a rebalance. Under KIP-848
// the state does not: Kafka says Reconciling while a static member is away.
func showsRebalance(p, before *input.Poll) bool {
	if p.Protocol.HasEpochs() {
		return before != nil && before.Protocol == p.Protocol && p.Epoch > before.Epoch && len(p.Members) > 0
	}
	return !p.Quiet()
}

// repeatsPoll reports whether nothing new can be inferred from the reply.
func repeatsPoll(p, before *input.Poll) bool { return before != nil && p.Same(before) }

// match finds the Member behind each member in the reply, making new ones for
// strangers.
func (pr *pollReducer) match(p *input.Poll) []listedMember {
	byID := make(map[string]*Member, len(pr.members.Members))
	for _, m := range pr.members.Members {
		m.listed = false
		byID[m.ID] = m
	}
	pr.members.labeler.forgetIfFull()
	seen := make([]listedMember, len(p.Members))
	for i := range p.Members {
		seen[i] = listedMember{byID[p.Members[i].ID], &p.Members[i]}
		if m := seen[i].Member; m != nil {
			m.listed = true
		} else {
			pr.members.labeler.meet(&p.Members[i])
		}
	}
	for i := range seen {
		s := &seen[i]
		if s.Member == nil {
			s.Member = pr.members.recognise(s.polled, p.Asked)
			s.listed = true
		}
		classicRejoined := !s.Local && s.Protocol == input.Classic && p.Protocol.HandsOver() && s.Epoch != s.polled.Epoch
		if open := pr.rebalances.Open(); open != nil && classicRejoined {
			pr.rebalances.allowForUnseenPause(open, s.Owned(), open.earliest) // it may be eager, and have given everything up
		}
		s.listedID, s.Host, s.Epoch, s.Pattern = s.polled.ID, s.polled.Host, s.polled.Epoch, s.polled.Pattern
		// A member id that was classic stays so, even if the broker does not say.
		if s.Protocol = cmp.Or(s.polled.Protocol, s.Protocol); p.Protocol == input.Classic {
			s.Protocol = input.Classic
		}
		s.Behind = p.Protocol.HasEpochs() && s.Epoch >= 0 && s.Epoch < p.AssignmentEpoch
	}
	return seen
}

// adopt takes the first reply as the way things stand, not as news.
func (pr *pollReducer) adopt(p *input.Poll, seen []listedMember) {
	current := p.Protocol.HasEpochs() || p.Quiet()
	if current {
		// Made in order, each partition goes at the end. Member by member, each would
		// shift all those after it.
		all := input.Partitions{}
		for _, s := range seen {
			for topic, numbers := range s.polled.Assigned {
				all[topic] = append(all[topic], numbers...)
			}
		}
		pr.partitions.ensureAll(all)
	}
	for _, s := range seen {
		s.announced, s.Phase = true, Waiting
		if current && p.Protocol != input.ShareProtocol {
			pr.inference.adoptPartitions(s)
		}
	}
	if !converged(p, seen) {
		pr.rebalances.begin()
		pr.rebalances.Open().Partial, pr.rebalances.Open().ownersUnknown = true, p.Protocol == input.Classic
	}
}

// introduce tells how things stood at the first look.
func (pr *pollReducer) introduce() {
	if pr.status.State == input.StateDead {
		hint := ""
		if strings.ContainsAny(pr.status.Name, "*?,") {
			hint = " For a pattern use --match, and between names a space."
		}
		pr.status.emit(Event{Type: EventNotice, Text: "There is no group " + pr.status.Name + " yet; waiting for it." + hint})
	}
	pr.status.journal.fresh = slices.Grow(pr.status.journal.fresh, min(len(pr.partitions.Partitions), len(pr.members.Members)*len(pr.partitions.Topics)))
	for _, m := range pr.members.Members {
		held := m.Held()
		if len(held) == 0 {
			pr.status.emitFor(m, Event{Type: EventPresent, Source: Inferred})
		}
		pr.partitions.emit(EventPresent, m, held, Inferred)
		pr.tasks.introduce(m)
	}
}
