package views

import (
	"slices"
	"strconv"

	"partiscope/kafka/group"
)

// Course is the list of lessons, to choose one from.
type Course struct {
	Lessons []Lesson
	Cursor  int
}

// Lesson is one entry of a Course.
type Lesson struct{ Name, Title, About string }

func (s *screen) course(a area) {
	c, t := s.Course, s.Theme
	a.spans(0, 0, span{"Choose a lesson", t.strong})
	a.spans(0, 1, span{"Each runs real consumers, and asks you to predict what they will do.", t.dim})
	s.rule(a.rows(2, 1), "")
	s.keyHints(a.rows(a.h-1, 1))
	s.rule(a.rows(a.h-4, 1), "")
	for y, line := range wrap(c.Lessons[c.Cursor].About, a.w) {
		a.rows(a.h-3, 2).spans(0, y, span{line, t.text})
	}
	body := a.rows(3, a.h-7)
	lessons, cursor := page(s, body, c.Lessons, c.Cursor, 1)
	s.table(body, []column{
		{title: "#", width: 2, right: true}, {title: "lesson", width: 24, grow: true}, {title: "name", width: 14, optional: 1},
	}, len(lessons), cursor, func(i int) []span {
		return []span{{strconv.Itoa(c.Cursor - cursor + i + 1), t.dim}, {lessons[i].Title, t.text}, {lessons[i].Name, t.dim}}
	})
}

// captionLines lays out what the scenario has to say.
func (s *screen) captionLines(w int) (lines [][]span) {
	c, t := s.state.Cue, s.Theme
	add := func(text string, st style) {
		for _, line := range wrap(text, w) {
			lines = append(lines, []span{{line, st}})
		}
	}
	switch {
	case c.Answer == "":
	case c.Guess == c.Answer:
		add("✓ Right: "+c.Answer, t.calm.bolder())
	case c.Guess == "":
		add("The answer: "+c.Answer, t.calm.bolder())
	default:
		add("× Not so. The answer: "+c.Answer, t.warn)
	}
	add(c.Caption, t.strong)
	switch {
	case len(c.Choices) == 0:
	case c.Kind == group.CueAsk:
		lines = append(lines, s.choiceLines(w)...)
	case c.Chosen > 0 && c.Chosen <= len(c.Choices):
		add("Your prediction: "+c.Choices[c.Chosen-1], t.calm)
	}
	if c.Waits && c.Wanted != "" {
		add("Waiting for "+c.Wanted+". Press n to go on without.", t.warn)
	}
	return lines
}

// choiceLines puts the choices side by side if they fit, or else one on a line.
func (s *screen) choiceLines(w int) (lines [][]span) {
	for i, choice := range s.state.Cue.Choices {
		lines = append(lines, []span{{" " + strconv.Itoa(i+1) + " ", s.Theme.calm.bolder().reversed()}, {" " + choice + "  ", s.Theme.text}})
	}
	if joined := slices.Concat(lines...); spansWidth(joined)-2 <= w {
		return [][]span{joined}
	}
	return lines
}

// captionHeight is the lines that the scenario's panel takes, with its rule. It
// is the same for all but long captions, so that the picture above keeps still.
func (s *screen) captionHeight(a area) int {
	least := 5
	if s.Tab == Compare || a.h < 20 {
		least = 3
	}
	return min(max(least, 1+len(s.captionLines(a.w))), a.h-6)
}

// caption draws the scenario's panel. Lines that it does not need go to the story,
// unless that has a panel of its own.
func (s *screen) caption(a area, withStory bool) {
	c, t := s.state.Cue, s.Theme
	progress := ""
	switch {
	case c.Kind == group.CueDone:
		progress = " the end"
	case c.Page > 0:
		progress = " " + number(c.Page) + " of " + number(c.Pages)
	}
	corner := []span{{progress, t.dim}}
	if c.Waits && c.Kind != group.CueAsk && s.Travel == nil {
		corner = append(corner, span{" ", t.dim}, span{" n next ", t.calm.bolder().reversed()})
	}
	s.rule(a, clip(c.Title, a.w-spansWidth(corner)-3))
	a.right(0, corner...)
	a = a.rows(1, a.h)
	lines := s.captionLines(a.w)
	if aside, urgent := s.aside(); withStory && urgent && (s.Tab != Messages || aside.style == t.warn || s.Reply.Text != "") { // that view has the typed messages

		asides := wrap(aside.text, a.w)
		lines = lines[:max(0, min(len(lines), a.h-min(len(asides), 2)))]
		for _, line := range asides {
			lines = append(lines, []span{{line, aside.style}})
		}
	} else if withStory && (!c.Waits || s.group.Open() != nil) && len(s.group.Members) > 0 && len(lines) < a.h {
		headline, _ := s.tell()
		a.spans(0, a.h-1, span{headline.text, t.dim})
	}
	for y, line := range lines {
		if y == a.h-1 && len(lines) > a.h {
			line = append(line, span{" …", t.dim})
		}
		a.spans(0, y, line...)
	}
}
