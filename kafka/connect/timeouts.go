package connect

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// Timeout bounds a dial. A request that takes longer counts as slow.
	Timeout = 3 * time.Second
	// firstAnswerTimeout is how long an address that has never answered gets
	// before it counts as dead, whatever the request timeout.
	firstAnswerTimeout = 6 * time.Second
	// credentialsTimeout bounds the wait for a token endpoint, AWS or a KDC.
	credentialsTimeout = 8 * time.Second

	defaultRequestTimeout = 30 * time.Second // Java's
	// These two are franz-go's limits.
	minRequestTimeout = 100 * time.Millisecond
	maxRequestTimeout = 15 * time.Minute
)

// RequestTimeout is how long a broker may take over one request.
func (s Settings) RequestTimeout() time.Duration {
	return cmp.Or(s.requestTimeout, defaultRequestTimeout)
}

// WithRequestTimeout returns the settings with another request timeout.
func (s Settings) WithRequestTimeout(timeout time.Duration) Settings {
	s.requestTimeout = timeout
	return s
}

// Patience is how long one slow broker may hold up an answer that is of use
// without its part. It is short, unless the user has said how long to wait.
func (s Settings) Patience() time.Duration { return cmp.Or(s.requestTimeout, Timeout) }

// Slow is a request that a live broker has yet to answer.
type Slow struct {
	Address, API  string
	Waited, Limit time.Duration
}

func (s Slow) String() string {
	return oneLine(fmt.Sprintf("the broker at %s is slow: no answer to %s yet; waiting up to %s", s.Address, s.API, s.Limit))
}

// OnSlow returns settings whose connections call tell, on a goroutine of its
// own, for each Timeout that a request goes unanswered.
func (s Settings) OnSlow(tell func(Slow)) Settings {
	s.onSlow = tell
	return s
}

// addressSet is shared by the copies of a Settings. A nil one stays empty.
type addressSet struct{ members sync.Map }

func (a *addressSet) add(address string) {
	if a != nil {
		a.members.Store(address, true)
	}
}

func (a *addressSet) has(address string) bool {
	if a == nil {
		return false
	}
	_, found := a.members.Load(address)
	return found
}

// greetingTimeout is how long a new connection may take to its first answer.
func (s Settings) greetingTimeout(address string) time.Duration {
	if s.answered.has(address) {
		return s.RequestTimeout()
	}
	return min(firstAnswerTimeout, s.RequestTimeout())
}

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
