package model

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/views"
)

// This file has the keys that only change what is on the screen.

// closeHelp lets the effect of a key be seen.
func (m *Model) closeHelp() {
	if m.frame.Overlay == views.Help {
		m.frame.Overlay = views.NoOverlay
	}
}

// withGroup calls use with the group on screen, if there is one yet.
func (m *Model) withGroup(use func(*group.State, *group.Group)) {
	m.read(func(state *group.State) {
		if g := m.selection.in(state); g != nil {
			use(state, g)
		}
	})
}

func isPlus(key string) bool { return key == "+" || key == "=" }

func zoom(m *Model, key string) tea.Cmd {
	step := 1
	if isPlus(key) {
		step = -1
	}
	m.frame.Zoom = clamp(m.frame.Zoom+step, views.Zooms)
	return nil
}

func cycleZoom(m *Model, _ string) tea.Cmd {
	m.closeHelp()
	m.frame.Zoom = (m.frame.Zoom + 1) % views.Zooms
	return nil
}

func nextOrder(m *Model, _ string) tea.Cmd {
	m.closeHelp()
	m.selection.changeLens(func(l *views.Lens) { l.Order = (l.Order + 1) % views.Orders })
	m.selection.rowFocus = false // so that the worst is in view
	return nil
}

func fold(m *Model, key string) tea.Cmd {
	m.closeHelp()
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection.fold(state, key == "Z") })
	return nil
}

func moveAcross(m *Model, key string) tea.Cmd {
	step := 1
	if key == "left" || key == "h" {
		step = -1
	}
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection.moveMember(state, m.frame.Tab, step) })
	if m.frame.Overlay == views.PartitionDetails {
		m.frame.Overlay = views.MemberDetails
	}
	return nil
}

// step is how far a key moves along a list.
func (m *Model) step(key string) int {
	const far = 1 << 30
	page := max(2, m.frame.Height/3)
	return map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -far, "end": far}[key]
}

func moveAlong(m *Model, key string) tea.Cmd {
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection.moveAlong(state, m.frame.Tab, m.step(key)) })
	if m.frame.Overlay == views.MemberDetails && m.selection.rowFocus {
		m.frame.Overlay = views.PartitionDetails
	}
	return nil
}

func toggleDetails(m *Model, _ string) tea.Cmd {
	switch tab := m.frame.Tab; {
	case m.frame.Overlay != views.NoOverlay:
		m.frame.Overlay = views.NoOverlay
	case tab == views.Rebalances:
		m.frame.Overlay = views.RebalanceDetails
	case tab == views.Lag || m.selection.rowFocus && tab != views.Members:
		m.frame.Overlay = views.PartitionDetails
	default:
		m.frame.Overlay = views.MemberDetails
	}
	return nil
}

func changeTab(m *Model, key string) tea.Cmd {
	var tabs []views.Tab
	m.read(func(state *group.State) { tabs = views.Tabs(state.Setup) })
	at := slices.Index(tabs, m.frame.Tab)
	switch key {
	case "tab":
		at = (at + 1) % len(tabs)
	case "shift+tab":
		at = (at + len(tabs) - 1) % len(tabs)
	default:
		at = clamp(int(key[0]-'1'), len(tabs))
	}
	m.frame.Tab, m.frame.Overlay, m.selection.anchor, m.selection.scroll = tabs[at], views.NoOverlay, 0, 0
	return nil
}

func goBack(m *Model, _ string) tea.Cmd {
	var home views.Tab
	m.read(func(state *group.State) { home = views.Tabs(state.Setup)[0] })
	switch {
	case m.frame.Overlay != views.NoOverlay:
		m.frame.Overlay = views.NoOverlay
	case m.selection.lens.Filter != "":
		m.selection.changeLens(func(l *views.Lens) { l.Filter = "" })
	case m.picker != nil && m.picker.following != "":
		m.closePicker()
	case m.frame.Tab != home:
		m.frame.Tab, m.selection.anchor = home, 0
	default:
		m.selection = selection{group: m.selection.group}
		m.goLive()
	}
	return nil
}

func nextTheme(m *Model, _ string) tea.Cmd {
	m.frame.Theme = views.Themes[(slices.Index(views.Themes, m.frame.Theme)+1)%len(views.Themes)]
	m.frame.Paint = true
	return nil
}

func toggleHelp(m *Model, _ string) tea.Cmd {
	if m.frame.Overlay == views.Help {
		m.frame.Overlay = views.NoOverlay
	} else {
		m.frame.Overlay, m.frame.HelpPage = views.Help, 0
	}
	return nil
}

func turnHelp(m *Model, key string) tea.Cmd {
	if m.step(key) < 0 || key == "left" || key == "h" || key == "shift+tab" {
		m.frame.HelpPage--
	} else {
		m.frame.HelpPage++
	}
	return nil
}
