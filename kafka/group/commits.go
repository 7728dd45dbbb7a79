package group

import (
	"time"

	"partiscope/kafka/input"
)

// This file works out what a commit shows of when its member was at work.

const (
	// The log ends of the last few readings are kept, at least endsGap apart.
	keptEnds = 10
	endsGap  = 200 * time.Millisecond
	// usualCommit is the stock auto.commit.interval.ms, and a little more.
	usualCommit = 5500 * time.Millisecond
)

// readingTimes are when a group's recent readings were asked for and answered. Each
// row has its log ends in the same slots.
type readingTimes struct {
	slots  [keptEnds]struct{ asked, at time.Duration }
	newest int
	// askedBefore is when the reading before the newest was asked for.
	askedBefore time.Duration
}

func (t *readingTimes) add(asked, at time.Duration) {
	t.askedBefore = t.slots[t.newest].asked
	if before := t.slots[(t.newest+keptEnds-1)%keptEnds]; t.slots[t.newest].at-before.at >= endsGap {
		t.newest = (t.newest + 1) % keptEnds
	}
	t.slots[t.newest].asked, t.slots[t.newest].at = asked, at
}

// commitTrace is what is known of one commit.
type commitTrace struct {
	// It was made between after and by.
	after, by time.Duration
	// activeAfter is a time after which the member still consumed.
	activeAfter time.Duration
	// unreadBy is when a message that it does not cover had come, or zero.
	unreadBy time.Duration
}

// merge joins the traces of one member's commits.
func (c commitTrace) merge(other commitTrace) commitTrace {
	if other.by > c.by {
		c, other = other, c
	}
	if other.by != 0 {
		c.activeAfter = max(c.activeAfter, other.activeAfter)
	}
	if other.by == c.by && other.unreadBy > c.activeAfter && (c.unreadBy <= c.activeAfter || other.unreadBy < c.unreadBy) {
		c.unreadBy = other.unreadBy
	}
	return c
}

// traceCommit takes a row's new offsets, before the row itself is changed.
func (r *Partition) traceCommit(next *input.PartitionOffsets, times *readingTimes) {
	r.ends[times.newest] = next.End
	if !next.Committed.Known || r.Committed.Known && next.Committed.N <= r.Committed.N || !r.End.Known {
		return
	}
	// librdkafka commits by a timer, even for an application that has since hung.
	r.commit = commitTrace{after: times.askedBefore, by: times.slots[times.newest].at, activeAfter: times.askedBefore - usualCommit}
	for i, end := range r.ends {
		switch slot := times.slots[i]; {
		case !end.Known:
		case end.N < next.Committed.N: // it has read what had not yet come then
			r.commit.activeAfter = max(r.commit.activeAfter, slot.asked)
		case end.N > next.Committed.N && (r.commit.unreadBy == 0 || slot.at < r.commit.unreadBy):
			r.commit.unreadBy = slot.at
		}
	}
}
