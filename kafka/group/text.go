package group

import (
	"strconv"
	"strings"
	"unicode"

	"partiscope/kafka/internal/prose"
)

// Printable spells out control and invisible characters, such as \x1b and \n, so
// that text from a broker or a user cannot steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

// Number writes n with thousands separators.
func Number[N int | int64](n N) string { return prose.Number(n) }

// Count writes "1 message" or "2,000 messages".
func Count[N int | int64](n N, noun string) string { return prose.Count(n, noun) }

// Names joins a few names as "A, B and C", and counts more as "12 members".
func Names(names []string, plural string) string { return prose.Names(names, plural) }

// Quote writes a message as `"value"` or `"value" with key "key"`.
func Quote(key, value string) string {
	if key == "" {
		return `"` + value + `"`
	}
	return `"` + value + `" with key "` + key + `"`
}
