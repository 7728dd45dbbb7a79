package group

import (
	"time"

	"partiscope/kafka/input"
)

// Holding is how a partition is held.
type Holding int

// The ways a partition can be held.
const (
	Unowned Holding = iota
	Owned
	Releasing // its owner is in the revoke callback
	Silent    // its owner is killed or away, and the broker still waits for it
)

// Partition is one partition as one group sees it.
type Partition struct {
	input.TopicPartition
	Owner   *Member
	Holding Holding
	// Sharers hold the partition too. That is usual in a share group, and otherwise the
	// work of a faulty or custom assignor.
	Sharers []*Member
	// Since is when Holding last changed.
	Since time.Duration
	// Adopted means that the partition was already held so at the first look.
	Adopted bool
	// Target is the member that KIP-848 is moving the partition to, or nil.
	Target *Member
	// Previous is the member that last gave the partition up or lost it.
	Previous *Member
	// RevokedAt is when it was last given up or lost, or zero.
	RevokedAt time.Duration
	// Spans is the partition's recent past, oldest first.
	Spans []Span

	Committed input.Offset
	Start     input.Offset
	End       input.Offset
	Problem   string
	Share     input.ShareOffsets
	// Unsubscribed marks commits on a topic that no member reads.
	Unsubscribed bool
	// LagHistory has one sample a second, oldest first.
	LagHistory []input.Offset

	// FirstRead is the first offset that an in-process member processed.
	FirstRead  input.Offset
	Duplicates int64
	// These mark recent offsets: those processed more than once, those committed past
	// and not processed, those processed before an earlier one of their key, and
	// those of poison messages.
	Repeated, Skipped, Early, Poison Runs
	// Redelivered marks those that a share group has handed out more than once.
	Redelivered Runs

	givenUp    bool          // its owner has run the revoke callback for it
	stoppedAt  time.Duration // when it last ceased to be consumed
	reportedAt time.Duration // when a member last reported on it
	processed  int64         // one past the highest offset processed
	position   int64         // one past the offset that its owner last processed
	done       Runs          // the offsets processed, with the oldest gaps closed
	origin     origin
	doubt      input.Offset // dropped by a member whose commit of it was not answered
	delivered  input.Offset // in a share group, the end less the lag
	progress   progress
	ends       [keptEnds]input.Offset // in the slots of the group's readings
	commit     commitTrace
	replay     *replay
	work       workMeter
	shareTrace shareTrace
	// Duplicates are charged to the episode in which the partition was lost,
	// until they are all past, and otherwise to the one that last assigned it.
	lostIn, assignedIn *Rebalance
	// A reset has the offsets from rereadFrom up to rereadEnd done once more, which is
	// the cost of no episode.
	rereadFrom, rereadEnd int64
}

// Span is a stretch of a partition's past. It lasts until the next one.
type Span struct {
	From time.Duration
	// Owner is nil while nobody holds the partition, or it is being given up.
	Owner *Member
	// Stalled means held, but by a member that is hung, killed, away or silent.
	Stalled bool
	// Others counts the members of a share group that held it beside Owner.
	Others int
}

// Consumed reports whether the partition was being read during the span.
func (s Span) Consumed() bool { return s.Owner != nil && !s.Stalled }

// hold is the one place where a row's owner and holding change.
func (g *Group) hold(row *Partition, owner *Member, holding Holding) {
	if row.Owner != owner {
		if row.Owner != nil {
			delete(row.Owner.rows, row)
		}
		if owner != nil {
			owner.rows[row] = struct{}{}
		}
		if owner != nil && g.judged() && g.Protocol != input.ShareProtocol {
			g.judge.Assign(g.now(), row.TopicPartition, owner.key())
		}
	}
	if row.Target == owner {
		row.Target = nil
	}
	row.Owner, row.Holding, row.Since, row.Adopted = owner, holding, g.now(), false
	g.trace(row)
}

// trace extends the row's timeline if what it shows has changed.
func (g *Group) trace(row *Partition) {
	span := Span{From: g.now()}
	if row.Holding == Owned || row.Holding == Silent {
		span.Owner, span.Stalled = row.Owner, row.Holding == Silent || row.Owner.Hung()
		if g.Protocol == input.ShareProtocol {
			span.Others = len(row.Sharers)
		}
	}
	var last Span
	if len(row.Spans) > 0 {
		last = row.Spans[len(row.Spans)-1]
	}
	if last.Owner == span.Owner && last.Stalled == span.Stalled && last.Others == span.Others {
		return
	}
	if last.Consumed() {
		row.stoppedAt = g.now()
	}
	for len(row.Spans) > 1 && row.Spans[1].From < g.now()-KeptTimeline {
		row.Spans = row.Spans[1:]
	}
	row.Spans = keepLast(append(row.Spans, span), keptSpans)
}

func partitionsOf(rows []*Partition) input.Partitions {
	partitions := input.Partitions{}
	for _, row := range rows {
		partitions.Add(row.TopicPartition)
	}
	return partitions
}
