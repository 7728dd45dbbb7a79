package group

import "reflect"

// CloneSize estimates the bytes that a Clone keeps alive, apart from its events.
func (s *State) CloneSize() int {
	// These allow for map entries, and for what is shared with the last poll.
	const besideRow, besideMember = 100, 300
	size := sizeOf(s.Messages) + sizeOf(s.Typed) + sizeOf(s.Logs)
	for _, r := range s.Readers {
		size += 2 * len(r.Next) * besideRow
	}
	for _, g := range s.Groups {
		members := map[*Member]bool{}
		for _, m := range g.Members {
			members[m] = true
		}
		for _, row := range g.Rows {
			size += sizeOfOne[Row]() + besideRow + sizeOf(row.Spans) + sizeOf(row.LagHistory) + sizeOf(row.progress.ends) + sizeOf(row.progress.troughs)
			for _, span := range row.Spans {
				members[span.Owner] = true
			}
		}
		for _, r := range g.Rebalances {
			size += sizeOfOne[Rebalance]() + sizeOf(r.Causes) + sizeOf(r.Moves) + len(r.owners)*besideRow
		}
		size += sizeOfOne[Group]() + sizeOf(g.Marks) + sizeOf(g.Blind) + len(members)*(sizeOfOne[Member]()+besideMember)
	}
	return size
}

// CloneEventsSize estimates the bytes of events that a Clone keeps alive, beyond
// those of a Clone made when EventCount was earlier.
func (s *State) CloneEventsSize(earlier int) int {
	// Clones share an array until it is full, and append makes each new one about
	// a quarter larger than what it holds.
	const besideEvent, copies = 50, 5
	fresh := s.EventCount - earlier
	if fresh < 0 { // the State was reset
		fresh = s.EventCount
	}
	return min(copies*fresh, len(s.Events)*copies/(copies-1)) * (sizeOfOne[Event]() + besideEvent)
}

func sizeOfOne[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func sizeOf[T any](items []T) int { return len(items) * sizeOfOne[T]() }
