package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
	"partiscope/views/internal/ui"
)

// This file has what the timeline and the lag chart share: the time that they show,
// and the axis under them.

// Zooms is how many fixed scales the charts have.
const Zooms = 4

// ZoomSpan is the time that the charts show at a zoom: four times that of the one before.
func ZoomSpan(zoom int) time.Duration { return 30 * time.Second << (2 * zoom) }

func (s *screen) zoomed() bool { return s.Zoomed || s.Zoom > 0 }

// chartSpan is the time that the charts show. It grows in steps, so that the picture
// keeps still between them.
func chartSpan(s *screen) time.Duration {
	if s.zoomed() {
		return ZoomSpan(s.Zoom)
	}
	span, wanted := 3*time.Second, min(eventfulSpan(s), group.KeptTimeline)
	for span < wanted {
		span += span / 5
	}
	return min(span, max(readableSpan(s), 3*time.Second))
}

// eventfulSpan reaches back over what has happened, but not over a long quiet before it.
func eventfulSpan(s *screen) time.Duration {
	g := s.group
	ages := []time.Duration{s.drawnAge(g.FirstSeen)}
	for _, r := range g.Rebalances {
		ages = append(ages, s.drawnAge(r.Start))
	}
	for _, mark := range g.Marks {
		ages = append(ages, s.drawnAge(mark.At))
	}
	for _, f := range g.Findings {
		ages = append(ages, s.drawnAge(f.Onset.Duration()))
	}
	slices.Sort(ages)
	// A watched crash shows only in the minute before its rebalance.
	least := 40 * time.Second
	if s.watching() {
		least = 2 * time.Minute
	}
	span := ages[0]
	for _, age := range ages[1:] {
		if age > max(3*span, least) {
			return min(max(span+span/4, least), s.drawnAge(g.FirstSeen))
		}
		span = age
	}
	return span
}

// readableSpan is the most time in which the latest rebalances stay apart. Two that
// would have scrolled out of it no longer count.
func readableSpan(s *screen) time.Duration {
	const latest, cellsApart, closest = 8, 4, 500 * time.Millisecond
	limit, recent := group.KeptTimeline, tail(s.group.Rebalances, latest)
	for i := 1; i < len(recent); i++ {
		apart := max(s.drawnAge(recent[i-1].Start)-s.drawnAge(recent[i].Start), closest)
		if span := apart * time.Duration(s.Width-10) / cellsApart; s.drawnAge(recent[i-1].Start) < span {
			limit = min(limit, span)
		}
	}
	return limit
}

// scale maps time to cells. Cells begin at multiples of step, so that the picture
// slides without shimmering.
type scale struct {
	start, step time.Duration
	cuts        cuts
}

func newScale(s *screen, cells int) scale {
	step, talks := s.span/time.Duration(max(cells-2, 1)), cuts(s.state.Lesson.CaptionPauses)
	return scale{talks.actual(max(talks.drawn(s.group.FirstSeen), talks.drawn(s.Now)-s.span).Truncate(step)), step, talks}
}

func (sc scale) cell(at time.Duration) int {
	if at < sc.start {
		return -1
	}
	return int((sc.cuts.drawn(at) - sc.cuts.drawn(sc.start)) / sc.step)
}

// time is when a cell begins.
func (sc scale) time(cell int) time.Duration {
	return sc.cuts.actual(sc.cuts.drawn(sc.start) + time.Duration(cell)*sc.step)
}

// spanNote says how much time a chart shows.
func spanNote(s *screen) string {
	if s.zoomed() {
		return "zoomed to " + text.Roughly(s.span)
	}
	if talks := s.state.Lesson.CaptionPauses; len(talks) > 0 && s.drawnAge(talks[len(talks)-1].To) < s.span {
		return "talk is cut out at " + cutSign
	}
	return text.If(s.drawnAge(s.group.FirstSeen) > s.span, "the last "+text.Roughly(s.span))
}

// axisLines are the times, and what happened at them.
const axisLines = 2

// drawAxis draws the times on the first line of a, and what happened on the last. If
// those are one line, the times give way.
func drawAxis(s *screen, a ui.Area, sc scale) {
	a.Rows(0, 1).Fill(s.Theme.faint.Of("─"))
	taken := drawMarks(s, a.Rows(a.H-1, 1), sc)
	began, labelWidth := s.state.Setup.Began, 8
	if !began.IsZero() {
		labelWidth = 14
	}
	every := time.Hour
	for _, seconds := range []int{1800, 900, 600, 300, 120, 60, 30, 15, 10, 5, 2, 1} {
		if tick := time.Duration(seconds) * time.Second; tick >= sc.step*time.Duration(labelWidth) {
			every = tick
		}
	}
	if a.H > 1 {
		clear(taken)
	}
	put := func(x int, spans ...ui.Span) {
		if end := min(x+ui.Line(spans).Width(), a.W); !slices.Contains(taken[max(x-1, 0):min(end+1, a.W)], true) {
			a.Put(x, 0, spans...)
			for ; x < end; x++ {
				taken[x] = true
			}
		}
	}
	for _, c := range sc.cuts {
		if x := sc.cell(c.From) - len(cutSign); x >= 0 && x < a.W {
			put(x, s.Theme.dim.Of(cutSign))
		}
	}
	for at := began.Add(sc.start + every - 1).Truncate(every).Sub(began); ; at += every {
		x, text := sc.cell(at), fmt.Sprintf("%.0fs", at.Seconds())
		if !began.IsZero() {
			text = s.clock(at)
		}
		if x+len(text) >= a.W {
			return
		}
		if cut := slices.IndexFunc(sc.cuts, func(c group.Stretch) bool { return c.From < at && at < c.To }); cut >= 0 {
			at += (sc.cuts[cut].To - at).Truncate(every)
		} else {
			put(x, s.Theme.faint.Of("┴"), s.Theme.dim.Of(text))
		}
	}
}

// mark is a moment on the axis, with wordings from the longest to the shortest.
type mark struct {
	at    time.Duration
	texts []string
}

// causeSigns stand for the causes that are about a member. Any other goes by the number
// of its rebalance.
var causeSigns = map[group.CauseKind]string{
	group.CauseJoined: "+", group.CauseLeft: "-", group.CauseTimedOut: "-", group.CauseEvicted: "-", group.CauseVanished: "-",
	group.CauseCutOff: "-", group.CauseClosed: "-", group.CauseExpired: "-", group.CauseCrashed: "×", group.CauseHung: "×",
}

// marksSince lists what happened, the newest first.
func marksSince(s *screen, start time.Duration) (marks []mark) {
	const nameWidth = 6
	for _, m := range s.group.Marks {
		if m.At >= start {
			marks = append(marks, mark{m.At, []string{m.Member + " " + string(m.What), s.shortLabel(m.Member, nameWidth)}})
		}
	}
	for _, r := range s.group.Rebalances {
		if r.Start < start {
			continue
		}
		var signs []string
		for _, cause := range r.Causes[:onlyIf(len(r.Causes) <= 2, len(r.Causes))] {
			signs = append(signs, text.If(causeSigns[cause.Kind] != "", causeSigns[cause.Kind]+s.shortLabel(cause.Name, nameWidth)))
		}
		texts := []string{trigger(s, r, 2*nameWidth), " " + trigger(s, r, nameWidth)}
		if len(signs) > 0 && !slices.Contains(signs, "") {
			texts = append(texts, strings.Join(signs, " "))
		}
		marks = append(marks, mark{r.Start, append(texts, "#"+text.Number(r.Number))})
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(b.at, a.at) })
	return marks
}

// drawMarks returns the cells that it took. Where marks collide, the newer wins.
func drawMarks(s *screen, a ui.Area, sc scale) (taken []bool) {
	taken = make([]bool, a.W)
	free := a.W + 1
	marks := marksSince(s, sc.start)
	for i, m := range marks {
		x, before := sc.cell(m.at), -1
		if x >= min(free, a.W) {
			continue
		}
		if i+1 < len(marks) {
			before = sc.cell(marks[i+1].at) + 8
		}
		text := "▲" + ui.FirstFit(free-x-2, append([]string{" " + m.texts[0]}, m.texts[1:]...)...)
		if whole := m.texts[0] + " ▲"; i == 0 && x+ui.Width(whole) > a.W && x-ui.Width(whole) >= before {
			x, text = x+1-ui.Width(whole), whole // the newest is told in full, if need be to its left
		}
		end := a.Put(x, 0, ui.Plain.Of(text))
		for free = x; x < min(end, a.W); x++ {
			taken[x] = true
		}
	}
	return taken
}
