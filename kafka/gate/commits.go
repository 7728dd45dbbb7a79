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
	// longestWait is the longest that any member's records were seen to wait for a commit.
	longestWait time.Duration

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
	// behindTransaction tells, of one reading, that an open transaction hides records from it.
	behindTransaction bool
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
	lastStable := map[input.TopicPartition]int64{}
	for _, p := range g.OpenTransactions {
		lastStable[p.TopicPartition] = p.Offset
	}
	shown := map[string]work{}
	for _, p := range g.Partitions {
		if p.Owner == nil || len(p.Sharers) > 0 {
			continue
		}
		before, now, w := c.last.partitions[p.TopicPartition], offsets{p.Committed, p.End, p.Lag()}, shown[p.Owner.ID]
		next.partitions[p.TopicPartition] = now
		w.committedAfter = max(w.committedAfter, c.committedAfter(p))
		firstRecordsCame := !now.committed.Known && before.end.Known && now.end.N > before.end.N
		switch stable, open := lastStable[p.TopicPartition]; {
		case open && now.committed.N >= stable:
			w.behindTransaction = true
		case now.lag.N > 0 || firstRecordsCame:
			w.waitingSince, w.lagGrows = next.at, w.lagGrows || before.lag.Known && now.lag.N > before.lag.N
		}
		shown[p.Owner.ID] = w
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
		if known.waitingSince > 0 {
			c.longestWait = max(c.longestWait, now-known.waitingSince)
		}
		return work{committedAfter: max(known.committedAfter, shown.committedAfter), waitingSince: shown.waitingSince}
	case shown.behindTransaction && shown.waitingSince == 0: // what seemed to wait was never readable
		return work{committedAfter: known.committedAfter}
	case known.waitingSince == 0:
		known.waitingSince = shown.waitingSince
	case shown.lagGrows:
		known.lagGrows = true
	}
	return known
}

// committedAfter is a moment after which the partition's holder must have committed
// or acknowledged a record, or zero.
func (c *commits) committedAfter(p *group.Partition) time.Duration {
	last, read := c.last.partitions[p.TopicPartition]
	if !read {
		return 0
	}
	if !p.Share.Listed {
		if p.Committed.Known && p.Committed != last.committed {
			return c.last.asked
		}
		return 0
	}
	// A share group's start offset is stored only now and then, so its lag is the guide:
	// the group is done with the log's end less the lag. The broker took that end between
	// our last reading of it and this one, which bounds the figure on both sides.
	earlier := c.beforeLast.partitions[p.TopicPartition]
	if !p.Lag().Known || !last.end.Known || !earlier.end.Known || !earlier.lag.Known {
		return 0
	}
	doneAtLeast, wasDoneAtMost := last.end.N-p.Lag().N, earlier.end.N-earlier.lag.N
	// Records that retention has deleted are done with too, by nobody.
	if doneAtLeast > max(wasDoneAtMost, p.Start.N) {
		return c.beforeLast.asked
	}
	return 0
}

// overdue is for how long a member's records have waited, if that is longer than the
// group's commits have taken so far. Otherwise it is zero.
func (c *commits) overdue(id string) time.Duration {
	usual := max(c.longestWait, defaultCommitInterval)
	since := c.members[id].waitingSince
	if waited := c.last.at - since; since > 0 && waited > usual+readingDelay {
		return waited
	}
	return 0
}
