package model

import (
	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/model/watch"
	"partiscope/views"
)

// picker is the list of groups. Its cursor is a name, so that it stays on its
// group as the list changes.
type picker struct {
	directory *watch.Directory
	chosen    string
	// following is the group that is still being watched behind the list.
	following string
}

func openPicker(m *Model, _ string) tea.Cmd {
	m.goLive()
	m.picker = &picker{directory: m.controls.Watcher.Browse()}
	m.session.Read(func(state *group.State) { m.picker.chosen, m.picker.following = state.Setup.Group, state.Setup.Group })
	m.selection, m.frame.Overlay = selection{}, views.NoOverlay
	return nil
}

func (m *Model) pickerView() *views.Picker {
	view := &views.Picker{Broker: m.controls.Watcher.Broker()}
	var all []group.Listing
	all, view.Loaded, view.Problem = m.picker.directory.Listings()
	view.Listings, view.Total = views.FilterListings(all, m.selection.lens.Filter), len(all)
	for i, l := range view.Listings {
		if watch.FollowedName(l.Name) == m.picker.chosen {
			view.Cursor = i
		}
	}
	return view
}

// showListings asks for the figures of the groups that can be on the screen.
func (m *Model) showListings(view *views.Picker) {
	var names []string
	for _, l := range view.Listings[max(0, view.Cursor-m.frame.Height):min(len(view.Listings), view.Cursor+m.frame.Height)] {
		names = append(names, l.Name)
	}
	m.picker.directory.Show(names)
}

func movePicker(m *Model, key string) tea.Cmd {
	if view := m.pickerView(); len(view.Listings) > 0 {
		m.picker.chosen = watch.FollowedName(view.Listings[clamp(view.Cursor+m.step(key), len(view.Listings))].Name)
	}
	return nil
}

func pickGroup(m *Model, _ string) tea.Cmd {
	if view := m.pickerView(); len(view.Listings) > 0 {
		if name := watch.FollowedName(view.Listings[view.Cursor].Name); name != m.picker.following {
			m.controls.Watcher.Follow(name)
			m.frame.Tab = views.Grid
		}
		m.closePicker()
	}
	return nil
}

func (m *Model) closePicker() {
	m.picker.directory.Close()
	m.picker, m.selection = nil, selection{}
}
