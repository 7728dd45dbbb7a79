package text

import (
	"fmt"
	"strings"
)

// Suggest says what was probably meant by a word that is not among the options:
// the nearest, or else all of them.
func Suggest[T ~string](typed string, options []T) string {
	if nearest := Nearest(typed, options); nearest != "" {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "want " + Alternatives(options)
}

// Nearest returns the option that typed is most likely a misspelling of, or is empty.
func Nearest[T ~string](typed string, options []T) T {
	const longest = 300
	runes := []rune(strings.ToLower(typed))
	runes = runes[:min(len(runes), longest)]
	nearest, fewest := T(""), min(3, (len(runes)+2)/3, len(runes)-1)+1
	for _, option := range options {
		if edits := Distance(runes, []rune(strings.ToLower(string(option)))); edits < fewest {
			nearest, fewest = option, edits
		}
	}
	return nearest
}

// Distance counts the insertions, deletions and replacements from a to b.
func Distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
