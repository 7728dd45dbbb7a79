package group

import (
	"slices"

	"partiscope/kafka/input"
)

// This file counts the messages that a group has committed past without processing
// them. A gap in the offsets alone proves nothing: another client may have read it,
// or it may hold no messages. So each skip rests on a report or a reply.

// The reasons for a skip, as an event gives them.
const (
	SkipCommitted = "committed before the work"
	SkipPoison    = "poison"
	SkipReset     = "offsets reset"
)

func (g *Group) applyReset(r *input.Reset) {
	positions := make([]input.Position, len(r.Moves))
	for i, move := range r.Moves {
		positions[i] = input.Position{TopicPartition: move.TopicPartition, Offset: move.To}
	}
	g.state.emitPositions(Event{Type: EventReset, Group: g.Name}, positions)
	for _, move := range r.Moves {
		row := g.row(move.TopicPartition)
		g.settleDoubt(row, move.From)
		g.publishDuplicates(row)
		row.position, row.lostIn = 0, nil
		row.rereadFrom, row.rereadEnd = move.To, row.processed
		if 0 <= move.From && move.From < move.To {
			g.skip(nil, row, Run{move.From, move.To - 1}, SkipReset)
		}
	}
}

// skip counts those of a run's messages that were neither processed nor skipped
// before. It takes a nil member for a skip that is nobody's doing.
func (g *Group) skip(m *Member, row *Partition, run Run, reason string) {
	for _, unread := range row.done.lacks(run) {
		for _, fresh := range row.Skipped.lacks(unread) {
			row.Skipped = row.Skipped.marked(fresh)
			row.origin.reach(fresh.First)
			g.Skipped += fresh.Len()
			e := Event{
				Type: EventSkipped, Group: g.Name, Topic: row.Topic, Partitions: []int32{row.Partition},
				Reason: reason, Repeat: &Repeat{Count: fresh.Len(), First: fresh.First, Last: fresh.Last},
			}
			if m == nil {
				g.state.emit(e)
			} else {
				g.emitFor(m, e)
			}
		}
	}
}

// dropped takes a member's word that it will never process a message.
func (g *Group) dropped(m *Member, rows []*Partition, r *input.Report) {
	for _, row := range rows {
		g.settleDoubt(row, r.Offset)
		switch r.Kind {
		case input.ReportSkipped:
			g.skip(m, row, Run{r.Offset, r.Offset}, SkipCommitted)
		case input.ReportSkippedPoison:
			g.skip(m, row, Run{r.Offset, r.Offset}, SkipPoison)
		default:
			row.doubt = input.Known(r.Offset)
		}
	}
}

// settleDoubt decides on a message whose commit was never answered, now that the
// group is known to read on from next.
func (g *Group) settleDoubt(row *Partition, next int64) {
	doubt := row.doubt
	row.doubt = input.Offset{}
	if doubt.Known && next > doubt.N {
		g.skip(nil, row, Run{doubt.N, doubt.N}, SkipCommitted)
	}
}

// settleDoubts looks for such commits among those that the broker has just listed.
// While nobody reads a partition, its commit can be no one else's.
func (g *Group) settleDoubts() {
	// A record can be given up as the group changes mode. Its successor's commits show
	// that, unless they come before the work.
	if g.Redelivered > 0 && !g.Setup.CommitFirst || g.Setup.Shares() {
		g.noteGivenUp()
	}
	for _, row := range g.Partitions {
		if row.doubt.Known && row.Holding != Owned && row.Committed.N > row.doubt.N {
			g.settleDoubt(row, row.Committed.N)
		}
	}
}

// noteDone marks an offset as processed, and reports whether it was so already.
func (g *Group) noteDone(row *Partition, offset int64) (again bool) {
	g.settleDoubt(row, offset)
	if row.done.Has(offset) {
		row.Repeated = row.Repeated.marked(Run{offset, offset})
		return true
	}
	run, kept := Run{offset, offset}, keptRuns
	if g.Setup.Shares() {
		kept = maxInFlight // each record under way can be a gap
	} else if row.done == nil && row.Adopted { // what came before was processed before the first look
		run.First = min(0, offset)
	}
	if row.done = row.done.with(run); len(row.done) > kept {
		row.done[1].First = row.done[0].First
		row.done = slices.Delete(row.done, 0, 1)
	}
	if row.Skipped.Has(offset) { // the offsets were set back
		row.Skipped = row.Skipped.unmarked(offset)
		g.Skipped--
	}
	return false
}
