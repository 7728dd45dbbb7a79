package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

// This file is for share groups, whose members hold a partition side by side. A share
// consumer has no callbacks, so polls alone say who holds what, even of in-process
// members. A row's Owner is one of its holders, at work if any is, and the others
// are its Sharers. A partition is paused only while it has no holder.

// followHolders takes over the assignments in a reply. Those of the first are no news.
func (g *Group) followHolders(seen []sighting, first bool) {
	assigned, holders := map[*Member][]*Partition{}, map[*Partition][]*Member{}
	for _, s := range seen {
		if !s.announced || s.Phase == Gone {
			continue // the reply is older than its last word
		}
		if s.Phase == Joining || s.Phase == Waiting || s.Phase == Evicted {
			g.setPhase(s.Member, Active)
		}
		assigned[s.Member] = g.rowsOf(s.polled.Assigned)
		for _, row := range assigned[s.Member] {
			holders[row] = append(holders[row], s.Member)
		}
	}
	if !first {
		for _, m := range g.Members {
			g.dropHolder(m, missingFrom(m.Held(), assigned[m]))
		}
		for _, m := range g.Members {
			g.addHolder(m, missingFrom(assigned[m], m.Held()))
		}
	}
	for _, row := range g.Partitions {
		if open := g.Open(); open != nil && !first {
			stays := func(m *Member) bool { return m == row.Owner || slices.Contains(row.Sharers, m) }
			if row.Owner != nil && !slices.ContainsFunc(holders[row], stays) {
				g.pauseUnheld(open, row)
			}
			if len(holders[row]) > 0 {
				open.unpause(row, g.sinceLastPoll(holders[row][0]), g.now())
			}
		}
		g.seat(row, holders[row])
		row.Adopted = row.Adopted || first && row.Owner != nil
	}
}

// pauseUnheld starts the clock on a row that has lost all its holders.
func (g *Group) pauseUnheld(open *Rebalance, row *Partition) {
	g.pause(open, row, handedOver)
	p := open.stopped[row]
	if p.kind == measured {
		return
	}
	// Nothing is acknowledged on letting go, as there is a commit, so that dates nothing. But a
	// holder that has left with records long waiting had probably stopped when they began to.
	if stood := row.progress.waitingSince; p.kind == leftBehind && row.Lag().N > markerLag && g.now()-stood > usualCommit {
		p.stop.likely = max(stood, p.stop.early)
	}
	p.kind = silenced
	open.stopped[row] = p
}

// missingFrom lists those of rows that others lacks. Both are in order.
func missingFrom(rows, others []*Partition) []*Partition {
	return without(rows, func(row *Partition) bool {
		_, found := slices.BinarySearchFunc(others, row.TopicPartition, func(other *Partition, tp input.TopicPartition) int { return other.Compare(tp) })
		return found
	})
}

// dropHolder tells that m no longer holds rows.
func (g *Group) dropHolder(m *Member, rows []*Partition) {
	if len(rows) == 0 {
		return
	}
	g.begin()
	open, kind := g.Open(), EventRevoked
	if m.Local && !m.listed && (m.Silent() || m.Phase == Evicted || m.timedOut) {
		kind, open.Lost = EventLost, open.Lost+len(rows)
	} else {
		open.Revoked += len(rows)
	}
	for _, row := range rows {
		open.touch(row)
		open.owners[row], row.Previous = m, m
		m.noteChange(row)
		row.RevokedAt = g.now()
	}
	g.emitPartitions(kind, m, rows, Inferred)
}

// addHolder tells that m holds rows too.
func (g *Group) addHolder(m *Member, rows []*Partition) {
	if len(rows) == 0 {
		return
	}
	g.begin()
	g.Open().Assigned += len(rows)
	for _, row := range rows {
		m.noteChange(row)
	}
	g.emitPartitions(EventAssigned, m, rows, Inferred)
}

func (m *Member) noteChange(row *Partition) {
	if m.changedAt == nil {
		m.changedAt = map[input.TopicPartition]time.Duration{}
	}
	m.changedAt[row.TopicPartition] = m.group.now()
}

// ChangedAt is when a share group's member last got the partition or gave it up, or
// zero if neither was seen.
func (m *Member) ChangedAt(tp input.TopicPartition) time.Duration { return m.changedAt[tp] }

// seat makes these members the row's holders.
func (g *Group) seat(row *Partition, holders []*Member) {
	var owner *Member
	for _, m := range holders {
		if owner == nil || m.working() && !owner.working() || m == row.Owner && m.working() == owner.working() {
			owner = m
		}
	}
	sharers := without(holders, func(m *Member) bool { return m == owner })
	if !slices.Equal(sharers, row.Sharers) {
		for _, m := range row.Sharers {
			m.shared = without(m.shared, func(other *Partition) bool { return other == row })
		}
		for _, m := range sharers {
			m.shared = append(m.shared, row)
		}
		row.Sharers = sharers
	}
	holding := Owned
	if owner == nil {
		holding = Unowned
	} else if owner.Silent() || owner.Expired {
		holding = Silent
	}
	if owner != row.Owner || holding != row.Holding {
		g.hold(row, owner, holding)
	}
	g.trace(row)
}

// reseat follows a change in whether m is at work.
func (g *Group) reseat(m *Member) {
	for _, row := range m.Held() {
		g.seat(row, row.Holders())
	}
}

func (m *Member) working() bool { return !m.Silent() && !m.Expired && !m.Hung() }

// heir is the member that a row has passed to since then, or nil.
func (g *Group) heir(row *Partition, since time.Duration) *Member {
	if g.Protocol != input.ShareProtocol {
		return row.Owner
	}
	for _, m := range row.Holders() {
		if m.changedAt[row.TopicPartition] >= since {
			return m
		}
	}
	return nil
}

// noteDelivered follows how many of a share partition's offsets are done with. That is
// the end less the lag, but the end is read after the lag, and would count what came in
// between. The end of the reading before can only give too little.
func (r *Partition) noteDelivered(next *input.PartitionOffsets) {
	delivered := next.Committed
	if next.Share.Lag.Known && r.End.Known && r.Committed.Known && r.Committed.N <= next.Committed.N && r.End.N <= next.End.N {
		delivered.N = max(delivered.N, r.delivered.N, r.End.N-next.Share.Lag.N)
	}
	r.delivered = delivered
}

// reached is how far the group has got: the commit, or its like in a share group.
func (r *Partition) reached() input.Offset {
	if r.Share.Listed {
		return r.delivered
	}
	return r.Committed
}
