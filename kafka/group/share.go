package group

import "slices"

// This file is for partitions that an assignor gave to several members. One of
// them is the row's Owner, and the others are its Sharers.

// Holders lists every member that holds the partition, the owner first.
func (r *Row) Holders() []*Member {
	if r.Owner == nil {
		return r.Sharers
	}
	return append([]*Member{r.Owner}, r.Sharers...)
}

// HeldCount is how many partitions the member owns or shares.
func (m *Member) HeldCount() int { return len(m.rows) + len(m.shared) }

// Held lists the partitions that the member owns or shares, in order.
func (m *Member) Held() []*Row {
	if len(m.shared) == 0 {
		return m.Rows()
	}
	return slices.SortedFunc(slices.Values(slices.Concat(m.Rows(), m.shared)), func(a, b *Row) int { return a.Compare(b.TP) })
}

// splitShared leaves each partition to one owner, the present one if it can, and
// returns what the others share. They would otherwise take it from each other at
// every poll.
func (g *Group) splitShared(seen []sighting) map[*Member][]*Row {
	owners, anyShared := map[*Row]*Member{}, false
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
	shared := map[*Member][]*Row{}
	for i, s := range seen {
		polled, rows := *s.polled, g.rowsOf(s.polled.Assigned)
		polled.Assigned = partitionsOf(without(rows, func(row *Row) bool { return owners[row] != s.Member }))
		seen[i].polled, shared[s.Member] = &polled, without(rows, func(row *Row) bool { return owners[row] == s.Member })
	}
	return shared
}

// share sets the partitions that m holds beside their owners, and tells what changed.
func (g *Group) share(m *Member, rows []*Row, quietly bool) {
	if slices.Equal(m.shared, rows) {
		return
	}
	before := map[*Row]bool{}
	for _, row := range m.shared {
		before[row] = true
		row.Sharers = without(row.Sharers, func(other *Member) bool { return other == m })
	}
	gained := without(rows, func(row *Row) bool { return before[row] })
	for _, row := range rows {
		delete(before, row)
		row.Sharers = append(row.Sharers, m)
	}
	dropped := without(m.shared, func(row *Row) bool { return !before[row] || row.Owner == m })
	if m.shared = rows; !quietly {
		g.emitPartitions(EventRevoked, m, dropped, Inferred)
		g.emitPartitions(EventAssigned, m, gained, Inferred)
	}
}
