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

// axisLines are the times, and what happened at them.
const axisLines = 2

// drawAxis draws the times on the first line of a, and what happened on the last. If
// those are one line, the times give way.
func drawAxis(s *screen, a ui.Area, sc timeScale) {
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

// axisMark is a moment on the axis, with wordings from the longest to the shortest.
type axisMark struct {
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
func marksSince(s *screen, start time.Duration) (marks []axisMark) {
	const nameWidth = 6
	for _, m := range s.group.Marks {
		if m.At >= start {
			marks = append(marks, axisMark{m.At, []string{m.Member + " " + string(m.What), s.shortLabel(m.Member, nameWidth)}})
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
		texts := []string{shortTrigger(s, r, 2*nameWidth), " " + shortTrigger(s, r, nameWidth)}
		if len(signs) > 0 && !slices.Contains(signs, "") {
			texts = append(texts, strings.Join(signs, " "))
		}
		marks = append(marks, axisMark{r.Start, append(texts, "#"+text.Number(r.Number))})
	}
	slices.SortStableFunc(marks, func(a, b axisMark) int { return cmp.Compare(b.at, a.at) })
	return marks
}

// drawMarks returns the cells that it took. Where marks collide, the newer wins.
func drawMarks(s *screen, a ui.Area, sc timeScale) (taken []bool) {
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
