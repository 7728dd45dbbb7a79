package config

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// These are franz-go's limits.
const (
	minRequestTimeout = 100 * time.Millisecond
	maxRequestTimeout = 15 * time.Minute
)

// parseRequestTimeout takes the flag's duration or a key's milliseconds. It
// returns 0 if neither is set.
func parseRequestTimeout(v value) (time.Duration, error) {
	if !v.isSet() {
		return 0, nil
	}
	if v.isKey {
		// Files say 2147483647 to mean for ever.
		ms, err := strconv.ParseUint(strings.TrimSpace(v.text), 10, 31)
		if err != nil && !errors.Is(err, strconv.ErrRange) || ms == 0 {
			return 0, v.invalid("a whole number of milliseconds, such as 30000")
		}
		return min(max(time.Duration(ms)*time.Millisecond, minRequestTimeout), maxRequestTimeout), nil
	}
	text := strings.ToLower(strings.Join(strings.Fields(v.text), ""))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s" // as in every other flag
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout < minRequestTimeout || timeout > maxRequestTimeout {
		return 0, v.invalid("a duration from 100ms to 15m, such as 45s (a bare number is seconds)")
	}
	return timeout, nil
}

// parseSessionTimeout returns 0 for a value that cannot be read, since connecting does not need it.
func parseSessionTimeout(v value) time.Duration {
	ms, err := strconv.ParseUint(v.textIfKnown(), 10, 31)
	if err != nil {
		return 0
	}
	return time.Duration(ms) * time.Millisecond
}
