package report

import (
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

const unknown = "unknown"

// safeName makes a name from the broker printable, and of a length that a page can hold.
func safeName(s string) string { return clip(s, 120) }

// safeSentence does the same for a text that has such names in it.
func safeSentence(s string) string { return clip(s, 1200) }

// clip makes s printable and shortens it by dropping the middle, since names tend to differ at
// either end.
func clip(s string, longest int) string {
	runes := []rune(text.Printable(s))
	if len(runes) <= longest {
		return string(runes)
	}
	head := (longest - 1) / 2
	return string(runes[:head]) + "…" + string(runes[len(runes)-(longest-1-head):])
}

// numberOrBlank is blank for zero, so that a column of zeros is left out.
func numberOrBlank[N int | int64](n N) string { return text.If(n != 0, text.Number(n)) }

func bracketed(s string) string { return text.If(s != "", " ("+s+")") }

// safeNames lists the first few names, each through safeName, and counts the rest.
func safeNames(names []string) string {
	const few = 4
	safe := make([]string, len(names))
	for i, name := range names[:min(len(names), few)] {
		safe[i] = safeName(name)
	}
	return text.SomeOf(safe, few)
}

// lagText writes a total lag, with "at least" if some partitions' lag is unknown.
func lagText(t group.Total) string {
	if t.Counted == 0 {
		return unknown
	}
	return text.If(t.Partial(), "at least ") + text.Number(t.Sum)
}

// partitionList writes "orders 0–2, 5", or a count if that would be long.
func partitionList(partitions input.Partitions) string {
	const longest = 80
	var topics []string
	for _, topic := range partitions.Topics() {
		numbers := slices.Sorted(slices.Values(partitions[topic]))
		topics = append(topics, safeName(topic)+" "+text.Ranges(numbers, 2, "–"))
	}
	switch list := strings.Join(topics, "; "); {
	case len(list) <= longest:
		return list
	case len(topics) == 1:
		return text.Count(partitions.Len(), "partition") + " of " + safeName(partitions.Topics()[0])
	}
	return text.Count(partitions.Len(), "partition") + " of " + text.Count(len(topics), "topic")
}

// clock writes times of day, with the date if the recording has more than one.
type clock struct {
	began  time.Time
	layout string
}

func newClock(began time.Time, end time.Duration) clock {
	if began.Format(time.DateOnly) != began.Add(end).Format(time.DateOnly) {
		return clock{began, "Jan 2 " + time.TimeOnly}
	}
	return clock{began, time.TimeOnly}
}

// at also gives the date of a time on a day before the recording, as a finding's onset can be.
func (c clock) at(t time.Duration) string {
	if t < 0 && c.layout == time.TimeOnly {
		c = newClock(c.began, t)
	}
	return c.began.Add(t).Format(c.layout)
}
