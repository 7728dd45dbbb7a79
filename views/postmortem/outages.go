package postmortem

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// outages are the stretches in which the broker did not answer.
type outages struct {
	polls, offsets silence
	answered       bool
	over           []outage
}

// silence is the time since the last good reply of one kind.
type silence struct {
	since time.Duration
	// failure is the first error since then.
	failure string
}

// outage runs from the last good reply to the next.
type outage struct {
	group.Stretch
	failure string
	// offsetsOnly means that the group itself could still be described.
	offsetsOnly bool
	// open means that the recording ended first.
	open bool
}

func (s silence) broken(now, interval time.Duration) bool {
	return s.failure != "" || group.Overdue(s.since, now, interval)
}

func (s silence) until(now time.Duration) outage {
	return outage{Stretch: group.Stretch{From: s.since, To: now}, failure: s.failure}
}

func (o *outages) failed(t *group.Trouble) {
	s := &o.polls
	if t.Offsets {
		s = &o.offsets
	}
	s.failure = cmp.Or(s.failure, t.Text)
}

func (o *outages) polled(now, interval time.Duration) {
	if o.polls.broken(now, interval) {
		o.over = append(o.over, o.polls.until(now))
		o.offsets = silence{since: now} // their failure so far is the same outage
	}
	o.polls, o.answered = silence{since: now}, true
}

func (o *outages) gotOffsets(now time.Duration) {
	if o.offsets.failure != "" && o.polls.failure == "" {
		ended := o.offsets.until(now)
		ended.offsetsOnly = true
		o.over = append(o.over, ended)
	}
	o.offsets = silence{since: now}
}

// list includes the outage that the recording ends in.
func (o *outages) list(end, interval time.Duration) []outage {
	last := o.polls.until(end)
	if !o.polls.broken(end, interval) {
		if o.offsets.failure == "" {
			return o.over
		}
		last = o.offsets.until(end)
		last.offsetsOnly = true
	}
	last.open = true
	return append(slices.Clip(o.over), last)
}
