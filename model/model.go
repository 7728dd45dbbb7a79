// Package model is the interactive screen: it turns keys into actions and
// choices, and asks views to draw the session's State.
package model

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/kafka/observe"
	"partiscope/kafka/session"
	"partiscope/model/lesson"
	"partiscope/model/watch"
	"partiscope/views"
)

const (
	// tick redraws the counters; news is drawn at once, but at most every
	// shortestFrame.
	tick          = 100 * time.Millisecond
	shortestFrame = 10 * time.Millisecond
	replayTick    = 40 * time.Millisecond
	// restingTick takes over once a watched group has had no news for restAfter,
	// by when every highlight is over. Its offsets then wait for the tick.
	restingTick = 2 * time.Second
	restAfter   = 2 * time.Second
	// largeTick takes over in the same way in a playground of many partitions, whose
	// offsets are read less often than that.
	largeTick = 400 * time.Millisecond
	// fleetTick is for the list of many groups while some are changing. It is the beat of a flash.
	fleetTick = 500 * time.Millisecond
)

// Options are the user's choices of look.
type Options struct {
	// Theme is nil to follow the terminal's background.
	Theme   *views.Theme
	ASCII   bool
	NoFlash bool
	// Recording means that the session is being written to a file.
	Recording bool
	// NoMouse leaves the mouse to the terminal, which can then select text.
	NoMouse bool
}

// Controls are what the keys can act on: a playground or a watcher.
type Controls struct {
	// Do starts an action in the playground, and never blocks. Prefix is the
	// playground's.
	Do     func(lab.Action)
	Prefix string
	// Runner takes the playground through a scenario. Course alone shows the list
	// of lessons, and with a Runner is what to go back to.
	Runner *lesson.Runner
	Course *Course
	// Retry, if set, has a challenge run again once the screen has ended.
	Retry func()

	Watcher *watch.Watcher
	// Browse has the watcher follow every group, and shows their list.
	Browse bool
}

// Model is the one tea.Model.
type Model struct {
	// session is nil in a replay, and travel is nil while the picture is live.
	session  *session.Session
	travel   *travel
	began    time.Time
	controls Controls
	options  Options

	width, height int
	// theme covers the terminal's background if it was chosen, and not guessed.
	theme       *views.Theme
	themeChosen bool
	// joinsEmoji is set once the terminal says that it measures whole grapheme clusters.
	joinsEmoji bool
	// tellsEscape is set once it says that it sends esc and alt differently.
	tellsEscape bool
	// tab is the page in view, which has the overlays on it, the topmost last.
	tab       views.Tab
	page      page
	overlays  []overlay
	selection selection
	zoom      zoom
	fleet     fleetPage
	// picture is the last one drawn, which is what a click is on.
	picture views.Picture

	// keyAt is when the last key was pressed, and reply the answer to it.
	keyAt time.Duration
	reply reply
	shown shown
	// pagesHeld counts the lesson's pages that the screen has stopped at.
	pagesHeld int
	saves     []func() saved
	// Interrupted is set if the user left with ctrl+c rather than q.
	Interrupted bool
}

func newModel(began time.Time, options Options) *Model {
	m := &Model{began: began, options: options, theme: cmp.Or(options.Theme, views.Dark), themeChosen: options.Theme != nil}
	m.turnTo(views.Grid)
	return m
}

// NewReplay returns the screen for a recording, which starts to play. A notice,
// if there is one, is shown first.
func NewReplay(cursor *session.Cursor, began time.Time, speed float64, notice string, options Options) *Model {
	m := newModel(began, options)
	m.travel = &travel{Cursor: cursor, speed: speed, playing: true, movedAt: time.Now()}
	m.refuse(notice)
	return m
}

// New returns the screen for a session.
func New(s *session.Session, controls Controls, options Options) *Model {
	m := newModel(s.Began(), options)
	m.session, m.controls = s, controls
	if controls.Browse {
		controls.Watcher.FollowMany(observe.Choice{})
	} else if controls.Course != nil && controls.Runner == nil {
		m.push(&courseList{Course: controls.Course})
	}
	return m
}

type redraw struct{}

// nextFrame waits for a reason to draw. It runs beside Update, so it takes what it needs of the Model first.
func (m *Model) nextFrame() tea.Cmd {
	opened := m.fleet.opened
	return func() tea.Msg { return m.awaitChange(opened) }
}

func (m *Model) awaitChange(opened string) tea.Msg {
	if m.session == nil {
		time.Sleep(replayTick)
		return redraw{}
	}
	time.Sleep(shortestFrame)
	planned := m.pace(opened)
	due := time.After(planned - shortestFrame)
	for {
		select {
		case <-m.session.Changed():
			if pace := m.pace(opened); pace <= largeTick || pace < planned {
				return redraw{}
			}
		case <-due:
			return redraw{}
		}
	}
}

// pace is the time between frames. Watch is left running for days, and most of
// its cost would be to draw the same picture.
func (m *Model) pace(opened string) time.Duration {
	pace := tick
	m.session.Read(func(s *group.State) {
		s = cmp.Or(s.Fleet.State(opened), s)
		g, now := s.Main(), m.session.Now()
		if s.Fleet != nil {
			pace = fleetPace(s.Fleet, now)
		}
		resting := restingTick
		switch {
		case s.Setup.Watching():
		case s.Setup.OffsetsInterval > 0:
			resting = largeTick
		default:
			return
		}
		if g == nil || g.Open() != nil || g.Trouble() != "" || group.Overdue(g.PolledAt, now, s.Setup.Interval) {
			return
		}
		if g.OffsetsAt-g.FirstSeen < restAfter { // the first figures are news too
			return
		}
		if n := len(s.Events); n == 0 || now-s.Events[n-1].At.Duration() > restAfter {
			pace = resting
		}
	})
	return pace
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	if m.themeChosen {
		return m.nextFrame()
	}
	// The answer may never come, so drawing does not wait for it.
	return tea.Batch(m.nextFrame(), tea.RequestBackgroundColor)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case redraw:
		m.travel.advance()
		m.followLoading()
		m.followPages()
		m.read(m.followCue)
		return m, m.nextFrame()
	case saved:
		m.tellSaved(msg)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if !m.themeChosen && !msg.IsDark() {
			m.theme = views.Light
		}
	case tea.ModeReportMsg:
		// Bubble Tea asks for this report, and switches the mode on if it can.
		if msg.Mode == ansi.ModeUnicodeCore {
			m.joinsEmoji = msg.Value.IsSet() || msg.Value == ansi.ModeReset
		}
	case tea.PasteMsg:
		if p, typing := m.top().(*prompt); typing {
			p.edit(msg)
		}
	case tea.KeyPressMsg:
		keys := []tea.KeyPressMsg{msg}
		if _, typing := m.top().(*prompt); !m.tellsEscape {
			keys = splitEscape(msg, typing)
		}
		var cmds []tea.Cmd
		for _, key := range keys {
			cmds = append(cmds, m.press(key))
		}
		return m, tea.Batch(cmds...)
	case tea.KeyboardEnhancementsMsg:
		m.tellsEscape = msg.SupportsKeyDisambiguation()
	case tea.MouseClickMsg:
		return m, m.click(msg)
	case tea.MouseWheelMsg:
		return m, m.wheel(msg)
	}
	return m, nil
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	frame := views.Frame{
		Width: m.width, Height: m.height, Theme: m.theme, Paint: m.themeChosen, ASCII: m.options.ASCII, NoFlash: m.options.NoFlash,
		JoinsEmoji: m.joinsEmoji, Tab: m.tab, Lens: m.selection.lens, Zoom: m.zoom.level, Zoomed: m.zoom.set, Travel: m.travel.view(),
		Recording: m.options.Recording && m.session.RecordError() == nil, KeyAt: m.keyAt, Keys: m.describeKeys(),
	}
	frame.RecordingStopped = m.options.Recording && !frame.Recording
	if m.reply.until.IsZero() || time.Now().Before(m.reply.until) {
		frame.Reply = m.reply.Reply
	}
	m.showHold(&frame)
	for _, o := range m.overlays {
		o.show(m, &frame)
	}
	m.read(func(state *group.State) {
		frame.Now = m.now()
		if frame.Fleet = m.fleet.list(state, frame.Now); frame.Fleet != nil {
			frame.Lens.Filter = m.fleet.filter
		} else if m.selection.in(state) != nil {
			m.selection.show(state, &frame)
			m.page.show(m, state, &frame)
		}
		m.addRemedy(state, &frame)
		m.picture = views.Draw(state, frame)
	})
	view := tea.View{AltScreen: true, Content: m.picture.Text}
	if m.themeChosen {
		view.BackgroundColor = m.theme.Background() // for the margin around the cells
	}
	if !m.options.NoMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// withGroup calls use with the group on screen, if there is one yet.
func (m *Model) withGroup(use func(*group.State, *group.Group)) {
	m.read(func(state *group.State) {
		if g := m.selection.in(state); g != nil {
			use(state, g)
		}
	})
}
