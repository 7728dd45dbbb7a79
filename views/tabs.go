package views

import (
	"partiscope/kafka/text"
	"partiscope/views/internal/ui"
)

// tabsFit reports whether the tabs leave room for the headcount, whichever is the current one.
func tabsFit(s *screen, w int) bool {
	const aroundCurrent, findingsCount = 3, 2
	needed := aroundCurrent + findingsCount + len(headcount(s.group))
	for _, tab := range Tabs(s.state.Setup) {
		needed += len(tab.String()) + 1
	}
	return needed <= w
}

func tabsLine(s *screen, w int) ui.Line {
	t, tabs := s.Theme, Tabs(s.state.Setup)
	count := ui.Line{ui.Plain.Of(text.If(tabsFit(s, w), " "+headcount(s.group)))}
	room, fill := w-count.Width(), t.faint.Of("─")
	if s.boxed() {
		fill = ui.Space
	}
	draw := func(shown []Tab, gap string) (line ui.Line) {
		for i, tab := range shown {
			label := t.dim.Of(" " + tab.String())
			if n := len(s.group.Findings); tab == Findings && n > 0 {
				label = severityStyle(t, s.group.Findings[0].Severity).Of(" " + text.Count(n, "finding"))
			}
			if tab == s.Tab {
				label.Style = t.key().Reversed()
			}
			if last := i+1 == len(shown); last || tab == s.Tab || shown[i+1] == s.Tab {
				label.Text += " "
			} else {
				label.Text += gap
			}
			line = append(line, label.For(tab))
		}
		return line
	}
	line := draw(tabs, " ")
	// Tabs are dropped from the end, or from the start if the current one is last.
	for line.Width() > room && len(tabs) > 0 {
		line = draw(tabs, "")
		if tabs[len(tabs)-1] == s.Tab {
			tabs = tabs[1:]
		} else {
			tabs = tabs[:len(tabs)-1]
		}
	}
	return ui.Spread(w, line, fill, count)
}
