// Package words reads what people type in flags and files, and helps them when
// it is wrong.
package words

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Alternatives writes "a, b or c".
func Alternatives[T ~string](options []T) string {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = string(option)
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// Suggest says what was probably meant by a word that is not among the options:
// the nearest, or else all of them.
func Suggest[T ~string](typed string, options []T) string {
	if nearest := Nearest(typed, options); nearest != "" {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "want " + Alternatives(options)
}

// Nearest is the option of which typed may be a slip, or is empty.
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

// Number reads a whole number within limits.
func Number(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	return n, nil
}

// Duration reads a time such as 600ms or "2 s", where a bare number is seconds.
// A most of zero is no limit.
func Duration(text string, least, most time.Duration) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	number := text
	_, err := strconv.ParseFloat(number, 64)
	bare := err == nil
	if bare {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return 0, errors.New("want a duration such as 500ms, 10s or 2m")
	case value < least:
		return 0, fmt.Errorf("want at least %s", least)
	case most > 0 && value > most && bare && value/1000 <= most: // Kafka's own settings are in milliseconds
		return 0, fmt.Errorf("want at most %s; a bare number is seconds, so try %sms", most, number)
	case most > 0 && value > most:
		return 0, fmt.Errorf("want at most %s", most)
	}
	return value, nil
}
