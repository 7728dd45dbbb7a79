package views

import (
	"cmp"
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

// Zooms is how many scales the timeline has, each four times the one before.
const Zooms = 4

// step is the time that one cell of the timeline stands for.
func (s *screen) step() time.Duration {
	if s.Width >= 120 {
		return 250 * time.Millisecond << (2 * s.Zoom)
	}
	return 400 * time.Millisecond << (2 * s.Zoom)
}

// newScale fits cells to the time from began to now.
func newScale(began, now, step time.Duration, cells int) scale {
	// Until the run is as long as the line, it grows from the left.
	return scale{max(began, now-time.Duration(cells-1)*step).Truncate(step), step, cells}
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
	if a.h < 2 {
		return
	}
	visible := min(a.h-1, len(s.Lines))
	axis, sc := s.strips(a, labelWidth, visible)
	if hidden := len(s.Lines) - visible; hidden > 0 {
		a.sub(0, visible, axis.x-a.x-1, 1).right(0, span{"+" + number(hidden), s.Theme.dim})
	}
	s.axis(axis, sc)
}

// strips draws that many lines of the timeline, and returns the place for an axis.
func (s *screen) strips(a area, labelWidth, visible int) (area, scale) {
	if !s.namesTopics() {
		labelWidth = 4
	}
	lines := a.sub(labelWidth+1, 0, a.w, a.h)
	sc := newScale(s.group.FirstSeen, s.Now, s.step(), lines.w)
	visible = min(visible, len(s.Lines))
	first := window(s.followed(), visible, len(s.Lines))
	for y, line := range s.Lines[first : first+visible] {
		s.lineLabel(a.sub(0, y, labelWidth, 1), line, false)
		s.strip(lines.rows(y, 1), sc, line.Rows[0])
	}
	s.blindSpots(lines.rows(0, visible), sc)
	return lines.rows(visible, 1), sc
}

// followed is the line that the timeline keeps in view when not all fit: the
// selected one, or else the one that changed last.
func (s *screen) followed() int {
	followed := s.Row
	for i, line := range s.Lines {
		if !s.RowFocus && line.Rows[0].Since > s.Lines[followed].Rows[0].Since {
			followed = i
		}
	}
	return followed
}

// blindSpots covers the times at which the broker did not answer.
func (s *screen) blindSpots(a area, sc scale) {
	blind := s.group.Blind
	if g := s.group; g.State != "" && group.Overdue(g.PolledAt, s.Now, s.state.Setup.Interval) {
		blind = append(slices.Clip(blind), group.Stretch{From: g.PolledAt, To: s.Now + sc.step})
	}
	for _, stretch := range blind {
		from := sc.cell(stretch.From) + 1
		spot := a.sub(from, 0, sc.cell(stretch.To)-from, a.h)
		for y := range spot.h {
			spot.fill(y, cellGlyphs[cellUnknown], s.Theme.faint)
		}
	}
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
		if label := shortLabel(span.Owner.Label, min(max(line.w/2, 4), 10)); width(label) <= line.w {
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

// label is a moment on the axis, with wordings from the longest to the shortest.
type label struct {
	at    time.Duration
	texts []string
}

// labels lists what happened since start, the newest first.
func (s *screen) labels(start time.Duration) []label {
	var labels []label
	for _, mark := range s.group.Marks {
		if mark.At >= start {
			labels = append(labels, label{mark.At, []string{mark.Member + " " + string(mark.What), shortLabel(mark.Member, 6)}})
		}
	}
	signs := map[group.CauseKind]string{
		group.CauseJoined: "+", group.CauseLeft: "-", group.CauseTimedOut: "-", group.CauseEvicted: "-", group.CauseVanished: "-",
	}
	for _, r := range s.group.Rebalances {
		if r.Start < start {
			continue
		}
		texts := []string{r.Trigger()}
		if len(r.Causes) == 1 && signs[r.Causes[0].Kind] != "" {
			texts = append(texts, signs[r.Causes[0].Kind]+shortLabel(r.Causes[0].Name, 6))
		}
		labels = append(labels, label{r.Start, append(texts, "#"+number(r.Number))})
	}
	slices.SortStableFunc(labels, func(a, b label) int { return cmp.Compare(b.at, a.at) })
	return labels
}

// axis says what happened when. Where labels collide, the newer wins.
func (s *screen) axis(a area, sc scale) {
	free := a.w + 1
	for _, l := range s.labels(sc.start) {
		switch x, whole := sc.cell(l.at), l.texts[0]; {
		case x >= free:
		case free > a.w && x+2+width(whole) > a.w && x > width(whole):
			free = x - width(whole) - 1
			a.put(free, 0, whole+" ▲", s.Theme.dim)
		case x+2+width(whole) < free:
			a.put(x, 0, "▲ "+whole, s.Theme.dim)
			free = x
		default:
			a.put(x, 0, "▲"+fit(free-x-2, l.texts[1:]...), s.Theme.dim)
			free = x
		}
	}
	if ago := "-" + roughly(sc.step*time.Duration(sc.cells)); sc.start > s.group.FirstSeen && width(ago) < free {
		a.put(0, 0, ago, s.Theme.dim)
	}
}
