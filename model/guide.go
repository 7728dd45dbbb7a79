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
		case c == nil || m.travel != nil:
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
	m.closeHelp()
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
	if m.closeHelp(); m.travel != nil {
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

// followCue brings up what a scenario asks to be shown. The user can look
// elsewhere until its next view or page, which is about that picture.
func (m *Model) followCue(state *group.State) {
	var now shown
	if c := state.Cue; c != nil {
		now = shown{tab: c.View, group: c.Group, page: c.Page}
	}
	if now.compared = state.Setup.Compare; now == m.shown {
		return
	}
	tabs := views.Tabs(state.Setup)
	at := slices.IndexFunc(tabs, func(tab views.Tab) bool { return tab.String() == now.tab && !now.compared })
	if m.frame.Tab = tabs[max(at, 0)]; m.frame.Overlay != views.Help {
		m.frame.Overlay = views.NoOverlay
	}
	if at := max(0, slices.IndexFunc(state.Groups, func(g *group.Group) bool { return g.FirstName == now.group })); at != m.selection.group {
		m.selection = selection{group: at}
	}
	m.shown = now
}

// shown is where a scenario stood when the screen last followed it. A comparison
// keeps to the view that has all three groups.
type shown struct {
	tab, group string
	page       int
	compared   bool
}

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
