package model

import (
	"slices"
	"strconv"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views"
)

// This file has the screen's part in stepping through a lesson.

var lessonKeys = []binding{
	{Binding: bind("n"), section: inLesson, name: "n", help: "go on; so does enter", run: plain((*Model).notYet)},
	{section: inLesson, name: "1-4", help: "predict, when asked"},
	{
		Binding: bind("b", "backspace"), run: plain((*Model).pageBack),
		section: inLesson, name: "b", help: "previous caption and its picture",
	},
	{Binding: bind("v"), run: plain((*Model).showAgain), section: inLesson, name: "v", help: "show that again, slowly"},
}

// cueKeys are the keys of a lesson as it stands, which come before the page's.
func (m *Model) cueKeys() (keys []binding) {
	if m.controls.Runner == nil {
		return nil
	}
	var c *input.Cue
	m.read(func(state *group.State) { c = m.cueOf(state) })
	next := func(hint string, run action) []binding {
		return []binding{{Binding: bind("n", "enter"), name: "n", hint: hint, run: run}}
	}
	switch h := m.holding(); {
	case m.travel.showsAgain():
		keys = next("caption", plain((*Model).pageForward))
	case h != nil && h.answered:
		keys = next("", plain(func(*Model) {})) // the lesson has yet to move
	case h != nil && !m.onLatest():
		keys = next("forward", plain((*Model).pageForward))
		if c.Kind == input.CueAsk {
			keys = append(keys, binding{Binding: bind(digits[:4]...), run: plain(func(m *Model) { m.refuse("It is too late to predict that.") })})
		}
	case c == nil || !m.onLatest():
	case c.Kind == input.CueAsk && c.Waits:
		keys = questionKeys(len(c.Choices))
	case c.Waits:
		keys = next("next", plain(func(m *Model) { m.goOn(0) }))
	case c.Kind == input.CueDone && m.controls.Course != nil:
		keys = next("lessons", continueCourse)
	}
	return slices.Concat(keys, m.pageHints(), lessonKeys)
}

func questionKeys(choices int) []binding {
	return []binding{
		{Binding: bind(digits[:4]...), name: "1-" + strconv.Itoa(choices), hint: "predict", run: withKey(func(m *Model, key string) {
			if choice := int(key[0] - '0'); choice <= choices {
				m.goOn(choice)
			}
		})},
		{Binding: bind("n"), name: "n", hint: "skip", run: plain(func(m *Model) { m.goOn(0) })},
		// A run of enter keys must not skip a question unread.
		{Binding: bind("enter"), run: plain(func(m *Model) { m.refuse("Press the number of your prediction, or n to skip it.") })},
	}
}

// pageHints names the keys that look back, where there is something to look back at.
func (m *Model) pageHints() (keys []binding) {
	pages, open := m.controls.Runner.Pages()
	h := m.holding()
	if h == nil && open || h != nil && (h.index > 0 || !m.travel.still()) && h.again == nil {
		keys = append(keys, binding{Binding: bind("b"), name: "b", hint: "back", run: plain((*Model).pageBack)})
	}
	if h != nil && pages[h.index].Since > 0 {
		keys = append(keys, binding{Binding: bind("v"), name: "v", hint: "again", run: plain((*Model).showAgain)})
	}
	return keys
}

// notYet answers the key that goes on, when the lesson is not waiting for it.
func (m *Model) notYet() {
	if !m.onLatest() {
		m.pageForward()
		return
	}
	m.session.Read(func(state *group.State) {
		switch c := state.Cue; {
		case c == nil:
		case c.Kind == input.CueDone:
			m.refuse("That was the end. Play on with the keys, or press q to quit.")
		case c.Attempt != nil && !c.Attempt.Over():
			m.refuse("The challenge goes on until it is won or lost.")
		}
	})
}

// followCue brings up what a scenario asks to be shown. The user can look
// elsewhere until its next view or page, which is about that picture.
func (m *Model) followCue(state *group.State) {
	var now shown
	if c := m.cueOf(state); c != nil {
		now = shown{tab: c.View, group: c.Group, page: c.Page}
	}
	if now.compared = state.Setup.Compare; now == m.shown {
		return
	}
	tabs := views.Tabs(state.Setup)
	at := slices.IndexFunc(tabs, func(tab views.Tab) bool { return tab.String() == now.tab && !now.compared })
	m.turnTo(tabs[max(at, 0)])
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
