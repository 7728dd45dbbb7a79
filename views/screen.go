// Package views draws a State. Its functions are pure: the same State and Frame
// give the same text.
package views

import (
	"cmp"
	"fmt"
	"time"

	"partiscope/kafka/group"
)

// Below this size only a summary is drawn.
const (
	minWidth  = 40
	minHeight = 12
)

// Tab is one of the views.
type Tab int

// The views.
const (
	Grid Tab = iota
	Rebalances
	Events
	Messages
	Members
	Overview
	Lag
	Findings
	Log
	Compare
)

func (t Tab) String() string {
	return [...]string{"grid", "rebalances", "events", "messages", "members", "overview", "lag", "findings", "log", "compare"}[t]
}

// Tabs lists the views in order. A watcher reads no messages, and a playground's
// troubles are all the user's own doing.
func Tabs(setup group.Setup) []Tab {
	switch {
	case setup.Compare:
		return []Tab{Compare, Grid, Rebalances, Events, Messages, Members, Overview, Lag, Log}
	case setup.Watching():
		return []Tab{Grid, Findings, Rebalances, Lag, Members, Events, Overview, Log}
	}
	return []Tab{Grid, Rebalances, Events, Messages, Members, Overview, Lag, Log}
}

// Overlay is a page drawn in place of the view.
type Overlay int

// The overlays.
const (
	NoOverlay Overlay = iota
	Help
	MemberDetails
	PartitionDetails
	RebalanceDetails
)

// Frame is everything besides the State that decides what is drawn.
type Frame struct {
	Width, Height int
	Now           time.Duration

	Theme *Theme
	// Paint covers the terminal's background with the theme's.
	Paint   bool
	ASCII   bool
	NoFlash bool

	Tab     Tab
	Overlay Overlay
	// HelpPage counts round and round.
	HelpPage int
	// Group is the one to draw, or nil for the first.
	Group *group.Group
	// Lines and Members are what Lens leaves of the group. Render works them
	// out if Lines is nil.
	Lens    Lens
	Lines   []Line
	Members []*group.Member
	// Member is the selected member, and Row the index of the selected
	// line, which is marked only if RowFocus is set.
	Member   *group.Member
	Row      int
	RowFocus bool
	// Back is how far a history view is scrolled from its newest entry.
	Back int
	// Scroll is the first finding or log shown, and Zoom how far the timeline
	// is zoomed out, below Zooms.
	Scroll int
	Zoom   int

	// Picker or Course, if set, is drawn in place of the group.
	Picker *Picker
	Course *Course
	// Travel is set when the picture is not live, and Recording while a file is
	// being written.
	Travel    *Travel
	Recording bool
	// KeyAt is when the last key was pressed: what was said before that is old
	// news.
	KeyAt  time.Duration
	Reply  Reply
	Prompt *Prompt
	Keys   []Key
}

// Reply answers a key. A Refusal says why the key did nothing.
type Reply struct {
	Text    string
	Refusal bool
}

// Prompt is something being typed. A Problem takes the place of the Hint.
type Prompt struct {
	Fields        []Field
	Focus         int
	Hint, Problem string
}

// Field is one line of typing. Cursor counts runes, and Blank is what the field
// means while it is empty.
type Field struct {
	Label, Text, Blank string
	Cursor             int
}

// Key describes a key to the user.
type Key struct {
	Name, Help, Section string
	// Hint is its word in the bottom line, where a lower Rank stays longer as
	// the window narrows. A key with no Hint is in the help only.
	Hint string
	Rank int
}

// screen is what every panel draws from.
type screen struct {
	Frame
	state *group.State
	group *group.Group
}

// Render draws one frame, of exactly f.Height lines of f.Width cells.
func Render(state *group.State, f Frame) string {
	if f.Width <= 0 || f.Height <= 0 {
		return ""
	}
	whole := newArea(f.Width, f.Height, f.ASCII)
	s := &screen{f, state, cmp.Or(f.Group, state.Main())}
	if s.group != nil && s.Lines == nil {
		s.Lines = s.Lens.Lines(s.group)
		s.Members = s.Lens.Members(s.group, s.Lines)
	}
	switch {
	case s.Picker != nil:
		s.picker(whole.sub(1, 0, f.Width-2, f.Height))
	case s.Course != nil:
		s.course(whole.sub(1, 0, f.Width-2, f.Height))
	case s.group == nil:
		whole.centre(f.Height/2, "starting…", f.Theme.dim)
	case f.Width < minWidth || f.Height < minHeight:
		s.tooSmall(whole)
	default:
		s.draw(whole.sub(1, 0, f.Width-2, f.Height))
	}
	var page style
	if f.Paint {
		page = f.Theme.page
	}
	return whole.render(page)
}

func (s *screen) draw(a area) {
	const headerLines = 3
	s.header(a.rows(0, headerLines))
	s.keyHints(a.rows(a.h-1, 1))
	if s.Overlay == Help {
		s.help(a.rows(headerLines, a.h-headerLines-1))
		return
	}
	body := s.footer(a.rows(headerLines, a.h-headerLines-1), a)
	switch {
	case s.Overlay != NoOverlay:
		s.details(body)
	case s.Tab == Rebalances:
		s.rebalances(body, true)
	case s.Tab == Events:
		s.events(body, s.Back)
	case s.Tab == Messages:
		s.messages(body)
	case s.Tab == Members:
		s.members(body)
	case s.Tab == Lag:
		s.lag(body)
	case s.Tab == Log:
		s.log(body)
	case s.Tab == Compare:
		s.compare(body)
	case s.Tab == Findings:
		s.findings(body)
	case s.Tab == Overview:
		s.overview(body.rows(0, body.h-1))
		s.legend(body.rows(body.h-1, 1))
	default:
		s.dashboard(body)
	}
}

// footer draws the prompt, the story and a scenario's caption at the bottom of a,
// as the window has room for them, and returns the rest.
func (s *screen) footer(a, window area) area {
	take := func(lines int) (taken area) {
		taken, a = a.rows(a.h-lines, lines), a.rows(0, a.h-lines)
		return taken
	}
	storyLines := 4
	if window.h < 20 {
		storyLines = 2
	} else if s.Tab == Compare && window.h < 30 {
		storyLines = 3
	}
	const roomForBoth = 34
	switch cue := s.state.Cue; {
	case s.Prompt != nil && window.h >= 20:
		s.story(take(max(storyLines, len(s.Prompt.Fields)+2)))
	case s.Prompt != nil || cue == nil || cue.Pages == 0 && cue.Caption == "":
		s.story(take(storyLines))
	case window.h < roomForBoth:
		s.caption(take(s.captionHeight(window)), true)
	default:
		s.caption(take(s.captionHeight(window)), false)
		s.story(take(storyLines))
	}
	return a
}

func (s *screen) tooSmall(a area) {
	members, _ := s.group.Headcount()
	for y, line := range []string{
		s.group.Name + " " + s.group.State, count(members, "member") + ", lag " + total(s.group.Lag, 12),
		fmt.Sprintf("Enlarge to %dx%d", minWidth, minHeight), "q quits",
	} {
		a.spans(0, y, span{line, s.Theme.text})
	}
}

// rule draws a line across the top of a, with a title if there is one.
func (s *screen) rule(a area, title string) {
	a.fill(0, "─", s.Theme.faint)
	if title != "" {
		a.put(0, 0, title+" ", s.Theme.dim)
	}
}

func (s *screen) memberStyle(m *group.Member) style { return s.Theme.member(m.Arrival) }

// more says how many entries of a list are out of view.
func (s *screen) more(a area, y, above, below int) {
	a.right(y, span{"↑" + number(above) + " ↓" + number(below) + " more", s.Theme.dim})
}

// noLines explains why there are no partitions to show, if there are none.
func (s *screen) noLines(a area) bool {
	text := "no partitions yet"
	switch g := s.group; {
	case len(s.Lines) > 0:
		return false
	case len(g.Rows) > 0:
		text = "no partition matches the filter; esc clears it"
	case !g.Consumes():
		text = "a " + g.ProtocolType + " group has no partitions of its own to show; see members"
	}
	a.centre(a.h/2, text, s.Theme.dim)
	return true
}

// clock writes a moment: the time of day when watching, since that is what other
// logs have, and otherwise the seconds since the start.
func (s *screen) clock(at time.Duration) string {
	if began := s.state.Setup.Began; !began.IsZero() {
		return began.Add(at).Format(time.TimeOnly)
	}
	return fmt.Sprintf("%.1fs", at.Seconds())
}
