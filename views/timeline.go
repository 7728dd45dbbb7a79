package views

import (
	"slices"
	"time"

	"partiscope/kafka/group"
)

// scale maps time to the cells of the timeline. Cells begin at multiples of
// step, so that the picture slides without shimmering.
type scale struct {
	start, step time.Duration
	cells       int
}

func newScale(now time.Duration, cells int) scale {
	step := 400 * time.Millisecond
	if cells >= 110 {
		step = 250 * time.Millisecond
	}
	// Until the run is as long as the line, it grows from the left.
	return scale{max(0, (now/step-time.Duration(cells-1))*step), step, cells}
}

func (sc scale) cell(at time.Duration) int {
	if at < sc.start {
		return -1
	}
	return int((at - sc.start) / sc.step)
}

// timeline draws ownership over time for the partitions around the selected
// one, above an axis.
func (s *screen) timeline(a area, labelWidth int) {
	rows := s.group.Rows
	if a.h < 2 {
		return
	}
	if len(s.group.Topics) == 1 {
		labelWidth = 4
	}
	lines := a.sub(labelWidth+1, 0, a.w, a.h)
	sc := newScale(s.Now, lines.w)
	visible := min(a.h-1, len(rows))
	first := window(s.Row, visible, len(rows))
	for y, row := range rows[first : first+visible] {
		s.partitionLabel(a.sub(0, y, labelWidth, 1), row, false)
		s.strip(lines.rows(y, 1), sc, row)
	}
	if hidden := len(rows) - visible; hidden > 0 {
		a.sub(0, visible, labelWidth, 1).right(0, span{"+" + number(hidden), s.Theme.dim})
	}
	s.axis(lines.rows(visible, 1), sc)
}

// strip draws one partition's past. A pause, however short, takes a whole cell,
// so pauses are drawn last.
func (s *screen) strip(a area, sc scale, row *group.Row) {
	extent := func(i int) area {
		from, to := max(0, sc.cell(row.Spans[i].From)), sc.cell(s.Now)+1
		if i+1 < len(row.Spans) {
			next := sc.cell(row.Spans[i+1].From)
			if to = max(next, from+1); next < 0 {
				to = 0
			}
		}
		return a.sub(from, 0, to-from, 1)
	}
	for i, span := range row.Spans {
		if !span.Consumed() {
			continue
		}
		line := extent(i)
		if i > 0 && !row.Spans[i-1].Consumed() && sc.cell(row.Spans[i-1].From) == line.x-a.x {
			line = line.sub(1, 0, line.w, 1) // that cell goes to the pause
		}
		line.fill(0, "━", s.memberStyle(span.Owner))
		if label := span.Owner.Label; width(label) <= line.w {
			line.put(0, 0, label, s.memberStyle(span.Owner).bolder())
		}
	}
	for i, span := range row.Spans {
		switch {
		case span.Owner == nil:
			extent(i).fill(0, " ", style{})
		case span.Stalled:
			extent(i).fill(0, "·", s.Theme.dim)
		}
	}
}

// axis labels what happened when. Where labels collide, the newer wins.
func (s *screen) axis(a area, sc scale) {
	var marks []group.Mark
	for _, mark := range s.group.Marks {
		if mark.At >= sc.start {
			marks = append(marks, mark)
		}
	}
	for _, r := range s.group.Rebalances {
		if r.Start >= sc.start {
			marks = append(marks, group.Mark{At: r.Start, Text: r.Trigger()})
		}
	}
	slices.SortStableFunc(marks, func(a, b group.Mark) int { return int(b.At - a.At) })
	free := a.w + 1
	for _, mark := range marks {
		x := sc.cell(mark.At)
		after := mark.Text
		switch {
		case x >= free:
		case x+2+width(after) < free:
			a.spans(x, 0, span{"▲ " + after, s.Theme.dim})
			free = x
		case free > a.w && x > width(after):
			free = x - width(after) - 1
			a.spans(free, 0, span{after + " ▲", s.Theme.dim})
		default:
			a.spans(x, 0, span{"▲", s.Theme.dim})
			if free-x > 4 {
				a.sub(x+2, 0, free-x-3, 1).spans(0, 0, span{after, s.Theme.dim})
			}
			free = x
		}
	}
	if ago := "-" + number(int((s.Now-sc.start+time.Second/2)/time.Second)) + " s"; sc.start > 0 && width(ago) < free {
		a.put(0, 0, ago, s.Theme.dim)
	}
}
