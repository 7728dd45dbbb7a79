package model

import (
	"slices"

	"partiscope/views"
)

// overlay is something on top of the page: the help, details, a prompt or a list to
// choose from.
type overlay interface {
	// keys come before those of whatever is under it.
	keys() ([]binding, reach)
	// show adds it to a frame.
	show(*Model, *views.Frame)
}

// reach is which keys an overlay keeps from what is under it.
type reach int

const (
	takesOwnKeys reach = iota
	coversPage         // only programKeys get past it
	takesAllKeys
)

func (m *Model) push(o overlay) { m.overlays = append(m.overlays, o) }

// top returns the topmost overlay, or nil.
func (m *Model) top() overlay {
	if len(m.overlays) == 0 {
		return nil
	}
	return m.overlays[len(m.overlays)-1]
}

// closeAll closes the overlays of one type.
func closeAll[T overlay](m *Model) {
	m.overlays = slices.DeleteFunc(m.overlays, func(o overlay) bool {
		_, is := o.(T)
		return is
	})
}

type help struct{ page int }

func (h *help) keys() ([]binding, reach) {
	turn := func(m *Model, key string) {
		if m.step(key) < 0 || key == "shift+tab" {
			h.page--
		} else {
			h.page++
		}
	}
	return []binding{
		{Binding: bind("esc", "?", "enter"), run: plain(closeAll[*help]), name: "esc", hint: "back"},
		{Binding: bind(slices.Concat(across, along[:6], []string{"tab", "shift+tab"})...), run: withKey(turn), keepsHelp: true},
	}, takesOwnKeys
}

func (h *help) show(_ *Model, frame *views.Frame) { frame.Overlay, frame.HelpPage = views.Help, h.page }

// details tell of whatever the page has selected, as that moves.
type details struct{}

func (details) keys() ([]binding, reach) {
	return []binding{{Binding: bind("esc"), run: plain(closeAll[details]), name: "esc", hint: "back"}}, takesOwnKeys
}

func (details) show(m *Model, frame *views.Frame) { frame.Overlay = m.page.details(m) }

func (m *Model) toggleDetails() {
	if _, open := m.top().(details); open {
		closeAll[details](m)
	} else {
		m.push(details{})
	}
}
