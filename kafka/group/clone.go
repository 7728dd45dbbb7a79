package group

import (
	"maps"
	"slices"

	"partiscope/kafka/input"
)

// Clone returns a State that goes on independently of s. The two share only what
// never changes: inputs, and the events told so far.
func (s *State) Clone() *State { return s.clone(wholeCopy) }

// Checkpoint is a Clone that keeps only the last few screens of events and
// messages, which would otherwise be most of its size.
func (s *State) Checkpoint() *State { return s.clone(checkpointCopy) }

const checkpointed = 150

type copyForm int

const (
	wholeCopy copyForm = iota
	checkpointCopy
	packedCopy // a checkpoint that is good only for copying again
)

func (s *State) clone(form copyForm) *State {
	out := *s
	out.Fleet = s.Fleet.clone(form)
	c := cloner{
		state: &out, packs: form == packedCopy, groups: map[*Group]*Group{}, members: map[*Member]*Member{},
		rows: map[*Partition]*Partition{}, rebalances: map[*Rebalance]*Rebalance{},
	}
	out.Groups = cloneEach(s.Groups, c.group)
	out.Readers = cloneEach(s.Readers, func(r *Reader) *Reader {
		reader := *r
		reader.Next, reader.From = maps.Clone(r.Next), maps.Clone(r.From)
		return &reader
	})
	// With no room to spare, the clone's next event moves it to an array of its own.
	out.Events, out.fresh = slices.Clip(s.Events), slices.Clip(s.fresh)
	if form != wholeCopy {
		out.Events, out.Messages = slices.Clone(keepLast(s.Events, checkpointed)), keepLast(s.Messages, checkpointed)
	}
	out.Messages = slices.Clone(out.Messages)
	out.Typed = cloneEach(s.Typed, func(t Typed) Typed {
		t.By = slices.Clone(t.By)
		return t
	})
	out.typedUpTo = maps.Clone(s.typedUpTo)
	return &out
}

// cloner maps each node of a State's graph to its copy.
type cloner struct {
	state      *State
	packs      bool
	groups     map[*Group]*Group
	members    map[*Member]*Member
	rows       map[*Partition]*Partition
	rebalances map[*Rebalance]*Rebalance
}

func (c *cloner) group(old *Group) *Group {
	return cloneOnce(c.groups, old, func(g *Group) {
		g.state, g.LagHistory = c.state, slices.Clone(g.LagHistory)
		if c.packs {
			c.packRows(g)
			g.judge = g.judge.Pack()
		} else {
			c.copyRows(g)
			g.judge = g.judge.Clone()
		}
		g.Members = cloneEach(g.Members, c.member)
		g.Rebalances, g.unpublished = cloneEach(g.Rebalances, c.rebalance), c.rebalance(g.unpublished)
		g.Topics, g.Marks, g.Blind = slices.Clone(g.Topics), slices.Clone(g.Marks), slices.Clone(g.Blind)
		g.Findings, g.pending = slices.Clone(g.Findings), slices.Clone(g.pending)
		g.Deploys, g.labeler = slices.Clone(g.Deploys), g.labeler.clone()
		g.order.keys, g.order.ahead = maps.Clone(g.order.keys), slices.Clone(g.order.ahead)
		g.repeats = slices.Clone(g.repeats)
		g.sized, g.localArrivals = maps.Clone(g.sized), maps.Clone(g.localArrivals)
		g.wire, g.runners = c.wire(g.wire), maps.Clone(g.runners)
	})
}

func (c *cloner) member(old *Member) *Member {
	return cloneOnce(c.members, old, func(m *Member) {
		m.group, m.rows, m.shared = c.group(m.group), cloneMap(m.rows, c.row, itself), cloneEach(m.shared, c.row)
		m.changedAt, m.work = maps.Clone(m.changedAt), maps.Clone(m.work)
	})
}

// copyRows puts a group's rows side by side, in the order in which each reading goes over them.
func (c *cloner) copyRows(g *Group) {
	packed := g.packed
	var copies []Partition
	if packed != nil {
		copies = packed.rows.Unpack()
	} else {
		copies = valuesOf(g.Partitions)
	}
	g.Partitions, g.rows, g.packed = slices.Clone(g.Partitions), make(map[input.TopicPartition]*Partition, len(copies)), nil
	for i, old := range g.Partitions {
		row := &copies[i]
		g.Partitions[i], g.rows[row.TopicPartition], c.rows[old] = row, row, row
	}
	for _, row := range g.Partitions {
		c.deepenRow(row)
	}
	if packed != nil {
		packed.restoreSeries(g.Partitions)
	}
}

func valuesOf(rows []*Partition) []Partition {
	values := make([]Partition, len(rows))
	for i, row := range rows {
		values[i] = *row
	}
	return values
}

func (c *cloner) row(old *Partition) *Partition { return cloneOnce(c.rows, old, c.deepenRow) }

func (c *cloner) deepenRow(r *Partition) {
	r.Owner, r.Target, r.Previous = c.member(r.Owner), c.member(r.Target), c.member(r.Previous)
	r.Sharers = cloneEach(r.Sharers, c.member)
	r.Spans = cloneEach(r.Spans, func(s Span) Span {
		s.Owner = c.member(s.Owner)
		return s
	})
	r.LagHistory, r.done, r.Poison = slices.Clone(r.LagHistory), slices.Clone(r.done), slices.Clone(r.Poison)
	r.Repeated, r.Skipped, r.Early = slices.Clone(r.Repeated), slices.Clone(r.Skipped), slices.Clone(r.Early)
	r.progress.ends, r.progress.troughs = slices.Clone(r.progress.ends), slices.Clone(r.progress.troughs)
	r.shareTrace.written = slices.Clone(r.shareTrace.written)
	r.Redelivered, r.shareTrace.ahead = slices.Clone(r.Redelivered), slices.Clone(r.shareTrace.ahead)
	r.lostIn, r.assignedIn = c.rebalance(r.lostIn), c.rebalance(r.assignedIn)
	if r.replay != nil {
		r.replay = new(*r.replay)
		r.replay.member = c.member(r.replay.member)
	}
}

func (c *cloner) rebalance(old *Rebalance) *Rebalance {
	return cloneOnce(c.rebalances, old, func(r *Rebalance) {
		r.Causes, r.Moves = slices.Clone(r.Causes), slices.Clone(r.Moves)
		r.Blockers, r.touched = cloneEach(r.Blockers, c.member), cloneEach(r.touched, c.row)
		r.stopped, r.owners = cloneMap(r.stopped, c.row, c.pause), cloneMap(r.owners, c.row, c.member)
		r.blocking, r.ended = cloneMap(r.blocking, c.member, itself), cloneEach(r.ended, c.pause)
	})
}

func (c *cloner) pause(p pause) pause {
	p.row, p.member = c.row(p.row), c.member(p.member)
	return p
}

// cloneOnce returns the copy of a node. A new copy is noted before it is
// deepened, since the graph has cycles.
func cloneOnce[T any](copies map[*T]*T, old *T, deepen func(*T)) *T {
	if old == nil {
		return nil
	}
	out := copies[old]
	if out == nil {
		out = new(*old)
		copies[old] = out
		deepen(out)
	}
	return out
}

func cloneEach[T any](items []T, clone func(T) T) []T {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = clone(item)
	}
	return out
}

func cloneMap[K comparable, V any](m map[K]V, key func(K) K, value func(V) V) map[K]V {
	if m == nil {
		return nil
	}
	out := make(map[K]V, len(m))
	for k, v := range m {
		out[key(k)] = value(v)
	}
	return out
}

func itself[T any](value T) T { return value }
