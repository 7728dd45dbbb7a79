// Package format writes numbers, times and Kafka's names for people.
package format

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// Unknown stands for a figure that is not known.
const Unknown = "-"

// Number writes n with thousands separators.
func Number[N int | int64](n N) string { return group.Number(n) }

// Short writes n in at most w cells, as 12k, .3M or 3M if it must. It never rounds
// down to zero.
func Short(n int64, w int) string {
	if whole := Number(n); len(whole) <= w {
		return whole
	}
	choices := []string{strconv.FormatInt(n, 10)}
	unit := int64(1)
	for _, suffix := range []string{"k", "M", "G"} {
		if unit *= 1000; n >= unit {
			choices = append(choices, fmt.Sprint(n/unit, suffix))
		} else if n >= unit/10 {
			choices = append(choices, fmt.Sprint(".", n/(unit/10), suffix))
		}
	}
	for _, choice := range choices {
		if len(choice) <= w {
			return choice
		}
	}
	return ""
}

// Count writes "1 member" or "1,200 members".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Offset writes an offset that may be unknown.
func Offset(o group.Offset) string {
	if !o.Known {
		return Unknown
	}
	return Number(o.N)
}

// Total writes a sum of lags in w cells, with a + if partitions are left out of it.
func Total(t group.Total, w int) string {
	switch {
	case t.Counted == 0:
		return Unknown
	case t.Unknown > 0:
		return Short(t.Sum, w-1) + "+"
	}
	return Short(t.Sum, w)
}

// Rate writes a number a second.
func Rate(perSecond float64) string {
	if perSecond < 10 {
		return fmt.Sprintf("%.1f/s", perSecond)
	}
	return Short(int64(math.Round(perSecond)), 5) + "/s"
}

// Duration writes a length of time as events do.
func Duration(d time.Duration) string { return group.Seconds(d).String() }

// Ticking writes a duration that is counting on screen, so never in ms.
func Ticking(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f s", max(d, 0).Seconds())
	}
	return Duration(d)
}

// Roughly writes a duration in whole seconds, minutes or hours.
func Roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

// Estimate writes a time no more exactly than it is known.
func Estimate(e group.Estimate) string {
	switch d := e.Time; {
	case !e.Known:
		return Unknown
	case d == 0:
		return "0 s"
	case d < time.Second:
		return "<1 s"
	case d < 1000*time.Hour:
		return "~" + Roughly(d)
	}
	return ">1000 h"
}

// Protocol names a protocol together with its assignor.
func Protocol(protocol group.Protocol, assignor string) string {
	switch {
	case protocol == group.Consumer && assignor != "":
		return "KIP-848 (" + assignor + ")"
	case protocol == group.Consumer:
		return "KIP-848"
	case protocol.HasEpochs() && assignor != "":
		return string(protocol) + " (" + assignor + ")"
	case group.Eager(protocol, assignor):
		return "eager (" + assignor + ")"
	case assignor == "":
		return string(protocol)
	}
	return assignor
}

// Broker names the first of some bootstrap addresses.
func Broker(addresses string) string {
	first, _, more := strings.Cut(addresses, ",")
	if more {
		first += ",…"
	}
	return "broker " + first
}

// Partitions writes partitions as [0, 1], naming topics if the group has several.
func Partitions(g *group.Group, partitions group.Partitions) string {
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

// Took writes how long a rebalance took, with a ~ if that comes from polls.
func Took(r *group.Rebalance, now time.Duration) string {
	switch {
	case r.Partial:
		return "?"
	case r.Estimated:
		return "~" + Ticking(max(r.Duration(now), 100*time.Millisecond)) // polls cannot tell less
	}
	return Duration(max(r.Duration(now), time.Millisecond))
}

// Pause writes partition-seconds and their unit, with a ~ if they are estimated,
// and with their bounds if those are far apart.
func Pause(p group.Pause, estimated bool, unit string) string {
	text := fmt.Sprintf("%.1f", p.Likely.Seconds())
	if p.Likely >= 100*time.Second || estimated && p.Likely >= 10*time.Second || p.Wide() && p.Likely >= time.Second {
		text = Number(int64(p.Likely.Round(time.Second) / time.Second))
	}
	if estimated {
		text = "~" + text
	}
	if text += " " + unit; p.Wide() {
		text += " (" + p.Range() + ")"
	}
	return text
}

// Members names a few members, and counts more.
func Members(members []*group.Member) string {
	labels := make([]string, len(members))
	for i, m := range members {
		labels[i] = m.Label
	}
	return group.Names(labels, "members")
}

// Subject names members, with the words that agree with their number.
func Subject(members []*group.Member, one, many string) string {
	if len(members) == 1 {
		return Members(members) + " " + one
	}
	return Members(members) + " " + many
}

// If returns text if the condition holds, and otherwise nothing.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Join puts a separator between those of the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
