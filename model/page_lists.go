package model

import (
	"partiscope/kafka/group"
	"partiscope/views"
)

func init() {
	pageMakers[views.Members] = func() page { return membersPage{} }
	pageMakers[views.Lag] = func() page { return lagPage{} }
	pageMakers[views.Findings] = func() page { return &scrollingPage{help: "scroll the findings"} }
	pageMakers[views.Log] = func() page { return &scrollingPage{help: "scroll the partitions"} }
}

// membersPage lists the members in the lens's order.
type membersPage struct{ partitionsPage }

func (membersPage) keys() []binding {
	move := func(m *Model, state *group.State, step int) {
		m.selection.moveMember(state, m.selection.lens.Sort(m.selection.members(state)), step)
	}
	return movingKeys("select a member", move, move)
}

func (membersPage) show(m *Model, state *group.State, frame *views.Frame) {
	frame.Members = frame.Lens.Sort(frame.Members)
	frame.Member = m.selection.selected(state, frame.Members)
}

func (membersPage) details(*Model) views.Overlay { return views.MemberDetails }

// lagPage has no members to show the details of.
type lagPage struct{ partitionsPage }

func (lagPage) details(*Model) views.Overlay { return views.PartitionDetails }

// scrollingPage is a list with no cursor.
type scrollingPage struct {
	partitionsPage
	help  string
	first int
}

func (p *scrollingPage) keys() []binding {
	scroll := func(m *Model, _ *group.State, step int) { p.first = clamp(p.first+step, m.picture.MostScroll+1) }
	return movingKeys(p.help, scroll, moveMember)
}

func (p *scrollingPage) show(_ *Model, _ *group.State, frame *views.Frame) { frame.Scroll = p.first }
