package model

import (
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/model/lesson"
	"partiscope/views"
)

// This file holds the picture that a lesson's caption describes, and goes back to it.

// hold is a travel's tie to a page of the lesson, whose caption stays on the screen.
type hold struct {
	lesson.Page
	index int
	// at is the moment of the page's picture.
	at time.Duration
	// answered is set once the user has gone on, and until the lesson has.
	answered bool
	// again is the stretch that is being shown again, if one is.
	again *group.Stretch
}

// holding returns the page that the screen is on, or nil.
func (m *Model) holding() *hold {
	if m.travel == nil {
		return nil
	}
	return m.travel.hold
}

// still reports whether the picture is the one that its page describes.
func (t *travel) still() bool {
	return t != nil && t.hold != nil && t.hold.again == nil && t.Now() == t.hold.at
}

func (m *Model) holdPage(pages []lesson.Page, index int) {
	picture := pages[index].Picture()
	m.travel = &travel{Cursor: picture, hold: &hold{Page: pages[index], index: index, at: picture.Now()}}
	m.pagesHeld = max(m.pagesHeld, index+1)
}

// followPages holds each new page, and lets the picture run once the lesson acts. A
// pause of the user's own is left alone.
func (m *Model) followPages() {
	runner := m.controls.Runner
	if runner == nil {
		return
	}
	pages, open := runner.Pages()
	switch h := m.holding(); {
	case (m.travel == nil || h != nil && h.answered) && open && len(pages) > m.pagesHeld:
		m.holdPage(pages, len(pages)-1)
	case h == nil:
	case h.answered && !open:
		m.goLive()
	case h.again != nil && m.travel.Now() >= h.again.To:
		m.holdPage(pages, h.index)
	default:
		h.Page = pages[h.index] // it may have got an answer, or become the end
	}
	runner.Hold(m.travel != nil)
}

// onLatest reports whether the screen is live, or on the page that the lesson stands at.
func (m *Model) onLatest() bool {
	h := m.holding()
	pages, open := m.controls.Runner.Pages()
	return m.travel == nil || h != nil && open && h.index == len(pages)-1
}

// goOn answers the lesson. The picture stays until that has something else to show.
func (m *Model) goOn(choice int) {
	// A page can be drawn live, and answered, a frame before it would be held.
	pages, _ := m.controls.Runner.Pages()
	m.overlays, m.pagesHeld = nil, len(pages)
	if h := m.holding(); h != nil {
		h.answered, h.again, m.travel.playing = true, nil, false
	}
	m.controls.Runner.Answer(choice)
}

// goLiveToAct also waives the hold of a page that has just come, which would hide the action.
func (m *Model) goLiveToAct() {
	m.goLive()
	if m.controls.Runner != nil {
		pages, _ := m.controls.Runner.Pages()
		m.pagesHeld = len(pages)
	}
}

// pageBack goes to the picture of the caption on the screen or, from there, to the one before.
func (m *Model) pageBack() {
	pages, _ := m.controls.Runner.Pages()
	index := len(pages) - 1
	if h := m.holding(); m.travel.still() {
		index = h.index - 1
	} else if h != nil {
		index = h.index
	}
	if index < 0 {
		m.refuse("There is no earlier caption.")
		return
	}
	m.holdPage(pages, index)
}

// pageForward goes from the past to the next page, or else to the present.
func (m *Model) pageForward() {
	pages, open := m.controls.Runner.Pages()
	switch h := m.holding(); {
	case h != nil && h.again != nil:
		m.holdPage(pages, h.index)
	case h != nil && h.index+1 < len(pages):
		m.holdPage(pages, h.index+1)
	case h == nil && open:
		m.holdPage(pages, len(pages)-1)
	default:
		m.goLive()
	}
}

// showAgain replays what led to the caption. A long stretch goes at half speed, and any
// other at a quarter.
func (m *Model) showAgain() {
	const long = 6 * time.Second
	pages, _ := m.controls.Runner.Pages()
	index := len(pages) - 1
	if h := m.holding(); h != nil {
		index = h.index
	}
	if index < 0 || pages[index].Since == 0 {
		m.refuse("Nothing has happened yet that could be shown again.")
		return
	}
	m.holdPage(pages, index)
	t := m.travel
	oldest, _ := t.Range()
	if oldest >= t.hold.at {
		m.refuse("That is too long ago: the history no longer has it.")
		return
	}
	t.hold.again = &group.Stretch{From: max(t.hold.Since, oldest), To: t.hold.at}
	t.Seek(t.hold.again.From)
	t.speed, t.playing, t.movedAt = 0.25, true, time.Now()
	if t.hold.at-t.hold.Since > long {
		t.speed = 0.5
	}
}

// showHold adds the held page to a frame.
func (m *Model) showHold(frame *views.Frame) {
	h := m.holding()
	if h == nil {
		return
	}
	frame.Cue = h.Cue
	switch {
	case h.again != nil:
		frame.Hold, frame.Travel.From, frame.Travel.To = views.HoldAgain, h.again.From, h.again.To
	case !m.travel.still():
		frame.Hold = views.HoldStepped
	case m.onLatest():
		frame.Hold, frame.Travel = views.HoldLatest, nil
	default:
		frame.Hold, frame.Travel = views.HoldEarlier, nil
	}
}

// cueOf is where the lesson stands in the picture, which has that State.
func (m *Model) cueOf(state *group.State) *input.Cue {
	if h := m.holding(); h != nil {
		return h.Cue
	}
	return state.Cue
}
