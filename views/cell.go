package views

import (
	"strings"
	"time"

	"partiscope/kafka/group"
)

// freshFor is how long a partition counts as just assigned.
const freshFor = 1200 * time.Millisecond

// cellState is how one member stands to one partition. Later states matter more,
// which decides what a cell of the overview shows for several partitions.
type cellState int

const (
	cellNone cellState = iota
	cellOwned
	cellAssigned
	cellTarget
	cellFrozen
	cellSilent
	cellUnknown
	cellRevoked
	cellRevoking
)

var cellGlyphs = [...]string{
	cellNone: "·", cellOwned: "▇", cellAssigned: "+", cellTarget: "▷",
	cellFrozen: "*", cellSilent: "░", cellUnknown: "?", cellRevoked: "╳", cellRevoking: "▒",
}

func (s *screen) cellState(row *group.Row, m *group.Member) cellState {
	switch {
	case m == nil:
		return cellNone
	case row.Owner != m && row.Previous == m && (row.Owner == nil && s.group.Open() != nil || s.Now < row.FlashUntil):
		return cellRevoked
	case row.Owner != m && row.Target == m:
		return cellTarget
	case row.Owner != m:
		return cellNone
	case !s.group.OwnersKnown():
		return cellUnknown
	case row.Holding == group.Releasing:
		return cellRevoking
	case row.Holding == group.Silent:
		return cellSilent
	case m.Frozen:
		return cellFrozen
	case s.Now-row.Since < freshFor && !row.Adopted:
		return cellAssigned
	}
	return cellOwned
}

func (s *screen) cellStyle(state cellState, m *group.Member) style {
	switch state {
	case cellNone:
		return s.Theme.faint
	case cellRevoked, cellRevoking:
		return s.Theme.warn
	case cellAssigned:
		return s.memberStyle(m).bolder().reversed()
	}
	return s.memberStyle(m)
}

// cell draws one cell of the grid, as tall as a.
func (s *screen) cell(a area, row *group.Row, m *group.Member) {
	state := s.cellState(row, m)
	st, middle := s.cellStyle(state, m), (a.h-1)/2
	w := max(2, min(a.w-3, a.w*2/3))
	block := a.sub((a.w-w)/2, 0, w, a.h)
	switch {
	case state == cellNone:
		block.centre(middle, cellGlyphs[state], st)
		return
	case state == cellAssigned:
		word := "new"
		if m.SameAs(row.Previous) {
			word = "back"
		}
		block.fill(middle, " ", st)
		block.centre(middle, fit(w, word, strings.Repeat(cellGlyphs[state], w)), st)
	case state == cellOwned && a.h > 1:
		block.fill(middle, "█", st)
	default:
		for y := range min(a.h, 2) { // as tall as a solid block
			block.fill(middle+y, cellGlyphs[state], st)
		}
	}
	if (state == cellOwned || state == cellAssigned) && !a.ascii {
		block.fill(middle-1, "▄", s.memberStyle(m))
		block.fill(middle+1, "▀", s.memberStyle(m))
	}
}

func (s *screen) flashing(row *group.Row) bool { return !s.NoFlash && row.Flashing(s.Now) }

// legend names the glyphs, leaving out what does not fit.
func (s *screen) legend(a area) {
	type entry struct {
		state cellState
		name  string
	}
	entries := []entry{{cellOwned, "owned"}, {cellRevoking, "revoking"}, {cellRevoked, "revoked"}, {cellSilent, "owner silent"}, {cellFrozen, "frozen"}}
	if s.state.Setup.Watching() {
		entries[len(entries)-1] = entry{cellUnknown, "not known"}
	}
	if s.group.Protocol == group.Consumer || s.Overlay == Help {
		entries = append(entries, entry{cellTarget, "target"})
	}
	x := 0
	for _, e := range entries {
		st := s.Theme.dim
		if e.state == cellRevoking || e.state == cellRevoked {
			st = s.Theme.warn
		}
		if x+3+width(e.name) <= a.w {
			x = a.spans(x, 0, span{strings.Repeat(cellGlyphs[e.state], 2), st}, span{" " + e.name, s.Theme.dim}) + 2
		}
	}
}
