package views

import (
	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// groupTerms are the words that differ with the type of a group.
type groupTerms struct{ owns, owner, committed string }

func termsOf(g *group.Group) groupTerms {
	if g.Protocol == input.ShareProtocol {
		return groupTerms{"holds", "holder", "start"}
	}
	return groupTerms{"owns", "owner", "committed"}
}
