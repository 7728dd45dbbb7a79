package model

import (
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/views"
)

// navigator is where the user is looking within a group: the page, the selection and the zoom.
type navigator struct {
	terminal *terminal
	reply    *reply
	overlays *overlays
	playhead *playhead

	tab       views.Tab
	page      page
	selection selection
	zoom      zoom
}

// zoom is the charts' scale. Until it is set, they fit what has happened.
type zoom struct {
	set   bool
	level int
}

func (n *navigator) narrowingKeys() []binding {
	return []binding{
		{
			keys: bind("/"), run: plain(n.openFilter),
			section: sectionNarrowing, name: "/", help: "filter by topic, member or host", hint: "filter", rank: 1, hinted: isWatch,
		}, {
			keys: bind("o"), run: plain(n.nextOrder),
			section: sectionNarrowing, name: "o", help: "order by lag, time behind, trend", hint: "order", rank: 3, hinted: isWatch,
		}, {
			keys: bind("z", "Z"), run: withKey(n.fold),
			section: sectionNarrowing, name: "z Z", help: "fold this topic, or all", hint: "fold", rank: 4, hinted: isWatch,
		},
		{keys: bind("i"), run: plain(n.zoom.next), section: sectionNarrowing, name: "i", help: "next time scale, or fit again"},
		{
			keys: plusMinusKeys, run: withKey(func(key string) { n.zoom.step(isPlus(key), n.terminal.picture.Span) }), disabled: needsWatch,
			section: sectionNarrowing, name: "+ -", help: "zoom the charts in or out", hint: "zoom", rank: 13,
		},
	}
}

func (n *navigator) tabKeys() []binding {
	return []binding{
		{keys: bind("tab", "shift+tab"), run: withKey(n.changeTab), section: sectionLooking, name: "tab", help: "next view; shift+tab back", hint: "views", rank: 2},
		{keys: digitKeys, run: withKey(n.changeTab), section: sectionLooking, name: "1-9 0", help: "go to a view"},
	}
}

// withGroup calls use with the group on the screen, if there is one yet.
func (n *navigator) withGroup(use func(*group.State, *group.Group)) {
	n.playhead.read(func(state *group.State) {
		if g := n.selection.groupIn(state); g != nil {
			use(state, g)
		}
	})
}

func (n *navigator) show(state *group.State, frame *views.Frame) {
	frame.Tab, frame.Lens, frame.Zoom, frame.Zoomed = n.tab, n.selection.lens, n.zoom.level, n.zoom.set
	if state.Fleet == nil && n.selection.groupIn(state) != nil {
		n.selection.show(state, frame)
		n.page.show(state, frame)
	}
}

// turnTo shows a page from its start.
func (n *navigator) turnTo(tab views.Tab) {
	n.tab, n.page = tab, newPage(n, tab)
	closeAll[details](n.overlays)
}

func (n *navigator) tabs() (tabs []views.Tab) {
	n.playhead.read(func(state *group.State) { tabs = views.Tabs(state.Setup) })
	return tabs
}

func (n *navigator) changeTab(key string) {
	tabs := n.tabs()
	at := slices.Index(tabs, n.tab)
	switch key {
	case "tab":
		at = (at + 1) % len(tabs)
	case "shift+tab":
		at = (at + len(tabs) - 1) % len(tabs)
	default:
		at = clamp(slices.Index(digitKeys, key), len(tabs))
	}
	n.turnTo(tabs[at])
}

// selectGroup turns to one of a playground's groups, with nothing in it selected.
func (n *navigator) selectGroup(index int) { n.selection = selection{group: index} }

func (n *navigator) nextGroup() {
	n.withGroup(func(state *group.State, g *group.Group) {
		switch {
		case len(state.Groups) == 1:
			n.reply.refuse("There is only one group.")
		case n.tab == views.Compare:
			n.selectGroup(0)
			n.turnTo(views.Grid)
		default:
			n.selectGroup((slices.Index(state.Groups, g) + 1) % len(state.Groups))
			n.page = newPage(n, n.tab)
		}
	})
}

// goBack clears the filter or else turns to the first page, and reports whether it did either.
func (n *navigator) goBack() bool {
	switch home := n.tabs()[0]; {
	case n.selection.lens.Filter != "":
		n.setFilter("")
	case n.tab != home:
		n.turnTo(home)
	default:
		return false
	}
	return true
}

// clearSelection drops the selection, the filter and the zoom, and stays with the group.
func (n *navigator) clearSelection() {
	n.selectGroup(n.selection.group)
	n.zoom = zoom{}
}

func (n *navigator) toggleDetails() {
	if _, open := n.overlays.top().(details); open {
		closeAll[details](n.overlays)
	} else {
		n.overlays.push(details{n})
	}
}

// click selects something on the page, or opens its details if it was selected already.
func (n *navigator) click(target any) {
	if _, isRebalance := target.(views.RebalanceNumber); isRebalance && n.tab != views.Rebalances {
		n.turnTo(views.Rebalances)
	}
	n.withGroup(func(state *group.State, _ *group.Group) {
		alreadySelected := n.page.click(state, target)
		if alreadySelected && n.overlays.top() == nil {
			n.overlays.push(details{n})
		}
	})
}

func (n *navigator) openFilter() {
	n.overlays.openPrompt(&prompt{
		labels: []string{"Filter"}, initial: n.selection.lens.Filter,
		hint:      "Part of a topic, of a partition such as orders-3, or of a member's id or host.",
		enterHint: "keep", onChange: n.setFilter, submit: func([]string) error { return nil },
	})
}

func (n *navigator) setFilter(typed string) {
	n.selection.changeLens(func(l *views.Lens) { l.Filter = typed })
}

func (n *navigator) nextOrder() {
	n.selection.changeLens(func(l *views.Lens) { l.Order = (l.Order + 1) % views.OrderCount })
	n.selection.onPartition = false // so that the worst is in view
}

func (n *navigator) fold(key string) {
	n.withGroup(func(state *group.State, _ *group.Group) { n.selection.fold(state, key == "Z") })
}

// step goes to the nearest scale that shows less, or more, than the picture does.
func (z *zoom) step(in bool, shown time.Duration) {
	if z.set {
		shown = views.ZoomSpan(z.level)
	}
	for level := range views.ZoomLevels {
		if span := views.ZoomSpan(level); in && span < shown {
			*z = zoom{true, level}
		} else if !in && span > shown {
			*z = zoom{true, level}
			return
		}
	}
}

func (z *zoom) next() {
	switch {
	case !z.set:
		z.set = true
	case z.level < views.ZoomLevels-1:
		z.level++
	default:
		*z = zoom{}
	}
}
