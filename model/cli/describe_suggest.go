package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

// missingGroup is the error for a group that the cluster does not have.
type missingGroup struct{ error }

// noSuchGroup suggests the listed names that are nearest to name.
func noSuchGroup(name string, listings []group.Listing) error {
	const mostSuggestions = 3
	type candidate struct {
		name  string
		edits int
	}
	var near []candidate
	typed := strings.ToLower(name)
	for _, l := range listings {
		if l.Name == name {
			return missingGroup{fmt.Errorf("group %q is listed, but its coordinator does not have it: it may have just been deleted", name)}
		}
		listed := strings.ToLower(l.Name)
		edits := text.Distance([]rune(typed), []rune(listed))
		misspelled := edits <= min(3, (len(typed)+2)/3)
		partOfName := len(typed) > 2 && strings.Contains(listed, typed)
		if misspelled || partOfName {
			near = append(near, candidate{l.Name, edits})
		}
	}
	if len(near) == 0 {
		return missingGroup{fmt.Errorf("group %q does not exist: partiscope groups lists those that do", name)}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(a.edits, b.edits) })
	var quoted []string
	for _, c := range near[:min(len(near), mostSuggestions)] {
		quoted = append(quoted, strconv.Quote(c.name))
	}
	return missingGroup{fmt.Errorf("group %q does not exist: did you mean %s?", name, strings.Join(quoted, " or "))}
}
