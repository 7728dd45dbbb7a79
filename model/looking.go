package model

import (
	"slices"

	"partiscope/kafka/group"
	"partiscope/views"
)

// This file has the keys that change how every page looks.

// zoom is the charts' scale. Until it is set, they fit what has happened.
type zoom struct {
	set   bool
	level int
}

// zoomBy goes to the nearest scale that shows less, or more, than the picture does.
func (m *Model) zoomBy(key string) {
	shown := m.picture.Span
	if m.zoom.set {
		shown = views.ZoomSpan(m.zoom.level)
	}
	for level := range views.Zooms {
		if span := views.ZoomSpan(level); isPlus(key) && span < shown {
			m.zoom = zoom{true, level}
		} else if !isPlus(key) && span > shown {
			m.zoom = zoom{true, level}
			return
		}
	}
}

func (m *Model) nextZoom() {
	switch {
	case !m.zoom.set:
		m.zoom.set = true
	case m.zoom.level < views.Zooms-1:
		m.zoom.level++
	default:
		m.zoom = zoom{}
	}
}

func (m *Model) nextOrder() {
	m.selection.changeLens(func(l *views.Lens) { l.Order = (l.Order + 1) % views.Orders })
	m.selection.rowFocus = false // so that the worst is in view
}

func (m *Model) fold(key string) {
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection.fold(state, key == "Z") })
}

func (m *Model) goBack() {
	var home views.Tab
	m.read(func(state *group.State) { home = views.Tabs(state.Setup)[0] })
	switch {
	case m.selection.lens.Filter != "":
		m.setFilter("")
	case m.tab != home:
		m.turnTo(home)
	case m.situation().inFleet:
		m.setOpened("")
	default:
		m.selection, m.zoom = selection{group: m.selection.group}, zoom{}
		m.goLive()
	}
}

func (m *Model) nextTheme() {
	m.theme, m.themeChosen = views.Themes[(slices.Index(views.Themes, m.theme)+1)%len(views.Themes)], true
}
