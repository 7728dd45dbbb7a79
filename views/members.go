package views

import (
	"slices"

	"partiscope/kafka/group"
)

func (s *screen) members(a area) {
	g, t := s.group, s.Theme
	if len(g.Members) == 0 {
		a.centre(a.h/2, "no members", t.dim)
		return
	}
	list, cursor := page(s, a, g.Members, slices.Index(g.Members, s.Member), 1)
	s.table(a, []column{
		{title: "member", width: max(len("member"), longestLabel(g.Members))},
		{title: "status", width: 12},
		{title: "partitions", width: 12, grow: true},
		{title: "lag", width: 8, right: true},
		{title: "processed", width: 9, right: true, optional: 1},
		{title: "dups", width: 4, right: true, optional: 2},
		{title: "host", width: 16, optional: 4},
		{title: "member id", width: 40, optional: 5},
	}, len(list), cursor, func(i int) []span {
		m := list[i]
		status := s.status(m, 12)
		if m.Status() == "consuming" {
			status.text = m.Status()
		}
		return []span{
			{m.Label, s.memberStyle(m).bolder()}, status, {partitionList(g, m.Partitions()), t.text}, {total(m.Lag(), 8), t.text},
			{reported(m, m.Processed), t.text}, {reported(m, m.Duplicates), t.text}, {m.Host, t.dim}, {m.ID, t.dim},
		}
	})
}

// reported writes a figure that only an in-process member can tell.
func reported(m *group.Member, n int64) string {
	return offset(group.Offset{N: n, Known: m.Local})
}
