package gate

import (
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const (
	// defaultCommitInterval is the auto.commit.interval.ms of most client libraries.
	defaultCommitInterval = 5 * time.Second
	// readingDelay is how much later than it was made a commit may be seen.
	readingDelay = 2 * time.Second
)

// commits follows each member's commits, or acknowledgements, while the group stays
// settled. One record counts as much as a million. A partition with several holders
// tells nothing, since the broker does not say which of them worked on it.
type commits struct {
	members map[string]work
	// longestWait is the longest that any member's records were seen to wait for a
	// commit, once anyCommit is set.
	longestWait time.Duration
	anyCommit   bool

	// last is the newest reading of offsets, and beforeLast the one before it.
	last, beforeLast reading
}

// work is what the offsets show of one member.
type work struct {
	// committedAfter is a moment after which it committed, or zero.
	committedAfter time.Duration
	// waitingSince is when records were first seen to wait for its next commit, or zero.
	waitingSince time.Duration
	// lagGrows tells that more have come since. A transaction marker at the end of a
	// log looks like a waiting record, but it does not grow.
	lagGrows bool
}

// reading is one reply about the offsets of the partitions that have a single holder.
type reading struct {
	asked, at  time.Duration
	partitions map[input.TopicPartition]offsets
}

type offsets struct{ committed, end, lag input.Offset }

// observe takes the newest reading, unless it was asked for before the group settled:
// a commit in that one could be the last owner's.
func (c *commits) observe(g *group.Group, settledAt time.Duration) {
	if g.OffsetsAt == c.last.at || g.OffsetsAsked() < settledAt {
		return
	}
	next := reading{g.OffsetsAsked(), g.OffsetsAt, make(map[input.TopicPartition]offsets, len(g.Partitions))}
	shown := map[string]work{}
	for _, row := range g.Partitions {
		if row.Owner == nil || len(row.Sharers) > 0 {
			continue
		}
		now, w := offsets{row.Committed, row.End, row.Lag()}, shown[row.Owner.ID]
		next.partitions[row.TopicPartition] = now
		w.committedAfter = max(w.committedAfter, c.committedAfter(row))
		if before := c.last.partitions[row.TopicPartition].lag; now.lag.N > 0 {
			w.waitingSince, w.lagGrows = next.at, w.lagGrows || before.Known && now.lag.N > before.N
		}
		shown[row.Owner.ID] = w
	}
	for id, w := range shown {
		shown[id] = c.advance(c.members[id], w, next.at)
	}
	c.members, c.last, c.beforeLast = shown, next, c.last
}

// advance adds what one reading has shown of a member to what was known.
func (c *commits) advance(known, shown work, now time.Duration) work {
	switch {
	case shown.committedAfter > 0:
		if c.anyCommit = true; known.waitingSince > 0 {
			c.longestWait = max(c.longestWait, now-known.waitingSince)
		}
		return work{committedAfter: max(known.committedAfter, shown.committedAfter), waitingSince: shown.waitingSince}
	case known.waitingSince == 0:
		known.waitingSince = shown.waitingSince
	case shown.lagGrows:
		known.lagGrows = true
	}
	return known
}

// committedAfter is a moment after which the partition's holder must have committed
// or acknowledged a record, or zero.
func (c *commits) committedAfter(row *group.Partition) time.Duration {
	last, read := c.last.partitions[row.TopicPartition]
	if !read {
		return 0
	}
	if !row.Share.Listed {
		if row.Committed.Known && row.Committed != last.committed {
			return c.last.asked
		}
		return 0
	}
	// A share group's start offset is stored only now and then, so its lag is the guide:
	// the group is done with the log's end less the lag. The broker took that end between
	// our last reading of it and this one, which bounds the figure on both sides.
	earlier := c.beforeLast.partitions[row.TopicPartition]
	if !row.Lag().Known || !last.end.Known || !earlier.end.Known || !earlier.lag.Known {
		return 0
	}
	doneAtLeast, wasDoneAtMost := last.end.N-row.Lag().N, earlier.end.N-earlier.lag.N
	// Records that retention has deleted are done with too, by nobody.
	if doneAtLeast > max(wasDoneAtMost, row.Start.N) {
		return c.beforeLast.asked
	}
	return 0
}

// overdue is for how long a member's records have waited, if that is longer than the
// group's commits have taken so far. Otherwise it is zero.
func (c *commits) overdue(id string) time.Duration {
	usual := defaultCommitInterval
	if c.anyCommit {
		usual = c.longestWait
	}
	since := c.members[id].waitingSince
	if waited := c.last.at - since; since > 0 && waited > usual+readingDelay {
		return waited
	}
	return 0
}
