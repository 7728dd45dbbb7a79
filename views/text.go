package views

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// width is how many cells text takes on the canvas.
func width(text string) int {
	cells := 0
	for _, r := range group.Printable(text) {
		cells += runeWidth(r)
	}
	return cells
}

func spansWidth(parts []span) int {
	cells := 0
	for _, part := range parts {
		cells += width(part.text)
	}
	return cells
}

// clip shortens text to at most w cells, ending in …
func clip(text string, w int) string {
	if width(text) <= w {
		return text
	}
	text, cells := group.Printable(text), 0
	for i, r := range text {
		if cells += runeWidth(r); cells >= w && w > 0 {
			return text[:i] + "…"
		}
	}
	return ""
}

// clipStart shortens text from the front, since ids tend to differ at the end.
func clipStart(text string, w int) string {
	if width(text) <= w {
		return text
	}
	runes := []rune(text)
	for len(runes) > 0 && width(string(runes)) >= w {
		runes = runes[1:]
	}
	return "…" + string(runes)
}

// shortLabel shortens a member's label to its last whole parts, such as pod1 of
// billing-7d9f-pod1, or else to its last characters.
func shortLabel(label string, w int) string {
	for rest := label; ; {
		if width(rest) <= w && (rest == label || width(rest) > min(2, w/2)) {
			return rest
		}
		at := strings.IndexAny(rest, "-_.:/")
		if at < 0 && rest == label && !strings.ContainsAny(label, "…0123456789") {
			return clip(label, w) // a plain word is known by its start
		}
		if at < 0 {
			return clipStart(label, w)
		}
		rest = rest[at+1:]
	}
}

// distinctLabels shortens the members' labels, and numbers those that come out
// the same by their order of arrival.
func distinctLabels(members []*group.Member, w int) []string {
	labels, firstWith, clash := make([]string, len(members)), map[string]string{}, map[string]bool{}
	for i, m := range members {
		labels[i] = shortLabel(m.Label, w)
		if other, taken := firstWith[labels[i]]; taken && other != m.Label {
			clash[labels[i]] = true
		}
		firstWith[labels[i]] = m.Label
	}
	for i, m := range members {
		if n := strconv.Itoa(m.Arrival + 1); clash[labels[i]] {
			labels[i] = fit(w, clip(m.Label, w-len(n))+n, n)
		}
	}
	return labels
}

// fit returns the first of the choices that is at most w cells, or nothing.
func fit(w int, choices ...string) string {
	for _, choice := range choices {
		if width(choice) <= w {
			return choice
		}
	}
	return ""
}

// wrap breaks text into lines of at most w cells, between words.
func wrap(text string, w int) []string { return pack(strings.Fields(text), " ", w) }

// pack joins items into lines of at most w cells, and splits none.
func pack(items []string, separator string, w int) []string {
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && width(lines[last])+width(separator)+width(item) <= w {
			lines[last] += separator + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

func number[N int | int64](n N) string { return group.Number(n) }

// shortNumber writes n in at most w cells, as 12k, .3M or 3M if it must. It never
// rounds down to zero.
func shortNumber(n int64, w int) string {
	choices := []string{number(n), strconv.FormatInt(n, 10)}
	unit := int64(1)
	for _, suffix := range []string{"k", "M", "G"} {
		if unit *= 1000; n >= unit {
			choices = append(choices, fmt.Sprint(n/unit, suffix))
		} else if n >= unit/10 {
			choices = append(choices, fmt.Sprint(".", n/(unit/10), suffix))
		}
	}
	return fit(w, choices...)
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

// offset writes what is unknown as a dash.
func offset(o group.Offset) string {
	if !o.Known {
		return "-"
	}
	return number(o.N)
}

// total writes a sum of lags, with a + if some partitions are left out of it.
func total(t group.Total, w int) string {
	switch {
	case t.Counted == 0:
		return "-"
	case t.Unknown > 0:
		return shortNumber(t.Sum, w-1) + "+"
	}
	return shortNumber(t.Sum, w)
}

func seconds(d time.Duration) string { return group.Seconds(d).String() }

// ticking writes a duration that is counting on screen, so never in ms.
func ticking(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f s", max(d, 0).Seconds())
	}
	return seconds(d)
}

// partitionList writes partitions as [0, 1], naming topics if there are several.
func partitionList(g *group.Group, partitions group.Partitions) string {
	var parts []string
	for _, topic := range partitions.Topics() {
		list := group.FormatList(partitions[topic])
		if len(g.Topics) > 1 {
			list = topic + " " + list
		}
		parts = append(parts, list)
	}
	return strings.Join(parts, " ")
}

// window returns the first of the visible items that keeps the cursor in view.
func window(cursor, visible, items int) int {
	return max(0, min(cursor-visible/2, items-visible))
}
