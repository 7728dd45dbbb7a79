// Package model is the interactive screen: it turns keys into actions and
// choices, and asks views to draw the session's State.
package model

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/model/session"
	"partiscope/model/watch"
	"partiscope/views"
)

const (
	// tick redraws the counters; news is drawn at once, but at most every
	// shortestFrame.
	tick          = 100 * time.Millisecond
	shortestFrame = 10 * time.Millisecond
)

// Options are the user's choices of look.
type Options struct {
	// Theme is nil to follow the terminal's background.
	Theme   *views.Theme
	ASCII   bool
	NoFlash bool
}

// Controls are what the keys can act on: a playground or a watcher.
type Controls struct {
	// Do starts an action in the playground, and never blocks.
	Do      func(lab.Action)
	Watcher *watch.Watcher
	// Browse opens the watcher's list of groups first.
	Browse bool
}

// Model is the one tea.Model.
type Model struct {
	session  *session.Session
	controls Controls

	frame     views.Frame
	selection selection
	prompt    *prompt
	picker    *picker
	// Interrupted is set if the user left with ctrl+c rather than q.
	Interrupted bool
}

// New returns the screen for a session.
func New(s *session.Session, controls Controls, options Options) *Model {
	m := &Model{session: s, controls: controls, frame: views.Frame{Theme: views.Dark, ASCII: options.ASCII, NoFlash: options.NoFlash}}
	if options.Theme != nil {
		m.frame.Theme, m.frame.Paint = options.Theme, true
	}
	if controls.Browse {
		openPicker(m, "")
	}
	return m
}

type redraw struct{}

func (m *Model) awaitChange() tea.Msg {
	time.Sleep(shortestFrame)
	select {
	case <-m.session.Changed():
	case <-time.After(tick - shortestFrame):
	}
	return redraw{}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	if m.frame.Paint {
		return m.awaitChange
	}
	// The answer may never come, so drawing does not wait for it.
	return tea.Batch(m.awaitChange, tea.RequestBackgroundColor)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case redraw:
		return m, m.awaitChange
	case tea.WindowSizeMsg:
		m.frame.Width, m.frame.Height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if !m.frame.Paint && !msg.IsDark() {
			m.frame.Theme = views.Light
		}
	case tea.PasteMsg:
		if m.prompt != nil {
			m.edit(msg)
		}
	case tea.KeyPressMsg:
		return m, m.press(msg)
	}
	return m, nil
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.View{AltScreen: true}
	frame := m.frame
	if frame.Paint {
		view.BackgroundColor = frame.Theme.Background() // for the margin around the cells
	}
	frame.Keys = m.keyHelp()
	if m.prompt != nil {
		frame.Prompt = m.prompt.view()
	}
	if m.picker != nil {
		frame.Picker = m.pickerView()
		m.showListings(frame.Picker)
	}
	m.session.Read(func(state *group.State) {
		frame.Now = m.session.Now()
		m.selection.apply(state, &frame)
		view.Content = views.Render(state, frame)
	})
	return view
}
