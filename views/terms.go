package views

import (
	"cmp"

	"partiscope/kafka/group"
	"partiscope/views/internal/format"
	"partiscope/views/internal/ui"
)

// terms are the words that differ with the type of a group.
type terms struct{ owns, owner, committed string }

func termsOf(g *group.Group) terms {
	if g.Protocol == group.ShareProtocol {
		return terms{"holds", "holder", "start"}
	}
	return terms{"owns", "owner", "committed"}
}

// load says in at most w cells how much a member has been given.
func load(s *screen, m *group.Member, w int) string {
	n := m.HeldCount()
	text := termsOf(s.group).owns + " " + format.Number(n)
	if m.Thread != nil {
		n = m.Thread.Tasks.Active.Len()
		text = format.Count(n, "task")
	}
	return cmp.Or(ui.FirstFit(w-1, text), format.Short(int64(n), w))
}
