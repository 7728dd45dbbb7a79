package model

import (
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/views"
)

// selection is what the user has picked. Its zero value follows the newest
// running member, and the newest entry of a history.
type selection struct {
	// label outlives member, which a restart or a change of mode replaces.
	member *group.Member
	label  string

	row      int
	rowFocus bool
	// anchor numbers the history entry that the view is held at, from 1.
	anchor int
}

// picked is the member that the user chose, or nil if it is no more.
func (s *selection) picked(g *group.Group) *group.Member {
	if s.member != nil && s.member.Phase != group.Gone && slices.Contains(g.Members, s.member) {
		return s.member
	}
	return g.Member(s.label)
}

func (s *selection) selected(g *group.Group) *group.Member {
	if m := s.picked(g); m != nil {
		return m
	}
	for _, m := range slices.Backward(g.Members) {
		if m.Local && m.Running() {
			return m
		}
	}
	if len(g.Members) == 0 {
		return nil
	}
	return g.Members[len(g.Members)-1]
}

// target names the member that an action is for, and moves the selection on.
// With no pick it leaves the choice of the newest to the lab, which already
// knows of keys that the State has yet to show.
func (s *selection) target(state *group.State, kind lab.ActionKind) (label string) {
	if g := state.Main(); g != nil && s.picked(g) != nil {
		label = s.label
	}
	switch kind {
	case lab.Add, lab.Stop, lab.Kill:
		s.member, s.label = nil, ""
	case lab.Restart:
		s.member = nil
	}
	return label
}

func (s *selection) moveMember(state *group.State, step int) {
	if g := state.Main(); g != nil && len(g.Members) > 0 {
		s.member = g.Members[clamp(slices.Index(g.Members, s.selected(g))+step, len(g.Members))]
		s.label, s.rowFocus = s.member.Label, false
	}
}

func (s *selection) moveAlong(state *group.State, tab views.Tab, step int) {
	g := state.Main()
	if g == nil {
		return
	}
	switch total, held := history(state, tab); {
	case held > 0:
		s.anchor = total - clamp(s.back(total, held)-step, held)
		if s.anchor == total {
			s.anchor = 0
		}
	case tab == views.Members:
		s.moveMember(state, step)
	case s.rowFocus || step > 1 || step < -1:
		s.row, s.rowFocus = clamp(s.row+step, len(g.Rows)), true
	default:
		s.rowFocus = true
	}
}

// history counts the entries that a view has ever had, and those still held.
func history(state *group.State, tab views.Tab) (total, held int) {
	switch g := state.Main(); {
	case tab == views.Events:
		return state.EventCount, len(state.Events)
	case tab == views.Messages:
		return state.MessageCount, len(state.Messages)
	case tab == views.Rebalances && g.Last() != nil:
		return g.Last().Number, len(g.Rebalances)
	}
	return 0, 0
}

func (s *selection) back(total, held int) int {
	if s.anchor == 0 {
		return 0
	}
	return clamp(total-s.anchor, held)
}

func (s *selection) apply(state *group.State, frame *views.Frame) {
	if g := state.Main(); g != nil {
		frame.Member, frame.Row, frame.RowFocus = s.selected(g), clamp(s.row, len(g.Rows)), s.rowFocus
		frame.Back = s.back(history(state, frame.Tab))
	}
}

// clamp brings an index into a list of n.
func clamp(index, n int) int { return max(0, min(index, n-1)) }
