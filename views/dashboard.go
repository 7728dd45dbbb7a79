package views

import "slices"

// timelineLimit is the most partitions for which a timeline of a few of them
// says more than an overview of all.
const timelineLimit = 64

// dashboard shares a out between the grid, the timeline and, given room, the
// latest rebalances and events.
func (s *screen) dashboard(a area) {
	if s.noLines(a) {
		return
	}
	partitions := len(s.Lines)
	columns := s.planColumns(a.w)
	frame := gridFrameLines
	if len(columns.folded) > 0 {
		frame++
	}

	// The grid comes first; the timeline, with its axis, gets what is left.
	const leastBelow = 4
	rows := min(partitions, max(a.h-frame, 0))
	if a.h-frame >= 2*leastBelow {
		rows = min(partitions, max(a.h-frame-leastBelow, 1))
		if rows < partitions {
			rows = min(rows, (a.h-frame)*2/3)
		}
	}
	spare := a.h - frame - rows - (partitions + 1)
	rowHeight := 1
	for rowHeight < 3 && spare >= partitions+8 {
		rowHeight, spare = rowHeight+1, spare-partitions
	}
	y := frame + rows*rowHeight
	s.grid(a.rows(0, y), columns, rows, rowHeight)

	if spare >= 2 {
		s.legend(a.rows(y, 1))
		y, spare = y+1, spare-1
	}
	if spare >= 1 || spare < 0 && a.h-y > leastBelow {
		s.rule(a.rows(y, 1), s.lowerTitle())
		y++
	}
	if s.showsOverview() {
		s.overview(a.rows(y, a.h))
		return
	}
	lines := min(partitions+1, a.h-y)
	s.timeline(a.rows(y, lines), columns.labelWidth)
	s.recent(a.rows(y+lines, a.h))
}

func (s *screen) showsOverview() bool {
	return len(s.Lines) > timelineLimit || slices.ContainsFunc(s.Lines, func(line Line) bool { return line.Folded })
}

func (s *screen) lowerTitle() string {
	if s.showsOverview() {
		return "all " + count(len(s.group.Rows), "partition")
	}
	if s.Zoom > 0 {
		return "who consumed what, and when; a cell is " + seconds(s.step())
	}
	return "who consumed what, and when"
}

// recent fills spare lines with history.
func (s *screen) recent(a area) {
	switch {
	case a.h < 4:
	case a.w >= 150:
		left, right := a.sub(0, 0, a.w*3/5, a.h), a.sub(a.w*3/5+3, 0, a.w, a.h)
		s.rule(left, "rebalances")
		s.rebalances(left.rows(1, a.h), false)
		s.rule(right, "events")
		s.events(right.rows(1, a.h), 0)
	default:
		s.rule(a, "rebalances")
		s.rebalances(a.rows(1, a.h), false)
	}
}
