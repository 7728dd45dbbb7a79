package connect

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"partiscope/kafka/text"
)

const (
	// SlowAfter is how long a request may go unanswered before it counts as slow.
	SlowAfter   = 3 * time.Second
	dialTimeout = 3 * time.Second
	// firstAnswerTimeout is how long an address that has never answered gets
	// before it counts as dead, whatever the request timeout.
	firstAnswerTimeout = 6 * time.Second
	// confirmTimeout bounds the extra connection that confirms why the first one failed.
	confirmTimeout = 1500 * time.Millisecond
	// credentialsTimeout bounds the wait for a token endpoint, AWS or a KDC.
	credentialsTimeout = 8 * time.Second

	defaultRequestTimeout = 30 * time.Second // Java's
)

// timeouts holds the waits of one Settings. A zero one has its default.
type timeouts struct {
	request, session time.Duration // as the user gave them
	// Only tests shorten these.
	slowAfter, firstAnswer, confirm time.Duration
}

func (s Settings) slowAfter() time.Duration { return cmp.Or(s.timeouts.slowAfter, SlowAfter) }

func (s Settings) firstAnswerTimeout() time.Duration {
	return cmp.Or(s.timeouts.firstAnswer, firstAnswerTimeout)
}

func (s Settings) confirmTimeout() time.Duration { return cmp.Or(s.timeouts.confirm, confirmTimeout) }

// RequestTimeout is how long a broker may take over one request.
func (s Settings) RequestTimeout() time.Duration {
	return cmp.Or(s.timeouts.request, defaultRequestTimeout)
}

// WithRequestTimeout returns the settings with another request timeout.
func (s Settings) WithRequestTimeout(timeout time.Duration) Settings {
	s.timeouts.request = timeout
	return s
}

// SessionTimeout is the session.timeout.ms that the user's settings give their consumers, or 0.
func (s Settings) SessionTimeout() time.Duration { return s.timeouts.session }

// WithSessionTimeout returns the settings with another SessionTimeout.
func (s Settings) WithSessionTimeout(timeout time.Duration) Settings {
	s.timeouts.session = timeout
	return s
}

// PartialAnswerTimeout is how long to wait for one slow broker when the other brokers'
// answers are useful without it. It is short, unless the user has set a request timeout.
func (s Settings) PartialAnswerTimeout() time.Duration { return cmp.Or(s.timeouts.request, SlowAfter) }

// Slow is a request that a live broker has yet to answer.
type Slow struct {
	Address, API  string
	Waited, Limit time.Duration
}

func (s Slow) String() string {
	return text.Printable(fmt.Sprintf("the broker at %s is slow: no answer to %s yet; waiting up to %s", s.Address, s.API, s.Limit))
}

// OnSlow returns settings whose connections call report each time that a request has
// gone unanswered for another SlowAfter. It is called on a goroutine of its own.
func (s Settings) OnSlow(report func(Slow)) Settings {
	s.onSlow = report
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
	return min(s.firstAnswerTimeout(), s.RequestTimeout())
}
