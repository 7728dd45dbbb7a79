// Package views draws a State. Its functions are pure: the same State and Frame
// give the same text.
package views

import (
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

// The views, in tab order.
const (
	Grid Tab = iota
	Rebalances
	Events
	Messages
	Members
	Overview
)

// TabNames has the name of each Tab.
var TabNames = []string{"grid", "rebalances", "events", "messages", "members", "overview"}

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
	// Member is the selected member, and Row the index of the selected
	// partition, which is marked only if RowFocus is set.
	Member   *group.Member
	Row      int
	RowFocus bool
	// Back is how far a history view is scrolled from its newest entry.
	Back int

	Prompt *Prompt
	Keys   []Key
}

// Prompt is a message being typed.
type Prompt struct {
	Fields []Field
	Focus  int
}

// Field is one line of typing. Cursor counts runes.
type Field struct {
	Label, Text string
	Cursor      int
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
	s := &screen{f, state, state.Main()}
	switch {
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
	storyLines := 4
	if a.h < 20 {
		storyLines = 2
	}
	s.story(a.rows(a.h-1-storyLines, storyLines))
	body := a.rows(headerLines, a.h-headerLines-storyLines-1)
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
	case s.Tab == Overview:
		s.overview(body.rows(0, body.h-1))
		s.legend(body.rows(body.h-1, 1))
	default:
		s.dashboard(body)
	}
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
