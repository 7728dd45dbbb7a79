package group

import "reflect"

// CheckpointSize estimates the bytes that a Checkpoint keeps alive.
func (s *State) CheckpointSize() int {
	// These allow for map entries, and for what is shared with the last poll.
	const besideRow, besidePackedRow, besideMember = 100, 40, 300
	size := sizeOf(keepLast(s.Events, checkpointed)) + sizeOf(keepLast(s.Messages, checkpointed)) + sizeOf(s.Typed) + sizeOf(s.Logs)
	for _, r := range s.Readers {
		size += 2 * len(r.Next) * besideRow
	}
	if s.Fleet != nil {
		for _, g := range s.Fleet.Groups {
			size += sizeOfOne[State]() + g.state.CheckpointSize()
		}
	}
	for _, g := range s.Groups {
		size += sizeOf(g.LagHistory) + g.judge.Size() + g.wire.size() + len(g.labeler.known)*besideRow
		size += sizeOf(g.order.ahead) + len(g.order.keys)*besideRow
		members := map[*Member]bool{}
		for _, m := range g.Members {
			members[m] = true
		}
		if g.packed != nil {
			size += g.packed.rows.Size() + len(g.packed.series) + len(g.Partitions)*besidePackedRow
		}
		for _, row := range g.Partitions {
			if g.packed == nil {
				size += sizeOfOne[Partition]() + besideRow + sizeOf(row.LagHistory) + sizeOf(row.progress.ends) + sizeOf(row.progress.troughs)
			}
			size += sizeOf(row.Spans) + sizeOf(row.done) + sizeOf(row.Repeated) + sizeOf(row.Skipped) + sizeOf(row.Early) + sizeOf(row.Poison)
			size += sizeOf(row.Redelivered) + sizeOf(row.shareTrace.ahead) + sizeOf(row.shareTrace.written)
			for _, span := range row.Spans {
				members[span.Owner] = true
			}
		}
		for _, r := range g.Rebalances {
			size += sizeOfOne[Rebalance]() + sizeOf(r.Causes) + sizeOf(r.Moves) + sizeOf(r.ended) + len(r.owners)*(besideRow+sizeOfOne[pause]())
		}
		size += sizeOfOne[Group]() + sizeOf(g.Marks) + sizeOf(g.Blind) + len(members)*(sizeOfOne[Member]()+besideMember)
	}
	return size
}

func sizeOfOne[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func sizeOf[T any](items []T) int { return len(items) * sizeOfOne[T]() }
