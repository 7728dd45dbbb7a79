package views

import (
	"slices"

	"partiscope/kafka/group"
)

func (s *screen) members(a area) {
	g, t := s.group, s.Theme
	if len(s.Members) == 0 {
		a.centre(a.h/2, "no members", t.dim)
		return
	}
	list, cursor := page(s, a, s.Members, slices.Index(s.Members, s.Member), 1)
	heldWidth := 10
	if !s.state.Setup.Watching() { // who reads what is what a learner has come to see
		for _, m := range list {
			heldWidth = max(heldWidth, min(width(partitionList(g, m.Partitions()))+3, a.w/3))
		}
	}
	s.table(a, []column{
		{title: "member", width: max(len("member"), longestLabel(g.Members))},
		{title: "status", width: 10},
		{title: "partitions", width: heldWidth, grow: true},
		{title: "lag", width: 8, right: true},
		{title: "processed", width: s.ifPlaying(9), right: true, optional: 1},
		{title: "dups", width: s.ifPlaying(4), right: true, optional: 2},
		{title: "trend", width: 8, right: true, optional: 3},
		{title: "behind", width: 7, right: true, optional: 3},
		{title: "catch up", width: 8, right: true, optional: 4},
		{title: "host", width: 16, optional: 5},
		{title: "member id", width: 40, optional: 6},
	}, len(list), cursor, func(i int) []span {
		m := list[i]
		status := s.status(m, 10)
		if m.Status() == "consuming" {
			status.text = m.Status()
		}
		o, held := group.OutlookOf(m.Rows()), partitionList(g, m.Partitions())
		if len(g.Topics) > 1 && m.Owned() > 1 {
			held = number(m.Owned()) + ": " + held
		}
		if !g.OwnersKnown() {
			held = "not known"
		}
		return []span{
			{m.Label, s.memberStyle(m).bolder()}, status, {held, t.text}, {total(m.Lag(), 8), t.text},
			{reported(m, m.Processed), t.text}, {reported(m, m.Duplicates), t.text},
			s.trend(o), {estimate(o.Behind), t.text}, s.catchUp(o), {m.Host, t.dim}, {m.ID, t.dim},
		}
	})
}

// reported writes a figure that only an in-process member can tell.
func reported(m *group.Member, n int64) string {
	return offset(group.Offset{N: n, Known: m.Local})
}
