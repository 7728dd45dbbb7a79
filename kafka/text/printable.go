package text

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Printable spells out control and invisible characters, such as \x1b and \n, so
// that text from a broker or a user cannot steer a terminal. Emoji stay whole.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	from := 0
	for _, emoji := range composedEmoji().FindAllStringIndex(text, -1) {
		escape(&out, text[from:emoji[0]])
		out.WriteString(text[emoji[0]:emoji[1]])
		from = emoji[1]
	}
	escape(&out, text[from:])
	return out.String()
}

// composedEmoji matches the emoji that have invisible characters inside: pictures with a
// zero-width joiner between them, and the flags of England, Scotland and Wales. Any other
// run of tag characters could hide text.
var composedEmoji = sync.OnceValue(func() *regexp.Regexp {
	const (
		picture = `[\x{2194}\x{2195}\x{2600}-\x{27BF}\x{2B1B}\x{1F300}-\x{1FAFF}]\x{FE0F}?`
		region  = `\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073}`
	)
	return regexp.MustCompile(picture + `(?:\x{200D}` + picture + `)+|\x{1F3F4}\x{E0067}\x{E0062}(?:` + region + `)\x{E007F}`)
})

func escape(out *strings.Builder, text string) {
	for _, r := range text {
		if unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
