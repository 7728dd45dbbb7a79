package model

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"partiscope/model/lesson"
	"partiscope/views"
)

// Course is the list of lessons and then challenges, and the user's place in it.
type Course struct {
	Lessons []*lesson.Scenario
	Cursor  int
	// Results has the latest score or rating of each that was finished, by name.
	Results map[string]string
	// Refusals says, by name, why a lesson cannot run with this broker and these flags.
	Refusals map[string]string
	// Continues is set if the screen ended in order to go on: from the list to
	// the lesson at the cursor, or from a lesson back to the list.
	Continues bool
}

// courseList is the overlay that a lesson is chosen from.
type courseList struct {
	*Course
	// typed is the digit just pressed, which the next may make tens of, or else zero.
	// After a c, the number is a challenge's.
	typed  int
	afterC bool
	// refused is set once the lesson at the cursor could not be started.
	refused bool
}

func (c *courseList) keys() ([]binding, reach) {
	move := func(to func(m *Model, key string) int) action {
		return withKey(func(m *Model, key string) { c.moveTo(to(m, key)) })
	}
	return []binding{
		{Binding: bind(along...), name: "↑ ↓", hint: "choose", rank: 2, run: move(func(m *Model, key string) int { return c.Cursor + m.step(key) })},
		{Binding: bind(across...), run: move(func(m *Model, key string) int { return c.beside(m.step(key)) })},
		{Binding: bind(digits...), name: "1-9", hint: "by number", rank: 3, run: withKey(c.typeDigit)},
		{Binding: bind("c"), run: plain(func(*Model) {
			c.moveTo(c.firstChallenge())
			c.afterC = true
		})},
		{Binding: bind("enter", "n"), name: "enter", hint: "start", run: c.start},
	}, coversPage
}

// firstChallenge is past the end if there is none.
func (c *Course) firstChallenge() int {
	if at := slices.IndexFunc(c.Lessons, func(s *lesson.Scenario) bool { return s.Challenge() != nil }); at >= 0 {
		return at
	}
	return len(c.Lessons)
}

// beside is the entry that two columns would have to the left or the right of the cursor.
func (c *Course) beside(step int) int {
	from, to := 0, c.firstChallenge()
	if c.Cursor >= to {
		from, to = to, len(c.Lessons)
	}
	if at := c.Cursor + step*(to-from+1)/2; from <= at && at < to {
		return at
	}
	return c.Cursor
}

func (c *courseList) typeDigit(_ *Model, key string) {
	digit, lessons := int(key[0]-'0'), c.firstChallenge()
	switch both := 10*c.typed + digit; {
	case c.afterC || lessons == 0:
		c.moveTo(lessons + max(digit, 1) - 1)
	case c.typed > 0 && both <= lessons:
		c.moveTo(both - 1)
	default:
		c.moveTo((digit + 9) % 10) // 0 is the tenth
		c.typed = digit
	}
}

func (c *courseList) show(_ *Model, frame *views.Frame) {
	frame.Course = &views.Course{Cursor: c.Cursor}
	if c.refused {
		frame.Course.Refusal = c.refusal()
	}
	for _, l := range c.Lessons {
		entry := views.Lesson{Name: l.Name, Title: l.Title, About: l.About, Challenge: l.Challenge() != nil, Result: c.Results[l.Name]}
		frame.Course.Lessons = append(frame.Course.Lessons, entry)
	}
}

func (c *courseList) choose(_ *Model, index int) (already bool) {
	already = c.Cursor == index
	c.moveTo(index)
	return already
}

func (c *courseList) moveTo(index int) {
	c.Cursor, c.typed, c.afterC, c.refused = clamp(index, len(c.Lessons)), 0, false, false
}

func (c *courseList) refusal() string { return c.Refusals[c.Lessons[c.Cursor].Name] }

func (c *courseList) start(m *Model, key string) tea.Cmd {
	if c.refused = c.refusal() != ""; c.refused {
		c.typed, c.afterC = 0, false
		return nil
	}
	return continueCourse(m, key)
}

func continueCourse(m *Model, _ string) tea.Cmd {
	m.controls.Course.Continues = true
	return tea.Quit
}
