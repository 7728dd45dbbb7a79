package connect

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

const (
	// SlowAfter is how long a request may go unanswered before it counts as slow.
	SlowAfter   = 3 * time.Second
	dialTimeout = 3 * time.Second
	// firstAnswerTimeout is how long an address that has never answered gets
	// before it counts as dead, whatever the request timeout.
	firstAnswerTimeout = 6 * time.Second
	// credentialsTimeout bounds the wait for a token endpoint, AWS or a KDC.
	credentialsTimeout = 8 * time.Second

	defaultRequestTimeout = 30 * time.Second // Java's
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

// SessionTimeout is the session.timeout.ms that the user's settings give their consumers, or 0.
func (s Settings) SessionTimeout() time.Duration { return s.sessionTimeout }

// WithSessionTimeout returns the settings with another SessionTimeout.
func (s Settings) WithSessionTimeout(timeout time.Duration) Settings {
	s.sessionTimeout = timeout
	return s
}

// PartialAnswerTimeout is how long one slow broker may hold up an answer that is of use
// without its part. It is short, unless the user has said how long to wait.
func (s Settings) PartialAnswerTimeout() time.Duration { return cmp.Or(s.requestTimeout, SlowAfter) }

// Slow is a request that a live broker has yet to answer.
type Slow struct {
	Address, API  string
	Waited, Limit time.Duration
}

func (s Slow) String() string {
	return OneLine(fmt.Sprintf("the broker at %s is slow: no answer to %s yet; waiting up to %s", s.Address, s.API, s.Limit))
}

// OnSlow returns settings whose connections call tell, on a goroutine of its
// own, for each SlowAfter that a request goes unanswered.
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
