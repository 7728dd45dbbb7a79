package model

import (
	"partiscope/kafka/group"
	"partiscope/views"
)

func init() {
	pageMakers[views.Members] = func(base basePage) page { return membersPage{basePage: base} }
	pageMakers[views.Lag] = func(base basePage) page { return lagPage{basePage: base} }
	pageMakers[views.Log] = func(base basePage) page { return &scrollingPage{basePage: base, help: "scroll the partitions"} }
}

// membersPage lists the members in the lens's order.
type membersPage struct{ basePage }

func (p membersPage) keys() []binding {
	move := func(state *group.State, step int) {
		p.selection().moveMember(state, p.selection().lens.Sort(p.selection().members(state)), step)
	}
	return p.movingKeys("select a member", move, move)
}

func (p membersPage) show(state *group.State, frame *views.Frame) {
	frame.Members = frame.Lens.Sort(frame.Members)
	frame.Member = p.selection().selected(state, frame.Members)
}

func (membersPage) details() views.Overlay { return views.MemberDetails }

// lagPage has no members to show the details of.
type lagPage struct{ basePage }

func (lagPage) details() views.Overlay { return views.PartitionDetails }

// scrollingPage is a list with no cursor.
type scrollingPage struct {
	basePage
	help  string
	first int
}

func (p *scrollingPage) keys() []binding {
	scroll := func(_ *group.State, step int) {
		p.first = clamp(p.first+step, p.navigator.terminal.picture.MaxScroll+1)
	}
	return p.movingKeys(p.help, scroll, p.moveMember)
}

func (p *scrollingPage) show(_ *group.State, frame *views.Frame) { frame.Scroll = p.first }
