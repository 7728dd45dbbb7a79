package group

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// neverListed is how long to look for a member that was killed while joining
// before concluding that its request never reached the broker.
const neverListed = time.Second

// longestBlink is the longest wait between two replies that still lets a
// rebalance be timed.
const longestBlink = time.Second

// sighting pairs a member with the broker's description of it.
type sighting struct {
	*Member
	polled *input.PolledMember
}

func (g *Group) applyPoll(p *input.Poll) {
	if speaks := p.Speaks(); speaks != p.Protocol {
		p = new(*p)
		p.Protocol = speaks
	}
	if between := g.unseenDeparture(p); between != nil {
		g.takePoll(between, false) // the return is part of the same rebalance
	}
	g.takePoll(p, true)
}

func (g *Group) takePoll(p *input.Poll, mayEnd bool) {
	before := g.lastPoll
	gap := before != nil && g.now()-g.PolledAt > g.state.blink()
	blind := before != nil && Overdue(g.PolledAt, g.now(), g.state.Setup.Interval)
	if blind {
		g.noteBlindness()
	}
	g.PolledAt, g.lastPoll, g.askedBefore = g.now(), p, cmp.Or(before, p).Asked
	g.setTrouble(&g.pollTrouble, "")
	if gap {
		g.forgetWaits()
	} else {
		g.noteHoldouts(p)
	}
	wasEager, assignor := g.Eager(), g.Assignor
	g.describe(p)
	if g.stillQuiet(p, before) {
		g.dropLingering()
		return
	}

	seen := g.match(p)
	adopting := before == nil && g.Open() == nil && !slices.ContainsFunc(g.Members, func(m *Member) bool { return m.Local })
	if adopting {
		g.adopt(p, seen)
	}
	if showsRebalance(p, before) {
		g.begin()
	}
	changed := g.noteArrivals(p, seen)
	changed = g.noteDepartures(p) || changed
	changed = changed || before != nil && g.Assignor != assignor
	// A member that offers an eager assignor is eager whichever one is chosen, so
	// the rebalance that changes the assignor is eager if either of the two is.
	g.followRounds(p)
	repeats := g.state.Setup.Watching() && g.Open() == nil && repeatsPoll(p, before)
	switch {
	case repeats:
	case g.Protocol == input.ShareProtocol:
		g.followHolders(seen, adopting)
	default:
		g.infer(p, seen, changed, p.Protocol == input.Classic && (wasEager || g.Eager()))
	}
	if !repeats && g.Protocol == input.StreamsProtocol {
		g.followTasks(seen, adopting)
	}
	if open := g.Open(); open != nil && open.Estimated && gap {
		open.Partial = true
		if blind {
			g.allowFor(open, len(g.Partitions), g.askedBefore)
		}
	}
	g.noteWaits()
	if mayEnd {
		g.settle(p, seen)
	}
	if g.judged() && (!repeatsPoll(p, before) || g.Open() != nil || g.describedBusy) {
		g.describeToJudge(p)
	}
	if g.state.Setup.Watching() && !repeats {
		g.noteMigration()
	}
	g.dropLingering()
}

// stillQuiet reports whether a reply repeats one that itself changed nothing. Nearly all
// are so, and going over their members would be half the work of a replay.
func (g *Group) stillQuiet(p, before *input.Poll) bool {
	was := g.quietPoll
	g.quietPoll = g.state.Setup.Watching() && g.Open() == nil && !g.describedBusy && repeatsPoll(p, before) && !showsRebalance(p, before)
	return was && g.quietPoll
}

// noteBlindness tells of the gap that a reply has just ended.
func (g *Group) noteBlindness() {
	g.Blind = keepLast(append(g.Blind, Stretch{g.PolledAt, g.now()}), keptMarks)
	g.judge.Resume(g.now())
	if g.state.Setup.Watching() {
		g.emitNow(Event{Type: EventBlind, Blind: text.Seconds(g.now() - g.PolledAt)})
	}
}

// describe takes over what the reply says of the group as a whole.
func (g *Group) describe(p *input.Poll) {
	if len(p.Members) > 0 || g.Protocol == "" {
		if g.Protocol != p.Protocol {
			// Both protocols have an assignor named range, and only one is eager.
			g.Assignor, g.Generation = "", 0
		}
		g.Protocol, g.ProtocolType = p.Protocol, p.ProtocolType
	}
	if p.Assignor != "" {
		g.Assignor = p.Assignor // a rebalancing classic group names none
	}
	if p.Protocol.HasEpochs() {
		g.Generation = p.Epoch
	}
	if p.State != g.State {
		first := g.State == ""
		g.State, g.StateSince = p.State, g.now()
		if !first || p.State != input.StateDead {
			g.state.emit(Event{Type: EventState, Group: g.Name, State: p.State, Source: Inferred})
		}
	}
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
func (g *Group) match(p *input.Poll) []sighting {
	byID := make(map[string]*Member, len(g.Members))
	for _, m := range g.Members {
		m.listed = false
		byID[m.ID] = m
	}
	g.labeler.forgetIfFull()
	seen := make([]sighting, len(p.Members))
	for i := range p.Members {
		seen[i] = sighting{byID[p.Members[i].ID], &p.Members[i]}
		if m := seen[i].Member; m != nil {
			m.listed = true
		} else {
			g.labeler.meet(&p.Members[i])
		}
	}
	for i := range seen {
		s := &seen[i]
		if s.Member == nil {
			s.Member = g.recognise(s.polled, p.Asked)
			s.listed = true
		}
		if open := g.Open(); open != nil && !s.Local && s.Protocol == input.Classic && p.Protocol.HandsOver() && s.Epoch != s.polled.Epoch {
			g.allowFor(open, s.Owned(), open.earliest) // it has joined again, and may be eager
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

// recognise finds who is behind a member id that has not been seen before.
func (g *Group) recognise(polled *input.PolledMember, asked time.Duration) *Member {
	for _, m := range slices.Backward(g.Members) {
		if m.listed || m.InstanceID != polled.InstanceID {
			continue
		}
		// An in-process member learns its id only with an assignment, and may be
		// stopped or killed before that.
		if m.Local && m.ClientID == polled.ClientID && (m.ID == "" || m.Phase != Gone || m.Restarting) {
			if asked > m.reportedID {
				m.ID = polled.ID
			}
			return m
		}
		if !m.Local && m.InstanceID != "" && m.Phase != Gone {
			m.ID, m.ClientID, m.Protocol, m.returning = polled.ID, polled.ClientID, "", true
			return m
		}
	}
	arrival := g.nextArrival()
	return g.addMember(&Member{
		Label: g.newLabel(polled, arrival), Arrival: arrival,
		ID: polled.ID, ClientID: polled.ClientID, InstanceID: polled.InstanceID,
	})
}

// adopt takes the first reply as the way things stand, not as news.
func (g *Group) adopt(p *input.Poll, seen []sighting) {
	current := p.Protocol.HasEpochs() || p.Quiet()
	if current {
		// Made in order, each row goes at the end. Member by member, each would
		// shift all those after it.
		all := input.Partitions{}
		for _, s := range seen {
			for topic, numbers := range s.polled.Assigned {
				all[topic] = append(all[topic], numbers...)
			}
		}
		g.rowsOf(all)
	}
	for _, s := range seen {
		s.announced, s.Phase = true, Waiting
		if current && p.Protocol != input.ShareProtocol {
			g.adoptRows(s)
		}
	}
	if !g.converged(p, seen) {
		g.begin()
		g.Open().Partial, g.Open().ownersUnknown = true, p.Protocol == input.Classic
	}
}

func (g *Group) adoptRows(s sighting) {
	g.setPhase(s.Member, s.restingPhase())
	holding := Owned
	if s.Phase == Away {
		holding = Silent
	}
	for _, row := range g.rowsOf(s.polled.Assigned) {
		g.hold(row, s.Member, holding)
		row.Adopted, row.givenUp = true, s.Phase == Away
	}
}

// noteArrivals reports whether anyone is new or reads other topics than before.
func (g *Group) noteArrivals(p *input.Poll, seen []sighting) (changed bool) {
	for _, s := range seen {
		if topics := s.polled.Topics; len(topics) > 0 {
			// A classic coordinator takes a static member back with no rebalance,
			// even if it now asks for other topics.
			ignored := s.returning && p.Protocol == input.Classic && g.Open() == nil
			if len(s.Topics) > 0 && !slices.Equal(topics, s.Topics) && !ignored {
				g.begin(causeBy(CauseSubscription, s.Member))
				changed = true
			}
			s.Topics = topics
		}
		// A reply from before its last word can list a member that has left.
		if s.Local && (s.Phase == Gone || (!s.announced && p.Asked <= s.Since)) {
			continue
		}
		if s.knownSince == 0 {
			s.knownSince = g.now()
		}
		if s.Local {
			g.succeed(s.Member)
		} else if s.returning || s.Phase == Away && s.Epoch != input.EpochAway {
			g.returned(s.Member, Inferred)
			if s.Phase == Away {
				g.setPhase(s.Member, Joining)
			}
		}
		if !s.announced {
			g.announce(s.Member, Inferred)
			changed = true
		}
	}
	return changed
}

// noteDepartures reports whether anyone is no longer listed.
func (g *Group) noteDepartures(p *input.Poll) (changed bool) {
	for _, m := range g.Members {
		if m.listed || m.Phase == Gone || m.Phase == Stopping {
			continue
		}
		if m.Local && (m.knownSince == 0 || p.Asked < m.knownSince || mayPredate(p, m.reportedID)) {
			if m.Silent() && m.knownSince == 0 && p.Asked > m.Since+neverListed {
				g.depart(m, CauseTimedOut, Inferred)
				g.setPhase(m, Gone)
			}
			continue
		}
		changed = true
		switch {
		case m.Silent() || m.returning:
			g.depart(m, CauseTimedOut, Inferred)
			g.lose(m, m.OwnedPartitions(), Inferred)
			if m.Silent() {
				m.timedOut = true
				g.setPhase(m, Gone)
			}
		case m.Local:
			g.depart(m, CauseEvicted, Inferred)
			g.lose(m, m.OwnedPartitions(), Inferred)
			if m.Phase != Joining || m.Hung() { // else it knows, and is on its way back
				g.setPhase(m, Evicted)
			}
		default:
			g.depart(m, g.exitOf(m), Inferred)
			if g.Protocol != input.ShareProtocol {
				g.revokeAtOnce(m, m.OwnedPartitions())
				g.share(m, nil, false)
			}
			g.setPhase(m, Gone)
		}
	}
	return changed
}

// mayPredate reports whether a reply may be older than a member's report at that time, or
// zero for no report. With equal times the order is not known: some clocks tick only every
// few milliseconds.
func mayPredate(p *input.Poll, reportedAt time.Duration) bool {
	return reportedAt > 0 && p.Asked <= reportedAt
}
