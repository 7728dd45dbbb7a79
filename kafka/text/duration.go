package text

import (
	"fmt"
	"strconv"
	"time"
)

// Duration writes a length of time as exactly as people care: "4 ms", "0.6 s", "2 min 5 s".
func Duration(d time.Duration) string {
	switch {
	case d <= 0:
		return "0 s"
	case d < 95*time.Millisecond:
		return fmt.Sprintf("%d ms", max(1, d.Milliseconds()))
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return Length(d)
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

// Ticking writes a duration that counts up on the screen. It uses no milliseconds, which would
// change too fast to read.
func Ticking(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f s", max(d, 0).Seconds())
	}
	return Duration(d)
}

// Roughly writes a duration in whole seconds, minutes, hours or days.
func Roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 100*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f d", d.Hours()/24)
}

// FlagDuration writes a length of time as a flag would take it: "300ms", "1m5s".
// It truncates to whole seconds, or to tenths below one second.
func FlagDuration(d time.Duration) string {
	if d < time.Second {
		return d.Truncate(100 * time.Millisecond).String()
	}
	return d.Truncate(time.Second).String()
}

// SecondsFigure writes d in seconds with no unit: "12.3", or "12" if the tenths are not known.
// From 100 s on it always leaves the tenths out.
func SecondsFigure(d time.Duration, tenthsUnknown bool) string {
	if tenthsUnknown || d >= 100*time.Second {
		return Number(int64(d.Round(time.Second) / time.Second))
	}
	return fmt.Sprintf("%.1f", d.Seconds())
}

// Wide reports whether an estimate's bounds are too far apart for it to stand alone.
func Wide(likely, least, most time.Duration) bool { return most-least > max(likely/2, time.Second) }

// Bounds writes two times in whole seconds, rounded outwards, such as "3 to 41".
func Bounds(least, most time.Duration) string {
	return Number(int64(least/time.Second)) + " to " + Number(int64((most+time.Second-1)/time.Second))
}

// Seconds is a duration that is written as seconds, to the millisecond.
type Seconds time.Duration

// Duration is s as a time.Duration.
func (s Seconds) Duration() time.Duration { return time.Duration(s) }

// MarshalJSON implements json.Marshaler.
func (s Seconds) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Duration(s).Milliseconds())/1000, 'f', -1, 64), nil
}

// String writes s as Duration does.
func (s Seconds) String() string { return Duration(s.Duration()) }
