package group

import (
	"slices"

	"partiscope/kafka/input"
)

// This file holds the moves that partitions make between members. Reports and
// polls both go through them, and each skips what is already so: that is how a
// change seen by both is told once. Those of a share group are in holders.go.

// assign gives rows to m.
func (g *Group) assign(m *Member, rows []*Partition, source Source) {
	if g.Protocol == input.ShareProtocol {
		return
	}
	rows = without(rows, func(row *Partition) bool { return row.Owner == m && row.Holding == Owned })
	// A static member taking back what was kept for it is no rebalance.
	if slices.ContainsFunc(rows, func(row *Partition) bool { return row.Holding != Silent || !m.SameAs(row.Owner) }) {
		g.begin()
	}
	g.takeFromOthers(m, rows)
	open := g.Open()
	for _, row := range rows {
		if open != nil {
			g.resume(open, row, m)
		}
		g.publishDuplicates(row)
		row.assignedIn, row.position, row.givenUp = open, 0, false
		g.hold(row, m, Owned)
	}
	g.emitPartitions(EventAssigned, m, without(rows, func(row *Partition) bool { return slices.Contains(row.Sharers, m) }), source)
}

// takeFromOthers frees rows whose old owners have not been seen to let go.
func (g *Group) takeFromOthers(m *Member, rows []*Partition) {
	var holders []*Member
	held := map[*Member][]*Partition{}
	for _, row := range rows {
		if old := row.Owner; old != nil && !m.SameAs(old) {
			if held[old] == nil {
				holders = append(holders, old)
			}
			held[old] = append(held[old], row)
		}
	}
	for _, old := range holders {
		switch {
		case old.Local || old.Silent():
			g.lose(old, held[old], Inferred)
		case g.Eager():
			g.revokeAtOnce(old, old.OwnedPartitions())
		default:
			g.revokeAtOnce(old, held[old])
		}
	}
}

// revoke starts the giving up of those rows that m is consuming.
func (g *Group) revoke(m *Member, rows []*Partition, source Source) {
	rows = without(rows, func(row *Partition) bool { return row.Owner != m || row.givenUp })
	open := g.Open()
	for _, row := range rows {
		if open != nil {
			open.Revoked++
			g.pause(open, row, handedOver)
		}
		row.Previous, row.givenUp = m, true
		row.RevokedAt = g.now()
		g.hold(row, m, Releasing)
	}
	g.emitPartitions(EventRevoked, m, rows, source)
}

// release ends the giving up.
func (g *Group) release(m *Member, rows []*Partition) {
	open := g.Open()
	for _, row := range rows {
		if row.Owner != m {
			continue
		}
		g.hold(row, nil, Unowned)
		if open != nil {
			open.released(row, g.now())
		}
	}
}

// revokeAtOnce is for a revocation that polls show only once it is over.
func (g *Group) revokeAtOnce(m *Member, rows []*Partition) {
	g.revoke(m, rows, Inferred)
	g.release(m, rows)
}

// lose takes rows from m. They count as lost unless m had given them up, as a
// static member does before it goes away.
func (g *Group) lose(m *Member, rows []*Partition, source Source) {
	if g.Protocol == input.ShareProtocol {
		return
	}
	var lost []*Partition
	for _, row := range rows {
		if row.Owner != m {
			continue
		}
		g.begin()
		g.pause(g.Open(), row, handedOver)
		row.lostIn = g.Open()
		if !row.givenUp {
			g.Open().Lost++
			lost = append(lost, row)
			row.Previous = m
			row.RevokedAt = g.now()
		}
	}
	g.release(m, rows)
	g.emitPartitions(EventLost, m, lost, source)
}

// silence marks everything that m holds as waiting for it.
func (g *Group) silence(m *Member) {
	if g.Protocol == input.ShareProtocol {
		g.reseat(m)
		return
	}
	for row := range m.rows {
		g.hold(row, m, Silent)
	}
}

func (g *Group) rowsOf(partitions input.Partitions) []*Partition {
	sorted := partitions.Sorted()
	rows := make([]*Partition, len(sorted))
	for i, tp := range sorted {
		rows[i] = g.row(tp)
	}
	return rows
}

func (g *Group) emitPartitions(kind EventType, m *Member, rows []*Partition, source Source) {
	partitions := partitionsOf(rows)
	for _, topic := range partitions.Topics() {
		g.emitFor(m, Event{Type: kind, Topic: topic, Partitions: partitions[topic], Source: source, nameTopic: len(g.Topics) > 1})
	}
}
