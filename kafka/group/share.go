package group

import "slices"

// This file is for partitions that an assignor gave to several members. One of
// them is the row's Owner, and the others are its Sharers.

// Holders lists every member that holds the partition, the owner first.
func (r *Partition) Holders() []*Member {
	if r.Owner == nil {
		return r.Sharers
	}
	return append([]*Member{r.Owner}, r.Sharers...)
}

// HeldCount is how many partitions the member owns or shares.
func (m *Member) HeldCount() int { return len(m.rows) + len(m.shared) }

// Held lists the partitions that the member owns or shares, in order.
func (m *Member) Held() []*Partition {
	if len(m.shared) == 0 {
		return m.OwnedPartitions()
	}
	return slices.SortedFunc(slices.Values(slices.Concat(m.OwnedPartitions(), m.shared)), func(a, b *Partition) int { return a.Compare(b.TopicPartition) })
}

// splitShared leaves each partition to one owner, the present one if it can, and
// returns what the others share. They would otherwise take it from each other at
// every poll.
func (g *Group) splitShared(seen []sighting) map[*Member][]*Partition {
	owners, anyShared := map[*Partition]*Member{}, false
	for _, s := range seen {
		for _, row := range g.rowsOf(s.polled.Assigned) {
			anyShared = anyShared || owners[row] != nil
			if owners[row] == nil || row.Owner == s.Member {
				owners[row] = s.Member
			}
		}
	}
	if !anyShared {
		return nil
	}
	shared := map[*Member][]*Partition{}
	for i, s := range seen {
		polled, rows := *s.polled, g.rowsOf(s.polled.Assigned)
		polled.Assigned = partitionsOf(without(rows, func(row *Partition) bool { return owners[row] != s.Member }))
		seen[i].polled, shared[s.Member] = &polled, without(rows, func(row *Partition) bool { return owners[row] == s.Member })
	}
	return shared
}

// share sets the partitions that m holds beside their owners, and tells what changed.
func (g *Group) share(m *Member, rows []*Partition, quietly bool) {
	if slices.Equal(m.shared, rows) {
		return
	}
	before := map[*Partition]bool{}
	for _, row := range m.shared {
		before[row] = true
		row.Sharers = without(row.Sharers, func(other *Member) bool { return other == m })
	}
	gained := without(rows, func(row *Partition) bool { return before[row] })
	for _, row := range rows {
		delete(before, row)
		row.Sharers = append(row.Sharers, m)
	}
	dropped := without(m.shared, func(row *Partition) bool { return !before[row] || row.Owner == m })
	if m.shared = rows; !quietly {
		g.emitPartitions(EventRevoked, m, dropped, Inferred)
		g.emitPartitions(EventAssigned, m, gained, Inferred)
	}
}
