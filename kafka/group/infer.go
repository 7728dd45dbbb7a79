package group

import (
	"cmp"
	"slices"

	"partiscope/kafka/input"
)

// infer works out from a reply what the members that report nothing have given
// up and been given. In-process members speak for themselves. Rebalanced means
// that the reply differs from the last in a way that takes a rebalance.
func (g *Group) infer(p *input.Poll, seen []sighting, rebalanced, eager bool) {
	g.aim(seen)
	g.assignToSilent(p, seen)
	if p.Protocol != input.Classic || p.Quiet() {
		g.inferMoves(p, seen, rebalanced, eager)
		return
	}
	if g.missedRound(p) {
		g.inferMoves(p, without(seen, func(s sighting) bool { return s.Phase == Joining && s.polled.Assigned.Len() == 0 }), true, eager)
	}
	if eager {
		g.stopTheWorld(seen)
	}
}

// missedRound reports whether a classic round ended, and the next began, between two
// polls. Kafka 4 shows that: it lists the last round's assignments until the next ends.
func (g *Group) missedRound(p *input.Poll) bool {
	if p.State != input.StatePreparing || g.lastAssignment == nil || !g.state.Setup.Watching() || g.askedBefore < g.Open().Start {
		return false
	}
	before := map[string]input.Partitions{}
	for _, m := range g.lastAssignment.Members {
		before[cmp.Or(m.InstanceID, m.ID)] = m.Assigned
	}
	shown, differs := false, false
	for _, m := range p.Members {
		shown = shown || m.Assigned.Len() > 0
		differs = differs || !slices.Equal(m.Assigned.Sorted(), before[cmp.Or(m.InstanceID, m.ID)].Sorted())
	}
	return shown && differs
}

// unseenDeparture returns the reply that a poll would have got between a KIP-848
// member's leaving and its return, if p shows that both have happened. librdkafka does
// that within a moment, under the same id, when it has outlasted its poll interval.
func (g *Group) unseenDeparture(p *input.Poll) *input.Poll {
	before := g.lastPoll
	if before == nil || !p.Protocol.HandsOver() || before.Protocol != p.Protocol || p.Epoch != before.Epoch+2 {
		return nil
	}
	ids := map[string]bool{}
	for _, m := range p.Members {
		ids[m.ID] = m.Epoch == p.Epoch
	}
	var returned []string
	for _, m := range g.Members {
		renewed, stays := ids[m.ID]
		if m.listed != stays {
			return nil // those that came or went account for the epochs
		}
		if renewed && g.judge.Overdue(m.key()) {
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

// inferMoves takes over the assignments in a reply.
func (g *Group) inferMoves(p *input.Poll, seen []sighting, rebalanced, eager bool) {
	first := g.lastAssignment == nil
	g.lastAssignment = p
	moving := g.moving(seen)
	var shared map[*Member][]*Partition
	if len(moving) > 0 && p.Protocol == input.Classic {
		if shared = g.splitShared(seen); shared != nil {
			moving = g.moving(seen)
		}
	}
	// An eager group revokes everything even when no poll caught it doing so.
	reassigned := !mayPredate(p, g.lastReportAt) && slices.ContainsFunc(moving, func(s sighting) bool { return s.Phase == Active })
	if eager && (rebalanced || reassigned) {
		g.stopTheWorld(seen)
		moving = g.moving(seen)
	}
	for _, s := range moving {
		g.inferRevoked(s)
	}
	open := g.Open()
	for _, s := range moving {
		if open != nil && open.ownersUnknown && s.Phase == Waiting && !eager {
			g.adoptRows(s) // it may have held these all along
			g.emitPartitions(EventPresent, s.Member, s.OwnedPartitions(), Inferred)
		} else {
			g.inferAssigned(s, p)
		}
	}
	for _, s := range seen {
		g.share(s.Member, shared[s.Member], first)
	}
}

// assignToSilent shows what the broker has given to in-process members that are
// not there to report it.
func (g *Group) assignToSilent(p *input.Poll, seen []sighting) {
	if p.Protocol == input.Classic && !p.Quiet() {
		return
	}
	for _, s := range seen {
		if !s.Local || !s.Silent() {
			continue
		}
		for _, row := range g.rowsOf(s.polled.Assigned) {
			if row.Owner == nil && row.reportedAt <= p.Asked {
				g.hold(row, s.Member, Silent)
				row.givenUp = true // it never had it, so it cannot lose it
			}
		}
	}
}

// moving lists the outside members that are not as the reply describes them.
func (g *Group) moving(seen []sighting) (moving []sighting) {
	for _, s := range seen {
		if !s.Local && (s.Phase != s.restingPhase() || !g.holdsExactly(s.Member, s.polled.Assigned)) {
			moving = append(moving, s)
		}
	}
	return moving
}

// restingPhase is the phase of an outside member that has its assignment.
func (s sighting) restingPhase() Phase {
	if s.Epoch == input.EpochAway {
		return Away
	}
	return Active
}

func (g *Group) stopTheWorld(seen []sighting) {
	for _, s := range seen {
		if !s.Local && s.Phase == Active {
			g.begin()
			rows := s.OwnedPartitions()
			for _, row := range rows {
				g.pause(g.Open(), row, atBarrier)
			}
			g.revokeAtOnce(s.Member, rows)
			g.share(s.Member, nil, false)
			g.setPhase(s.Member, Waiting)
		}
	}
}

func (g *Group) inferRevoked(s sighting) {
	kept := map[*Partition]bool{}
	for _, row := range g.rowsOf(s.polled.Assigned) {
		kept[row] = true
	}
	dropped := without(s.OwnedPartitions(), func(row *Partition) bool { return kept[row] })
	if len(dropped) == 0 {
		return
	}
	g.begin()
	// What was kept for a static member was given up when it went away.
	g.lose(s.Member, without(dropped, func(row *Partition) bool { return row.Holding != Silent }), Inferred)
	g.revoke(s.Member, dropped, Inferred)
	// Under KIP-848 a partition leaves the assignment when the member is asked
	// for it. Only the member's epoch catching up shows that it has let go.
	if !s.Behind {
		g.release(s.Member, dropped)
	}
}

func (g *Group) inferAssigned(s sighting, p *input.Poll) {
	// A slow reply never overrides a newer callback.
	rows := without(g.rowsOf(s.polled.Assigned), func(row *Partition) bool { return mayPredate(p, row.reportedAt) })
	if s.Epoch == input.EpochAway {
		g.assign(s.Member, without(rows, func(row *Partition) bool { return row.Owner == s.Member }), Inferred)
		g.revoke(s.Member, s.OwnedPartitions(), Inferred)
		if s.Phase == Away {
			g.silence(s.Member)
		} else {
			g.goSilent(s.Member, Away, Inferred)
		}
		return
	}
	g.assign(s.Member, rows, Inferred)
	if s.releasing() {
		g.setPhase(s.Member, Revoking)
	} else {
		g.setPhase(s.Member, Active)
	}
}

// aim points each partition that KIP-848 is moving at its target.
func (g *Group) aim(seen []sighting) {
	for _, row := range g.Partitions {
		row.Target = nil
	}
	for _, s := range seen {
		s.incoming = 0
		for topic, numbers := range s.polled.Target {
			for _, number := range numbers {
				if row := g.row(input.TopicPartition{Topic: topic, Partition: number}); !s.SameAs(row.Owner) && s.Phase != Gone {
					row.Target = s.Member
					s.incoming++
				}
			}
		}
	}
}

// holdsExactly reports whether m holds these partitions and no others.
func (g *Group) holdsExactly(m *Member, partitions input.Partitions) bool {
	for topic, numbers := range partitions {
		for _, number := range numbers {
			if row := g.rows[input.TopicPartition{Topic: topic, Partition: number}]; row == nil || row.Owner != m {
				return false
			}
		}
	}
	return len(m.rows) == partitions.Len()
}
