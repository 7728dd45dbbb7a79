// Package text writes numbers, lengths of time and lists for people, makes names safe to
// print, and reads the numbers that people type.
package text

import (
	"fmt"
	"math"
	"strconv"
)

// Unknown stands for a figure that is not known.
const Unknown = "-"

// Number writes n with thousands separators.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes "1 message" or "2,000 messages".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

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

// Rate writes a number a second.
func Rate(perSecond float64) string {
	if perSecond < 10 {
		return fmt.Sprintf("%.1f/s", perSecond)
	}
	return Short(int64(math.Round(perSecond)), 5) + "/s"
}

// Times writes "once", "twice" or "3 times".
func Times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return Number(n) + " times"
}
