package observe

import (
	"context"
	"errors"
	"time"

	"partiscope/kafka/input"
)

const (
	// brokersInterval is how often the other brokers' addresses are learned, for
	// the day that the coordinator and the bootstrap broker are both gone.
	brokersInterval = 5 * time.Minute
	longestBackoff  = 2 * time.Second
	// passingTrouble is how long a coordinator may be loading or moving before
	// that is worth telling.
	passingTrouble = 2 * time.Second
)

// loop is one kind of poll.
type loop struct {
	// interval may be changed by poll.
	interval *time.Duration
	offsets  bool
	// hurry, if set, may bring a poll forward.
	hurry *hurry
	poll  func(turn) error
	// failed, if set, is told of failures and slow replies in place of the sink, on any
	// goroutine. Such a loop is one of a Fleet's, and need not learn of other brokers by itself.
	failed func(error)
}

// slowError tells of a reply that is late, and may yet come.
type slowError string

func (e slowError) Error() string { return string(e) }

// turn is what one poll is given.
type turn struct {
	client *Client
	// asked is when it began, on the sink's clock.
	asked   time.Duration
	hurried bool
}

// rest is the pause after the poll that began then.
type rest struct{ began, earliest, usual time.Time }

// repeat polls until ctx ends, on a client of its own. A broker that is slow, or
// that throttles (Sarama waits that out inside the call), gets at least as much
// rest as work.
func (o *Observer) repeat(ctx context.Context, l loop) {
	fail := l.failed
	if fail == nil {
		fail = func(err error) {
			o.sink.Feed(&input.Trouble{Group: o.config.Group, Text: err.Error(), Offsets: l.offsets})
		}
	}
	var t turn
	slow := slowNotice{tell: func(text string) {
		if o.suspensions.since(t.asked) {
			t.client.dialer.Sever() // the reply may be lost, and would be dropped anyway
		} else {
			fail(slowError(text))
		}
	}}
	t = turn{client: NewClient(ctx, o.settings.OnSlow(slow.hear)), asked: o.sink.Now()}
	defer func() { t.client.Close() }()
	backoff, lastGood := *l.interval, time.Now()
	var metAt, awakeAt time.Time
	for ctx.Err() == nil {
		began := time.Now()
		if l.hurry != nil {
			l.hurry.beginReading(began, t.hurried)
		}
		now, resumedAt := o.suspensions.look()
		if resumedAt > t.asked {
			// The other end may have forgotten the old connections without a word.
			t.client, awakeAt = t.client.reconnected(), began.Add(wakingTime)
		}
		t.asked = now
		err := slow.during(func() error { return l.poll(t) })
		ended, interval := time.Now(), *l.interval
		earliest := ended.Add(min(ended.Sub(began), longestBackoff))
		next := latest(earliest, began.Add(interval))
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			backoff, lastGood = interval, ended
			if l.failed == nil && time.Since(metAt) > brokersInterval {
				metAt = time.Now()
				_, _ = t.client.nodes() // if the broker is in trouble, the next poll tells
			}
		case errors.Is(err, errSuspended):
			next = ended
		case ended.Before(awakeAt), Passing(err) && time.Since(lastGood) < passingTrouble:
		default:
			fail(err)
			backoff = max(interval, min(2*backoff, longestBackoff))
			next = ended.Add(backoff)
		}
		t.hurried = false
		if l.hurry != nil && err == nil {
			t.hurried = l.hurry.wait(ctx, rest{began, earliest, next})
		} else {
			sleep(ctx, time.Until(next))
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
