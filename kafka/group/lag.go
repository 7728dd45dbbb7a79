package group

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// Lag is the end offset minus the committed offset, as Kafka's own tool prints
// it. It is negative when the commit is ahead of the log. That of a share group is the
// broker's own figure.
func (r *Partition) Lag() input.Offset {
	if r.Share.Listed {
		return r.Share.Lag
	}
	if !r.Committed.Known || !r.End.Known {
		return input.Offset{}
	}
	return input.Known(r.End.N - r.Committed.N)
}

// waiting is the lag less what has been processed and not yet committed. Unlike
// the lag, it does not depend on when commits happen to fall.
func (r *Partition) waiting() int64 {
	if r.Share.Listed {
		return r.Share.Lag.N
	}
	if !r.Committed.Known && r.processed == 0 {
		return 0
	}
	return max(0, r.End.N-max(r.Committed.N, r.processed))
}

// Note says what is unusual about the row's offsets, or is empty.
func (r *Partition) Note() string {
	switch {
	case r.Problem != "":
		return r.Problem
	case r.Lag().N < 0:
		return "commit is ahead of the log"
	case r.Committed.Known && r.Start.Known && r.Committed.N < r.Start.N:
		return fmt.Sprintf("%d already deleted", r.Start.N-r.Committed.N)
	case r.Unsubscribed:
		return "not subscribed"
	}
	return ""
}

// Total is a sum of the known, positive lags.
type Total struct {
	Sum int64
	// Counted and Unknown are the numbers of partitions in and out of Sum.
	Counted int
	Unknown int
}

func (t *Total) add(lag input.Offset) {
	if !lag.Known {
		t.Unknown++
		return
	}
	t.Counted++
	t.Sum += max(0, lag.N)
}

func (g *Group) applyOffsets(o *input.Offsets) {
	g.OffsetsAt = g.now()
	// Older recordings do not say when they asked, and a reading is seldom slower.
	const usualReading = 50 * time.Millisecond
	asked := cmp.Or(o.Asked, g.now()-usualReading)
	g.readings.add(asked, g.now())
	g.setTrouble(&g.offsetsTrouble, "")
	read := g.subscribedTopics()
	newSample := g.now()/time.Second != g.lastSample/time.Second
	g.lastSample = g.now()

	g.Lag = Total{}
	var waiting int64
	// A reading nearly always lists the rows in their order, and then needs no lookups.
	inOrder, unsubscribed := true, false
	for i := range o.Partitions {
		p := &o.Partitions[i]
		if startsTopic(o, i) {
			unsubscribed = len(read) > 0 && !read[p.Topic] && !slices.Equal(g.Setup.Topics, []string{p.Topic})
		}
		var row *Partition
		if inOrder = inOrder && i < len(g.Partitions) && g.Partitions[i].TopicPartition == p.TopicPartition; inOrder {
			row = g.Partitions[i]
		} else {
			row = g.row(p.TopicPartition)
		}
		row.traceCommit(p, &g.readings)
		row.noteDelivered(p)
		row.Committed, row.Start, row.End, row.Problem, row.Share = p.Committed, p.Start, p.End, p.Problem, p.Share
		row.noteOrigin()
		row.Unsubscribed = unsubscribed && row.Owner == nil
		if newSample || len(row.LagHistory) == 0 {
			row.LagHistory = slide(row.LagHistory, row.Lag(), keptLagSamples)
		}
		g.Lag.add(row.Lag())
		row.work.noteCommit(g.now(), row.reached())
		waiting += row.waiting()
		row.progress.record(g.now(), row)
	}
	g.sampleLag()
	g.peakLag, g.peakLagSinceZero = max(g.peakLag, waiting), max(g.peakLagSinceZero, waiting)
	if !inOrder || len(o.Partitions) < len(g.Partitions) {
		g.dropUnlisted(o)
	}
	for i := range o.Partitions {
		if startsTopic(o, i) {
			g.sized[o.Partitions[i].Topic] = true
		}
	}
	// Without a fresh description, the commits could be put down to the wrong members.
	if g.judged() && g.lastPoll != nil && g.pollTrouble == "" && !Overdue(g.PolledAt, g.now(), g.state.Setup.Interval) {
		g.review(o, asked)
	}
	if last := g.Last(); last != nil {
		last.noteCommits(asked, g.now())
	}
}

func startsTopic(o *input.Offsets, i int) bool {
	return i == 0 || o.Partitions[i].Topic != o.Partitions[i-1].Topic
}

func (g *Group) subscribedTopics() map[string]bool {
	subscribed := map[string]bool{}
	var last []string
	for _, m := range g.Members {
		if m.Phase == Gone || slices.Equal(m.Topics, last) {
			continue
		}
		last = m.Topics
		for _, topic := range m.Topics {
			subscribed[topic] = true
		}
	}
	return subscribed
}

func (g *Group) dropUnlisted(o *input.Offsets) {
	listed := make(map[input.TopicPartition]bool, len(o.Partitions))
	for i := range o.Partitions {
		listed[o.Partitions[i].TopicPartition] = true
	}
	// An empty group lists no topic without commits, but the row knows what a later owner will repeat.
	g.dropRows(func(row *Partition) bool {
		return row.Owner == nil && row.Target == nil && row.done == nil && g.Open() == nil && !listed[row.TopicPartition]
	})
}

// dropRows forgets partitions that no longer concern the group.
func (g *Group) dropRows(drop func(*Partition) bool) {
	if !slices.ContainsFunc(g.Partitions, drop) {
		return
	}
	g.Partitions, g.Topics = without(g.Partitions, drop), nil
	clear(g.rows)
	clear(g.sized)
	for _, row := range g.Partitions {
		g.rows[row.TopicPartition] = row
		g.Topics = append(g.Topics, row.Topic)
	}
	g.Topics = slices.Clone(slices.Compact(g.Topics))
}
