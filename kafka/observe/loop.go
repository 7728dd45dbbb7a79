package observe

import (
	"context"
	"errors"
	"sync"
	"time"

	"partiscope/kafka/connect"
)

const (
	// longestRest bounds the pause after a slow request, and the backoff after failures.
	longestRest = 2 * time.Second
	// shortestSuspension is the least stop of the process that could time a healthy request out.
	shortestSuspension = slowBrokerTimeout
	// longestSleep is short enough that any longer gap between the loop's turns is a suspension.
	longestSleep = shortestSuspension / 3
)

// errSuspended ends a call that the process was stopped in, as by SIGSTOP or a laptop's
// sleep. Its failure is not the broker's, and its reply may be old.
var errSuspended = errors.New("the process was suspended")

// slowError tells of a reply that is late, and may yet come.
type slowError struct{ connect.Slow }

func (e slowError) Error() string { return e.String() }

// loop owns a Poller's state, on one goroutine. Calls to brokers run beside it, and hand
// their results back to it. Its times are on the sink's clock, which counts a machine's sleep.
type loop struct {
	ctx     context.Context
	clock   func() time.Duration
	events  chan func()
	running sync.WaitGroup

	// now is the time of this turn, and wakeAt that of the next unless an event comes first.
	now, wakeAt time.Duration
	resumedAt   time.Duration
	inFlight    map[*slot]*call
}

// slot allows one call at a time, of one kind and to one broker.
type slot struct {
	busy    bool
	askedAt time.Duration
	// restUntil gives a broker that is slow, or that throttles, as much rest as work.
	restUntil time.Duration
	// usual is how long the last good call took.
	usual time.Duration
}

// call is work that waits for a broker.
type call struct {
	// to is nil if any broker may be asked.
	to *broker
	// run has a goroutine of its own. The loop then calls either succeeded or failed.
	run       func() error
	succeeded func()
	// failed is also called with a slowError, once, while the call is overdue.
	failed   func(error)
	toldSlow bool
}

// run takes turns until ctx ends. Each turn handles one event, if any, and then has
// startDue start the calls that are due.
func (l *loop) run(startDue, resumed func()) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		event := func() {}
		select {
		case event = <-l.events:
		case <-timer.C:
		case <-l.ctx.Done():
		}
		if l.ctx.Err() != nil {
			return
		}
		before := l.now
		if l.now = l.clock(); l.now-before >= shortestSuspension {
			l.resumedAt = l.now
			resumed()
		}
		event()
		l.wakeAt = l.now + longestSleep
		startDue()
		timer.Reset(l.wakeAt - l.clock())
	}
}

// post has the loop run an event. Any other goroutine may call it.
func (l *loop) post(event func()) {
	select {
	case l.events <- event:
	case <-l.ctx.Done():
	}
}

// due reports whether a time has come. If not, the loop will take a turn when it does.
func (l *loop) due(at time.Duration) bool {
	if at > l.now {
		l.wakeAt = min(l.wakeAt, at)
	}
	return at <= l.now
}

// free reports whether a call may start in the slot.
func (l *loop) free(s *slot) bool { return !s.busy && l.due(s.restUntil) }

func (l *loop) start(s *slot, c call) {
	s.busy, s.askedAt = true, l.now
	l.inFlight[s] = &c
	l.running.Go(func() {
		err := c.run()
		l.post(func() { l.finish(s, err) })
	})
}

func (l *loop) finish(s *slot, err error) {
	c, took := l.inFlight[s], l.now-s.askedAt
	delete(l.inFlight, s)
	s.busy = false
	if s.askedAt < l.resumedAt {
		c.failed(errSuspended)
		return
	}
	s.restUntil = l.now + min(took, longestRest)
	if c.to != nil {
		c.to.failed, c.to.endedAt = err != nil, l.now
	}
	if err != nil {
		c.failed(err)
		return
	}
	s.usual = took
	c.succeeded()
}

// noteSlow tells the calls that a slow request may belong to. A broker that is always
// slow is told of once, not at each call.
func (l *loop) noteSlow(slow connect.Slow) {
	for s, c := range l.inFlight {
		sameBroker := c.to == nil || c.to.address == anyAddress || c.to.address == slow.Address
		if sameBroker && l.now-s.askedAt >= slow.Waited && !c.toldSlow && slow.Waited > 2*s.usual && s.askedAt >= l.resumedAt {
			c.toldSlow = true
			c.failed(slowError{slow})
		}
	}
}

func isSlow(err error) bool {
	_, slow := errors.AsType[slowError](err)
	return slow
}
