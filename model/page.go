package model

import (
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views"
)

// page is the state and the behaviour of one tab. views has the registry, and draws it.
type page interface {
	keys() []binding
	// click acts on a target of the mouse, and reports whether it was selected already.
	click(m *Model, state *group.State, target any) (already bool)
	// details says what enter opens.
	details(*Model) views.Overlay
	// show adds the page's state to a frame, which has the selection.
	show(*Model, *group.State, *views.Frame)
}

// pageMakers has the pages that are more than a partitionsPage. Each adds itself.
var pageMakers = map[views.Tab]func() page{}

func newPage(tab views.Tab) page {
	if maker := pageMakers[tab]; maker != nil {
		return maker()
	}
	return partitionsPage{}
}

// turnTo shows a page from its start.
func (m *Model) turnTo(tab views.Tab) {
	m.tab, m.page = tab, newPage(tab)
	closeAll[details](m)
}

func (m *Model) changeTab(key string) {
	var tabs []views.Tab
	m.read(func(state *group.State) { tabs = views.Tabs(state.Setup) })
	at := slices.Index(tabs, m.tab)
	switch key {
	case "tab":
		at = (at + 1) % len(tabs)
	case "shift+tab":
		at = (at + len(tabs) - 1) % len(tabs)
	default:
		at = clamp(slices.Index(digits, key), len(tabs))
	}
	m.turnTo(tabs[at])
}

// step is how far a key moves along a list.
func (m *Model) step(key string) int {
	const far = 1 << 30
	page := max(2, m.height/3)
	return map[string]int{
		"up": -1, "k": -1, "left": -1, "h": -1, "down": 1, "j": 1, "right": 1, "l": 1, "pgup": -page, "pgdown": page, "home": -far, "end": far,
	}[key]
}

// mover moves a cursor by some steps.
type mover func(m *Model, state *group.State, step int)

// movingKeys are the keys of a page on which up and down do as the help says.
func movingKeys(help string, moveAlong, moveAcross mover) []binding {
	run := func(move mover) action {
		return withKey(func(m *Model, key string) {
			m.withGroup(func(state *group.State, _ *group.Group) { move(m, state, m.step(key)) })
		})
	}
	return []binding{
		{Binding: bind(across...), run: run(moveAcross), section: around, name: "← → h l", help: "select a member"},
		{Binding: bind(along[:4]...), run: run(moveAlong), section: around, name: "↑ ↓ k j", help: help},
		{Binding: bind(along[4:6]...), run: run(moveAlong), section: around, name: "pgup pgdn", help: "many at a time"},
		{Binding: bind(along[6:]...), run: run(moveAlong), section: around, name: "home end", help: "first, last"},
		{
			Binding: bind("enter"), run: plain((*Model).toggleDetails),
			section: around, name: "enter", help: "details of the selection", hint: "details", rank: 12,
		},
	}
}

// partitionsPage has the partitions along and the members across, as the grid does.
// Other pages embed it for what they leave unchanged.
type partitionsPage struct{}

func (partitionsPage) keys() []binding {
	return movingKeys("select a partition", func(m *Model, state *group.State, step int) { m.selection.movePartition(state, step) }, moveMember)
}

func moveMember(m *Model, state *group.State, step int) {
	m.selection.moveMember(state, m.selection.members(state), step)
}

func (partitionsPage) click(m *Model, state *group.State, target any) (already bool) {
	s := &m.selection
	switch target := target.(type) {
	case input.TopicPartition:
		already = s.rowFocus && s.partition == target
		s.pickPartition(target)
	case *group.Member:
		if slices.Contains(s.in(state).Members, target) { // it may have gone since it was drawn
			already = !s.rowFocus && s.member == target
			s.pickMember(target)
		}
	}
	return already
}

func (partitionsPage) details(m *Model) views.Overlay { return m.selection.details() }

func (partitionsPage) show(*Model, *group.State, *views.Frame) {}
