package postmortem

import (
	"fmt"
	"strings"
	"time"

	"partiscope/kafka/group"
)

const unknown = "unknown"

// name makes a name from the broker printable, and of a length that a page can hold.
func name(text string) string { return clip(text, 120) }

// sentence does the same for a text that has such names in it.
func sentence(text string) string { return clip(text, 600) }

// clip drops the middle, since names tend to differ at either end.
func clip(text string, longest int) string {
	runes := []rune(group.Printable(text))
	if len(runes) <= longest {
		return string(runes)
	}
	head := (longest - 1) / 2
	return string(runes[:head]) + "…" + string(runes[len(runes)-(longest-1-head):])
}

// number writes n with thousands separators.
func number[N int | int64](n N) string { return group.Number(n) }

// ifAny is blank for zero, so that a column of zeros is left out.
func ifAny[N int | int64](n N) string { return when(n != 0, number(n)) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func count[N int | int64](n N, noun string) string {
	return number(n) + " " + noun + when(n != 1, "s")
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return number(n) + " times"
}

func length(d time.Duration) string { return group.Seconds(d).String() }

// partitionSeconds drops the tenths once they no longer matter.
func partitionSeconds(d time.Duration) string {
	if d >= 100*time.Second {
		return number(int64(d.Round(time.Second) / time.Second))
	}
	return fmt.Sprintf("%.1f", d.Seconds())
}

// series joins items as "a, b and c".
func series(items []string) string {
	if n := len(items); n > 1 {
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

// someOf is a series of a few names, and a count of the rest.
func someOf(names []string) string {
	const few = 4
	var shown []string
	for _, text := range names[:min(len(names), few)] {
		shown = append(shown, name(text))
	}
	if len(names) > few {
		shown = append(shown, number(len(names)-few)+" more")
	}
	return series(shown)
}

func protocolName(protocol group.Protocol, assignor string) string {
	switch {
	case protocol == group.Consumer:
		return "KIP-848" + when(assignor != "", " ("+name(assignor)+")")
	case group.Eager(protocol, assignor):
		return "eager (" + assignor + ")"
	case assignor == "cooperative-sticky":
		return assignor
	}
	return name(string(protocol)) + when(assignor != "", " ("+name(assignor)+")")
}

// lagText says so if some partitions are left out of the sum.
func lagText(t group.Total) string {
	if t.Counted == 0 {
		return unknown
	}
	return when(t.Partial(), "at least ") + number(t.Sum)
}

// partitionList writes "orders 0–2, 5", or a count if that would be long.
func partitionList(partitions group.Partitions) string {
	const longest = 80
	var topics []string
	for _, topic := range partitions.Topics() {
		var runs []string
		for numbers := partitions[topic]; len(numbers) > 0; {
			n := 1
			for n < len(numbers) && numbers[n] == numbers[n-1]+1 {
				n++
			}
			runs = append(runs, fmt.Sprint(numbers[0])+when(n > 1, fmt.Sprint("–", numbers[n-1])))
			numbers = numbers[n:]
		}
		topics = append(topics, name(topic)+" "+strings.Join(runs, ", "))
	}
	switch list := strings.Join(topics, "; "); {
	case len(list) <= longest:
		return list
	case len(topics) == 1:
		return count(partitions.Len(), "partition") + " of " + name(partitions.Topics()[0])
	}
	return count(partitions.Len(), "partition") + " of " + count(len(topics), "topic")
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

func (c clock) at(t time.Duration) string { return c.began.Add(t).Format(c.layout) }
