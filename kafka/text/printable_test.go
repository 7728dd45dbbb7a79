package text

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本": "plain é 日本", "a\x1b[2Jb": `a\x1b[2Jb`, "two\nlines": `two\nlines`,
		"\u009b31m": `\u009b31m`, "\u202egpj": `\u202egpj`, "\xff": `\ufffd`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		got := Printable(string(rapid.SliceOf(rapid.Byte()).Draw(r, "bytes")))
		if strings.ContainsFunc(got, unicode.IsControl) || Printable(got) != got {
			r.Fatalf("got %q", got)
		}
	})
}
