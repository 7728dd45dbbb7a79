package model

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/model/lesson"
	"partiscope/views"
)

// This file has the screen's part in lessons: the list, and stepping through one.

// Course is the list of lessons, and the user's place in it.
type Course struct {
	Lessons []*lesson.Scenario
	Cursor  int
	// Continues is set if the screen ended in order to go on: from the list to
	// the lesson at the cursor, or from a lesson back to the list.
	Continues bool
}

func (c *Course) view() *views.Course {
	view := &views.Course{Cursor: c.Cursor}
	for _, l := range c.Lessons {
		view.Lessons = append(view.Lessons, views.Lesson{Name: l.Name, Title: l.Title, About: l.About})
	}
	return view
}

func moveInCourse(m *Model, key string) tea.Cmd {
	course := m.controls.Course
	course.Cursor = clamp(course.Cursor+m.step(key), len(course.Lessons))
	return nil
}

func pickLesson(m *Model, key string) tea.Cmd {
	course := m.controls.Course
	course.Cursor = clamp((int(key[0]-'0')+9)%10, len(course.Lessons)) // 0 is the tenth
	return nil
}

func continueCourse(m *Model, _ string) tea.Cmd {
	m.controls.Course.Continues = true
	return tea.Quit
}

// lessonPlace is where the lesson on the screen stands, as far as keys go.
func (m *Model) lessonPlace() (where place) {
	if m.controls.Runner == nil {
		return 0
	}
	m.session.Read(func(state *group.State) {
		switch c := state.Cue; {
		case c == nil || m.travel != nil || m.frame.Overlay == views.Help:
		case c.Kind == group.CueAsk && c.Waits:
			where = asked
		case c.Waits:
			where = awaited
		case c.Kind == group.CueDone && m.controls.Course != nil:
			where = finished
		}
	})
	return where | guided
}

func goOn(m *Model, _ string) tea.Cmd {
	m.frame.Overlay = views.NoOverlay
	m.controls.Runner.Answer(0)
	return nil
}

func predict(m *Model, key string) tea.Cmd {
	choice := int(key[0] - '0')
	m.session.Read(func(state *group.State) {
		if choice <= len(state.Cue.Choices) {
			m.controls.Runner.Answer(choice)
		}
	})
	return nil
}

// notYet answers the key that goes on, when the lesson is not waiting for it.
func notYet(m *Model, _ string) tea.Cmd {
	if m.travel != nil || m.frame.Overlay == views.Help {
		m.closeHelp()
		m.goLive()
		return nil
	}
	m.session.Read(func(state *group.State) {
		if state.Cue != nil && state.Cue.Kind == group.CueDone {
			m.refuse("That was the end. Play on with the keys, or press q to quit.")
		}
	})
	return nil
}

// followCue brings up what a scenario asks to be shown, once for each change, so
// that the user can look elsewhere in between.
func (m *Model) followCue(state *group.State) {
	var now shown
	if c := state.Cue; c != nil {
		now = shown{c.View, c.Group}
	}
	if state.Setup.Compare { // which stays on the view that has all three groups
		now = shown{tab: views.Compare.String()}
	}
	if now == m.shown {
		return
	}
	tabs := views.Tabs(state.Setup)
	if at := slices.IndexFunc(tabs, func(tab views.Tab) bool { return tab.String() == now.tab }); at >= 0 {
		m.frame.Tab, m.frame.Overlay = tabs[at], views.NoOverlay
	}
	if at := slices.IndexFunc(state.Groups, func(g *group.Group) bool { return g.FirstName == now.group }); at >= 0 {
		m.selection = selection{group: at}
	}
	m.shown = now
}

// shown is what a scenario asked for at its last view step.
type shown struct{ tab, group string }

// choiceKeys names the keys of the open question's choices.
func (m *Model) choiceKeys() (name string) {
	m.session.Read(func(state *group.State) { name = "1-" + strconv.Itoa(len(state.Cue.Choices)) })
	return name
}

// askAgain keeps a run of enter keys from skipping a question unread.
func askAgain(m *Model, _ string) tea.Cmd {
	m.refuse("Press the number of your prediction, or n to skip it.")
	return nil
}
