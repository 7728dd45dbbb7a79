package group

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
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
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes "1 message" or "2 messages".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Quote writes a message as `"value"` or `"value" with key "key"`.
func Quote(key, value string) string {
	if key == "" {
		return `"` + value + `"`
	}
	return `"` + value + `" with key "` + key + `"`
}

// newLabel makes a short name for a member that runs elsewhere. Long ids in one
// group tend to differ at the end, so the end is what is kept.
func (g *Group) newLabel(polled *PolledMember) string {
	const longest = 16
	name := []rune(Printable(cmp.Or(polled.InstanceID, polled.ClientID, polled.ID)))
	base := string(name)
	if len(name) > longest {
		base = "…" + strings.TrimLeft(string(name[len(name)-longest+1:]), "-_.")
	}
	// Names made of capitals are the playground's own, used or not.
	reserved := !g.state.Setup.Watching() && !strings.ContainsFunc(base, func(r rune) bool { return r < 'A' || r > 'Z' })
	if !reserved && g.Member(base) == nil {
		return base
	}
	taken := make(map[string]bool, len(g.Members))
	for _, m := range g.Members {
		taken[m.Label] = true
	}
	for n := 2; ; n++ {
		if label := base + "#" + strconv.Itoa(n); !taken[label] {
			return label
		}
	}
}
