// Package prose writes numbers, lengths of time and lists for people.
package prose

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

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

// Names joins a few names as "A, B and C", and counts more as "12 members".
func Names(names []string, plural string) string {
	switch n := len(names); {
	case n > 3:
		return fmt.Sprintf("%d %s", n, plural)
	case n > 1:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

// Length writes a length of time in whole units: "45 s", "2 min 5 s", "1 h 3 min".
func Length(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Agree picks the words that go with n things.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Wide reports whether an estimate's bounds are too far apart for it to stand alone.
func Wide(likely, least, most time.Duration) bool { return most-least > max(likely/2, time.Second) }

// Bounds writes two times in whole seconds, rounded outwards, such as "3 to 41".
func Bounds(least, most time.Duration) string {
	return Number(int64(least/time.Second)) + " to " + Number(int64((most+time.Second-1)/time.Second))
}
