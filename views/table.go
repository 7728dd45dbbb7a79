package views

import "slices"

// column describes one column of a table.
type column struct {
	title string
	// width is the least it needs, and zero leaves it out. A column that grows
	// shares what is left.
	width int
	grow  bool
	right bool
	// optional columns are dropped, highest first, when the table is too wide.
	optional int
}

// table draws a line of titles and then n rows, marking the row at cursor.
func (s *screen) table(a area, columns []column, n, cursor int, row func(i int) []span) {
	const gap = 2
	columns = slices.Clone(columns)
	spare, growing := a.w+gap, 0
	for i, c := range columns {
		if c.width == 0 {
			columns[i] = column{}
		} else {
			spare -= c.width + gap
		}
	}
	for spare < 0 {
		at := slices.Index(columns, slices.MaxFunc(columns, func(a, b column) int { return a.optional - b.optional }))
		if columns[at].optional == 0 {
			break
		}
		spare += columns[at].width + gap
		columns[at] = column{}
	}
	for _, c := range columns {
		if c.grow {
			growing++
		}
	}
	draw := func(y int, cells []span) {
		x := 0
		for i, c := range columns {
			if c.grow {
				c.width += max(spare/growing, -c.width/2)
			}
			switch cell := a.sub(x, y, c.width, 1); {
			case c.width == 0:
				continue
			case c.right:
				cell.right(0, cells[i])
			default:
				cell.spans(0, 0, cells[i])
			}
			x += c.width + gap
		}
	}
	titles := make([]span, len(columns))
	for i, c := range columns {
		titles[i] = span{c.title, s.Theme.dim}
	}
	draw(0, titles)
	for i := range min(n, a.h-1) {
		draw(1+i, row(i))
	}
	if cursor >= 0 && cursor < n {
		a.rows(1+cursor, 1).tint(s.Theme.cursor)
	}
}

// page returns the visible part of items around the cursor, and the cursor's
// place in it. If some are hidden it says so on the last line of a.
func page[T any](s *screen, a area, items []T, cursor, headLines int) (visible []T, at int) {
	lines := max(a.h-headLines, 0)
	if len(items) <= lines {
		return items, cursor
	}
	lines = max(lines-1, 0)
	first := window(cursor, lines, len(items))
	s.more(a, a.h-1, first, len(items)-first-lines)
	return items[first : first+lines], cursor - first
}

// ifPlaying is the width of a column that only in-process members can fill.
func (s *screen) ifPlaying(width int) int {
	if s.state.Setup.Watching() {
		return 0
	}
	return width
}
