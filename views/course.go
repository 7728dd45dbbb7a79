package views

import (
	"fmt"

	"partiscope/views/internal/ui"
)

// Course is the list of lessons, to choose one from.
type Course struct {
	Lessons []Lesson
	Cursor  int
}

// Lesson is one entry of a Course.
type Lesson struct{ Name, Title, About string }

// courseScreen tells what each lesson is about if there is room, and otherwise what the
// chosen one is.
func courseScreen(s *screen, w, h int) ui.Block {
	const readable, tallest = 112, 4
	c, t := s.Course, s.Theme
	margin := max(w-readable, 0) / 2
	inner, room := w-2*margin, h-5
	height := min(max(room/len(c.Lessons), 1), tallest)
	about := ui.Text(inner)
	if height == 1 {
		about = ui.Text(inner, append([]ui.Line{nil}, ui.Paragraph(ui.Plain.Of(c.Lessons[c.Cursor].About), inner)...)...).Fit(3)
	}
	visible := min((room-about.Height())/height, len(c.Lessons))
	first := ui.FirstVisible(c.Cursor, visible, len(c.Lessons))
	list := ui.Text(inner, ui.Line{ui.Bold.Of("Choose a lesson")},
		ui.Line{t.dim.Of("Each runs real consumers, and asks you to predict what they will do.")}, nil)
	for i := first; i < first+visible; i++ {
		l := c.Lessons[i]
		title := ui.Line{ui.Plain.Of(fmt.Sprintf("%2d  ", i+1)), ui.Bold.Of(l.Title)}
		lines := []ui.Line{ui.Spread(inner-4, title, ui.Space, ui.Line{ui.Plain.Of(l.Name)}), {t.dim.Of("    " + l.About)}}[:min(height, 2)]
		if i == c.Cursor && height > 1 {
			lines[1][0].Style = ui.Plain
		}
		if height == tallest {
			lines = append([]ui.Line{nil}, lines...)
		}
		entry := ui.Text(inner-4, lines...).Fit(max(height/2*2, 1))
		if i == c.Cursor {
			entry = entry.Band(t.caption, t.button)
		} else {
			entry = entry.Inset(2)
		}
		list = ui.Stack(list, entry.Fit(height).For(ListIndex(i)))
	}
	list = ui.Stack(list, about).Inset(margin)
	return ui.Stack(ui.Stack(ui.Blank(w, (h-1-list.Height())/2), list).Fit(h-1), keyHints(s, w))
}
