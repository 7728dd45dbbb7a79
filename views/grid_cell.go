package views

import (
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views/internal/ui"
)

// justAssignedDuration is how long a partition counts as just assigned.
const justAssignedDuration = 1200 * time.Millisecond

// cellState is how one member stands to one partition. Later states matter more,
// which decides what a cell of the overview shows for several partitions.
type cellState int

const (
	cellNone cellState = iota
	cellStandby
	cellOwned
	cellAssigned
	cellTarget
	cellWarmup
	cellFrozen
	cellSilent
	cellUnknown
	cellRevoked
	cellRevoking
)

var cellGlyphs = [...]string{
	cellNone: "·", cellOwned: "▇", cellAssigned: "+", cellTarget: "▷",
	cellFrozen: "*", cellSilent: "░", cellUnknown: "?", cellRevoked: "╳", cellRevoking: "▒",
	cellStandby: "─", cellWarmup: "≈",
}

func cellStateOf(s *screen, partition *group.Partition, m *group.Member) cellState {
	holds := partition.Owner == m || slices.Contains(partition.Sharers, m)
	switch {
	case m == nil:
		return cellNone
	case s.group.Protocol == input.ShareProtocol:
		return shareState(s, partition, m, holds)
	case !holds && m.Role(partition.TopicPartition) == input.RoleWarmup:
		return cellWarmup
	case !holds && partition.Previous == m && showsRevoked(s, partition):
		return cellRevoked
	case !holds && partition.Target == m:
		return cellTarget
	case !holds && m.Role(partition.TopicPartition) == input.RoleStandby:
		return cellStandby
	case !holds:
		return cellNone
	case !s.group.OwnersKnown():
		return cellUnknown
	case partition.Holding == group.Silent || m.Stalled:
		return cellSilent
	case partition.Holding == group.Releasing:
		return cellRevoking
	case m.Hung():
		return cellFrozen
	case s.Now-partition.Since < justAssignedDuration && !partition.Adopted:
		return cellAssigned
	}
	return cellOwned
}

// showsRevoked reports whether a partition's last owner still has a mark in its row.
func showsRevoked(s *screen, partition *group.Partition) bool {
	awaitsOwner := partition.Owner == nil && s.group.Open() != nil
	return awaitsOwner || justRevoked(s, partition)
}

// shareState is cellStateOf in a share group, where each holder comes and goes by itself.
func shareState(s *screen, partition *group.Partition, m *group.Member, holds bool) cellState {
	changedAt := m.ChangedAt(partition.TopicPartition)
	fresh := changedAt > 0 && s.Now-changedAt < justAssignedDuration
	switch {
	case !holds && fresh:
		return cellRevoked
	case !holds:
		return cellNone
	case m.Silent() || m.Expired:
		return cellSilent
	case m.Hung():
		return cellFrozen
	case fresh:
		return cellAssigned
	}
	return cellOwned
}

// drawCell fills a with how m stands to a partition, in m's colour.
func drawCell(s *screen, a ui.Area, partition *group.Partition, m *group.Member) {
	state, y := cellStateOf(s, partition, m), middleLine(a)
	if state == cellNone {
		a.Centre(y, s.Theme.faint.Of(cellGlyphs[cellNone]))
		return
	}
	style := s.memberStyle(m)
	switch state {
	case cellOwned:
		drawBar(s, a, style)
		// Which of a partition's holders did the work is known only of in-process members.
		soleHolder := partition.Owner == m && len(partition.Sharers) == 0
		if (soleHolder || m.Local) && s.staleFor() == 0 {
			drawWork(s, a, partition.WorkBy(m, s.Now), style)
		}
	case cellStandby, cellWarmup:
		word := m.Role(partition.TopicPartition).Words()
		if a.W < len(word) || a.W >= len(word)+4 {
			a.Rows(y, 1).Fill(style.Of(cellGlyphs[state]))
		}
		a.Centre(y, style.Of(ui.FirstFit(a.W, " "+word+" ", word)))
	case cellAssigned:
		word := "new"
		if m.SameAs(partition.Previous) {
			word = "back"
		}
		drawBar(s, a, style)
		a.Rows(y, 1).Fill(style.Reversed().Of(" "))
		a.Centre(y, style.Bold().Reversed().Of(ui.FirstFit(a.W, word, strings.Repeat(cellGlyphs[state], a.W))))
	default:
		barLines(a).Fill(style.Of(cellGlyphs[state]))
	}
}

// middleLine is the line of a tall row that has its words.
func middleLine(a ui.Area) int { return (a.H - 1) / 2 }

// barLines is all but one line of a tall row, which keeps it apart from the next.
func barLines(a ui.Area) ui.Area { return a.Rows(min(middleLine(a), 1), max(a.H-1, 1)) }

// drawBar fills a with a solid bar that does not touch the one in the next row.
func drawBar(s *screen, a ui.Area, style *ui.Style) {
	if a.H == 1 || s.ASCII {
		barLines(a).Fill(style.Of("▇"))
		return
	}
	a.Fill(style.Of("█"))
	a.Rows(a.H-1, 1).Fill(style.Of("▀"))
	if a.H > 2 {
		a.Rows(0, 1).Fill(style.Of("▄"))
	}
}

// drawWork puts arrows on a bar. They move a cell for each message processed, and
// stand closer the more there are in a second.
func drawWork(s *screen, a ui.Area, work group.Work, style *ui.Style) {
	if work.PerSecond == 0 || a.W < 4 {
		return
	}
	spacing := 2
	for _, rate := range []float64{100, 30, 10, 3} {
		if work.PerSecond < rate {
			spacing = spacing * 3 / 2
		}
	}
	inside := a.Sub(1, middleLine(a), a.W-2, 1)
	spacing = min(spacing, inside.W)
	if !s.ASCII { // ASCII bars are not solid, so they need no reversing
		style = style.Reversed()
	}
	for x := int(work.Count % int64(spacing)); x < inside.W; x += spacing {
		inside.Put(x, 0, style.Bold().Of("›"))
	}
}

// legend names the glyphs, leaving out what does not fit in w cells.
func legend(s *screen, w int, states ...cellState) string {
	names := map[cellState]string{
		cellOwned: "owned  › messages", cellRevoking: "revoking", cellRevoked: "revoked", cellSilent: "silent",
		cellFrozen: "hung", cellUnknown: "not known", cellTarget: "target", cellStandby: "standby", cellWarmup: "warm-up",
	}
	usual := []cellState{cellOwned, cellRevoking, cellRevoked, cellSilent}
	switch s.group.Protocol {
	case input.Consumer:
		usual = append(usual, cellTarget)
	case input.ShareProtocol:
		usual, names[cellOwned] = []cellState{cellOwned, cellRevoked, cellSilent}, "held  › messages"
	case input.StreamsProtocol:
		usual, names[cellOwned] = []cellState{cellOwned, cellStandby, cellWarmup, cellTarget, cellRevoking, cellRevoked, cellSilent}, "active"
	}
	if states == nil {
		states = usual
	}
	var entries []string
	for _, state := range states {
		entries = append(entries, cellGlyphs[state]+" "+names[state])
	}
	return ui.FirstFit(w, ui.Pack(entries, "  ", w)[0])
}
