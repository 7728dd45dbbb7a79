package gate

import (
	"cmp"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

// commits follows each member's commits, or acknowledgements, while the group stays
// settled. A partition with several holders tells nothing, since the broker does not say
// which of them worked on it.
type commits struct {
	members map[string]commit
	// firstAt is the time of the first reading. last is the newest, and beforeLast the one before it.
	firstAt          time.Duration
	last, beforeLast reading
}

// commit is a member's newest: it was made after one moment, and seen at another.
type commit struct{ after, seen time.Duration }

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
	if c.members == nil {
		c.members, c.firstAt = map[string]commit{}, g.OffsetsAt
	}
	next := reading{g.OffsetsAsked(), g.OffsetsAt, make(map[input.TopicPartition]offsets, len(g.Partitions))}
	for _, p := range g.Partitions {
		if p.Owner == nil || len(p.Sharers) > 0 {
			continue
		}
		next.partitions[p.TopicPartition] = offsets{p.Committed, p.End, p.Lag()}
		if after := c.committedAfter(p); after > 0 {
			c.members[p.Owner.ID] = commit{max(after, c.members[p.Owner.ID].after), next.at}
		}
	}
	c.last, c.beforeLast = next, c.last
}

// waiting measures a member's wait from its last commit, or else from the first reading.
func (c *commits) waiting(g *group.Group, m *group.Member) verdict.Wait {
	return g.Waiting(m, max(cmp.Or(c.firstAt, g.OffsetsAt), c.members[m.ID].seen))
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
