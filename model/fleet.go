package model

import (
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/views"
)

// fleetPage is the list of many groups, and which of them is open. Groups go by name, so
// that the cursor stays on one as the ranking changes.
type fleetPage struct {
	opened string
	// chosen is empty while the cursor rests on the top row, whichever group that is.
	chosen string
	// origin is the group that esc returns to, if the list was asked for from one.
	origin string
	filter string
	order  views.FleetOrder
	// drawn are the groups in the last picture, which is what a key or a click is about.
	drawn []string
}

var fleetKeys = []binding{
	{
		Binding: bind("enter"), run: plain((*Model).openChosen),
		section: inFleet, name: "enter", help: "open it, with its history", hint: "open",
	}, {
		Binding: bind(along...), run: withKey((*Model).moveInFleet),
		section: inFleet, name: "↑ ↓ k j", help: "choose a group",
	}, {
		Binding: bind("/"), run: plain((*Model).openFleetFilter),
		section: inFleet, name: "/", help: "filter, or just type", hint: "filter", rank: 1,
	}, {
		Binding: bind("tab"), run: plain(func(m *Model) { m.fleet.order, m.fleet.chosen = (m.fleet.order+1)%views.FleetOrders, "" }),
		section: inFleet, name: "tab", help: "order: worst, lag or name", hint: "order", rank: 3,
	}, {
		Binding: bind("esc"), run: plain((*Model).goBackInFleet),
		section: inFleet, name: "esc", help: "clear the filter; go back",
	},
}

// fleetBindings add the keys that move through time, and the help. Few are letters, since
// typing a name filters the list: w saves only while the picture is paused.
func fleetBindings(now situation) []binding {
	others := slices.DeleteFunc(slices.Concat(runKeys, lookingKeys), func(b binding) bool {
		return b.section != inTime && b.name != "space" && b.name != "?" || b.name == "w" && !now.paused
	})
	return slices.Concat(fleetKeys, others, programKeys)
}

// onFleet reports whether the list is what the screen shows.
func (m *Model) onFleet() (shown bool) {
	m.read(func(state *group.State) { shown = state.Fleet != nil })
	return shown
}

// showFleet goes from a group to the list. If the group was watched alone, that starts
// a watch of them all.
func (m *Model) showFleet() {
	var name string
	var inFleet bool
	m.read(func(state *group.State) { name = state.Setup.Group; _, inFleet = state.InFleet() })
	if !inFleet {
		m.goLive()
		m.controls.Watcher.Widen()
		m.session.Sync()
	}
	m.setOpened("")
	m.fleet.chosen, m.fleet.origin, m.fleet.filter = name, name, ""
}

func (m *Model) setOpened(name string) {
	if m.controls.Watcher != nil {
		m.controls.Watcher.Open(name)
	}
	m.fleet.opened, m.fleet.origin, m.selection, m.zoom = name, "", selection{}, zoom{}
	m.turnTo(views.Grid)
}

func (f *fleetPage) cursor() int { return max(0, slices.Index(f.drawn, f.chosen)) }

func (m *Model) openChosen() {
	if f := &m.fleet; len(f.drawn) > 0 {
		f.chosen = f.drawn[f.cursor()]
		m.setOpened(f.chosen)
	}
}

func (m *Model) moveInFleet(key string) {
	if m.fleet.choose(m.fleet.cursor() + m.step(key)); key == "home" {
		m.fleet.chosen = ""
	}
}

func (f *fleetPage) choose(index int) (already bool) {
	already = index == f.cursor()
	if len(f.drawn) > 0 {
		f.chosen = f.drawn[clamp(index, len(f.drawn))]
	}
	return already
}

func (m *Model) goBackInFleet() {
	switch f := &m.fleet; {
	case f.filter != "":
		f.filter = ""
	case f.origin != "":
		m.setOpened(f.origin)
	default:
		f.chosen = ""
		m.goLive()
	}
}

func (m *Model) openFleetFilter() {
	m.open(&prompt{
		labels: []string{"Filter"}, hint: "Part of a group's name, state, protocol or verdict, or of a topic that it reads.",
		changed: func(text string) { m.fleet.filter = text }, accept: "open", submit: func([]string) error {
			m.read(func(state *group.State) { m.fleet.list(state, m.now()) }) // keys can come faster than frames
			m.openChosen()
			return nil
		},
	}, m.fleet.filter)
}

func (f *fleetPage) list(state *group.State, now time.Duration) *views.FleetList {
	if state.Fleet == nil {
		return nil
	}
	list := &views.FleetList{Groups: views.RankFleet(state.Fleet, now, f.filter, f.order), Order: f.order}
	f.drawn = f.drawn[:0]
	for _, g := range list.Groups {
		f.drawn = append(f.drawn, g.Name)
	}
	list.Cursor = f.cursor()
	return list
}

// fleetPace is the time between frames of the list: short enough for a flash while one is due.
func fleetPace(f *group.Fleet, now time.Duration) time.Duration {
	pace := time.Second
	for _, g := range f.Groups {
		if g.OffsetsAt == 0 && now-g.FirstSeen < restAfter {
			return 2 * tick // its first figures are on their way
		}
		if last := g.Last(); last != nil && now-last.Start < restAfter {
			pace = fleetTick
		}
	}
	return pace
}
