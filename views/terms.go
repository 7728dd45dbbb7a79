package views

import (
	"cmp"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/views/internal/ui"
)

// terms are the words that differ with the type of a group.
type terms struct{ owns, owner, committed string }

func termsOf(g *group.Group) terms {
	if g.Protocol == input.ShareProtocol {
		return terms{"holds", "holder", "start"}
	}
	return terms{"owns", "owner", "committed"}
}

// load says in at most w cells how much a member has been given.
func load(s *screen, m *group.Member, w int) string {
	n := m.HeldCount()
	phrase := termsOf(s.group).owns + " " + text.Number(n)
	if m.Thread != nil {
		n = m.Thread.Tasks.Active.Len()
		phrase = text.Count(n, "task")
	}
	return cmp.Or(ui.FirstFit(w-1, phrase), text.Short(int64(n), w))
}
