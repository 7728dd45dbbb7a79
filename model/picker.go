package model

import (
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

var pickerKeys = []binding{
	{Binding: bind("/"), name: "/", hint: "filter", rank: 1, run: plain((*Model).openFilter)},
	{Binding: bind(along...), name: "↑ ↓", hint: "choose", rank: 2, run: withKey(func(m *Model, key string) { m.picker().move(m, key) })},
	{Binding: bind("enter"), name: "enter", hint: "watch", run: plain(func(m *Model) { m.picker().follow(m) })},
	{Binding: bind("esc"), run: plain(func(m *Model) {
		if m.selection.lens.Filter != "" {
			m.setFilter("")
		} else if m.picker().following != "" {
			m.picker().close(m)
		}
	})},
}

func (m *Model) openPicker() {
	m.goLive()
	p := &picker{directory: m.controls.Watcher.Browse()}
	m.session.Read(func(state *group.State) { p.chosen, p.following = state.Setup.Group, state.Setup.Group })
	m.selection, m.overlays = selection{}, []overlay{p}
}

// picker returns the list of groups if it is open. It is the lowest overlay.
func (m *Model) picker() (p *picker) {
	if len(m.overlays) > 0 {
		p, _ = m.overlays[0].(*picker)
	}
	return p
}

func (*picker) keys() ([]binding, reach) { return pickerKeys, coversPage }

func (p *picker) view(m *Model) *views.Picker {
	view := &views.Picker{Broker: m.controls.Watcher.Broker()}
	var all []group.Listing
	all, view.Loaded, view.Problem = p.directory.Listings()
	view.Listings, view.Total = views.FilterListings(all, m.selection.lens.Filter), len(all)
	for i, l := range view.Listings {
		if watch.FollowedName(l.Name) == p.chosen {
			view.Cursor = i
		}
	}
	return view
}

// show also asks for the figures of the groups that can be on the screen.
func (p *picker) show(m *Model, frame *views.Frame) {
	view := p.view(m)
	var names []string
	for _, l := range view.Listings[max(0, view.Cursor-m.height):min(len(view.Listings), view.Cursor+m.height)] {
		names = append(names, l.Name)
	}
	p.directory.Show(names)
	frame.Picker = view
}

func (p *picker) move(m *Model, key string) { p.choose(m, p.view(m).Cursor+m.step(key)) }

func (p *picker) choose(m *Model, index int) (already bool) {
	view := p.view(m)
	if len(view.Listings) > 0 {
		p.chosen = watch.FollowedName(view.Listings[clamp(index, len(view.Listings))].Name)
	}
	return index == view.Cursor
}

func (p *picker) follow(m *Model) {
	if view := p.view(m); len(view.Listings) > 0 {
		if name := watch.FollowedName(view.Listings[view.Cursor].Name); name != p.following {
			m.controls.Watcher.Follow(name)
			m.turnTo(views.Grid)
		}
		p.close(m)
	}
}

func (p *picker) close(m *Model) {
	p.directory.Close()
	m.overlays, m.selection = nil, selection{}
}
