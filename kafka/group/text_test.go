package group_test

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"partiscope/kafka/group"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本": "plain é 日本", "a\x1b[2Jb": `a\x1b[2Jb`, "two\nlines": `two\nlines`,
		"\u009b31m": `\u009b31m`, "\u202egpj": `\u202egpj`, "\xff": `\ufffd`,
	} {
		if got := group.Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		got := group.Printable(string(rapid.SliceOf(rapid.Byte()).Draw(r, "bytes")))
		if strings.ContainsFunc(got, unicode.IsControl) || group.Printable(got) != got {
			r.Fatalf("got %q", got)
		}
	})
}

func TestFormats(t *testing.T) {
	for got, want := range map[string]string{
		group.FormatList([]int32{0, 1, 2}):                    "[0, 1, 2]",
		group.FormatList([]int32{0, 2, 3, 4, 5, 6, 7, 8, 11}): "[0, 2-8, 11]",
		group.Seconds(4 * time.Millisecond).String():          "4 ms",
		group.Seconds(630 * time.Millisecond).String():        "0.6 s",
		group.Seconds(125 * time.Second).String():             "2 min 5 s",
		group.Names([]string{"A", "B", "C"}, "members"):       "A, B and C",
		group.Names([]string{"A", "B", "C", "D"}, "members"):  "4 members",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
