package observe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const (
	// commitsPatience is how long the groups of prompt coordinators wait for those of a slow
	// one, so that they can share a reading of the logs.
	commitsPatience = 300 * time.Millisecond
	// hurriedReadings is the least time between early readings for groups that are not open.
	hurriedReadings = 300 * time.Millisecond
	// fleetStartsInterval and layoutInterval are longer than for one group, as the replies are large.
	fleetStartsInterval = 15 * time.Second
	layoutInterval      = 10 * time.Second
)

// followedOffsets is what the readings of one group's offsets keep between them.
type followedOffsets struct {
	hurry *hurry
	// The rest is for the goroutine that reads them, but for doubt, which Fleet.mu guards.
	doubt        doubt
	askedAt      time.Time
	last         []input.PartitionOffsets
	topics       []string
	commits      int
	transactions transactionTracker
	failures     int
}

// offsetsReader reads the commits of a Fleet's groups by coordinator, and then each
// topic's logs once for all its groups.
type offsetsReader struct {
	fleet *Fleet
	// owing are the coordinators that have yet to reply, and overdue those that a round passed by for that.
	owing, overdue map[node]bool
	replies        chan commitsReply

	layout layout
	// layouts is set while a newer one is being read.
	layouts     chan layoutReply
	layoutError error
	// moved means that a leader was not where the layout has it.
	moved bool

	starts                                           map[input.TopicPartition]input.Offset
	roundAt, hurriedAt, startsAt, layoutAt, stableAt time.Time
}

type commitsReply struct {
	node
	readings []*reading
	asked    time.Duration
	took     time.Duration
	round    bool
}

type layoutReply struct {
	layout
	err error
}

// reading is one group's part in a reading.
type reading struct {
	*entry
	group  *followed
	asked  time.Duration
	topics []string
	rows   []input.PartitionOffsets
}

func (f *Fleet) readOffsets(ctx context.Context) {
	r := &offsetsReader{
		fleet: f, owing: map[node]bool{}, overdue: map[node]bool{}, replies: make(chan commitsReply), starts: map[input.TopicPartition]input.Offset{},
	}
	tick := max(min(f.config.Interval, time.Second), fastestReadings)
	f.observer.repeat(ctx, loop{interval: &tick, failed: func(error) {}, poll: func(t turn) error {
		if replies := r.gather(ctx, r.askCommits(ctx, t)); len(replies) > 0 {
			r.readLogs(t.client, replies)
		}
		return nil
	}})
}

// askCommits sends a request to each coordinator that has groups due, and returns how many.
func (r *offsetsReader) askCommits(ctx context.Context, t turn) int {
	due, round := r.due()
	for n, readings := range due {
		r.owing[n] = true
		r.fleet.observer.loops.Go(func() {
			began, entries := time.Now(), make([]*entry, len(readings))
			for i, reading := range readings {
				entries[i], reading.asked = reading.entry, t.asked
			}
			_, err := ask(t.client, n.address, func(b *sarama.Broker) (struct{}, error) { return struct{}{}, t.client.readCommits(b, entries) })
			for _, e := range entries {
				e.err = cmp.Or(err, e.err)
			}
			select {
			case r.replies <- commitsReply{n, readings, t.asked, time.Since(began), round}:
			case <-ctx.Done():
			}
		})
	}
	return len(due)
}

// due lists the groups to read now: all of them in a round, and otherwise those that are
// new, open, or in a rebalance.
func (r *offsetsReader) due() (due map[node][]*reading, round bool) {
	f, now := r.fleet, time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	if round = now.Sub(r.roundAt) > f.told.OffsetsInterval-fastestReadings/2; round {
		r.roundAt = now
		maps.Copy(r.overdue, r.owing)
	}
	// Descriptions come first when requests are short.
	spare := now.Sub(r.hurriedAt) >= hurriedReadings && f.extra.TokensAt(now) > extraBurst/4
	due, extra := map[node][]*reading{}, false
	maps.DeleteFunc(f.lively, func(_ string, g *followed) bool {
		return now.Sub(g.changedAt) > hurryAfterChange && (g.offsets.last != nil || round)
	})
	for _, g := range f.candidates(round || len(r.overdue) > 0) {
		if !g.admitted || g.last == nil || g.failing || g.trouble != "" || r.owing[g.coordinator] {
			continue
		}
		o := &g.offsets
		at, wanted := o.hurry.next(o.askedAt)
		hurried, opened := wanted && at.Sub(now) < fastestReadings/2, g.label == f.opened
		switch {
		case round || r.overdue[g.coordinator]:
			hurried = false
		case opened && (hurried || now.Sub(o.askedAt) >= f.config.OffsetsInterval):
		case spare && (hurried || o.askedAt.IsZero()):
			extra = true
		default:
			continue
		}
		o.askedAt = now
		o.hurry.beginReading(now, hurried)
		e := g.entry()
		e.described = &group.Description{Poll: *g.last}
		due[g.coordinator] = append(due[g.coordinator], &reading{entry: e, group: g, topics: g.topics})
	}
	maps.DeleteFunc(r.overdue, func(n node, _ bool) bool { return !r.owing[n] })
	if extra {
		r.hurriedAt = now
		f.extra.ReserveN(now, min(len(due)+len(f.brokers), extraBurst))
	}
	return due, round
}

// gather returns the replies that come in time, and any late ones to earlier requests.
func (r *offsetsReader) gather(ctx context.Context, expected int) (replies []commitsReply) {
	take := func(reply commitsReply) {
		delete(r.owing, reply.node)
		if !r.fleet.observer.suspensions.since(reply.asked) {
			replies = append(replies, reply)
		}
	}
	for patience := time.After(commitsPatience); expected > 0; expected-- {
		select {
		case reply := <-r.replies:
			take(reply)
		case <-patience:
			expected = 0
		case <-ctx.Done():
			return nil
		}
	}
	for {
		select {
		case reply := <-r.replies:
			take(reply)
		default:
			return replies
		}
	}
}

// readLogs joins commits to the logs that they are on, and feeds the result.
func (r *offsetsReader) readLogs(c *Client, replies []commitsReply) {
	var readings []*reading
	round, quickest, topics := false, replies[0].took, map[string]bool{}
	for _, reply := range replies {
		readings, round, quickest = append(readings, reply.readings...), round || reply.round, min(quickest, reply.took)
	}
	// Where every reply is slow, as over a long link, a slow leader is not hung.
	query := logQuery{patience: max(leaderPatience, 2*quickest), starts: round && time.Since(r.startsAt) > fleetStartsInterval}
	covered := true
	for _, reading := range readings {
		if o := &reading.group.offsets; reading.err == nil {
			reading.topics = reading.commits.withTopics(reading.topics)
			query.starts = query.starts || !slices.Equal(reading.topics, o.topics) && !r.hasStarts(reading.topics)
			// A first commit may be on a partition that was added since the layout was read.
			r.moved = r.moved || reading.commits.count() > o.commits && !r.layout.covers(reading.topics, reading.commits)
			o.topics, o.commits, covered = reading.topics, reading.commits.count(), covered && r.layout.covers(reading.topics, nil)
		}
	}
	r.refreshLayout(c, covered, query.patience)
	for _, reading := range readings {
		for _, topic := range reading.topics {
			topics[topic] = true
		}
	}
	if query.starts && round {
		r.startsAt = time.Now()
	}
	found := c.readLogsAt(r.layout, slices.Collect(maps.Keys(topics)), query)
	for _, log := range found {
		keepStarts(log.partitions, r.starts)
		r.moved = r.moved || slices.ContainsFunc(log.partitions, func(row input.PartitionOffsets) bool { return !row.End.Known })
	}
	readings = slices.DeleteFunc(readings, func(reading *reading) bool {
		if reading.err == nil && !r.layout.covers(reading.topics, nil) {
			if reading.err = r.layoutError; reading.group.offsets.last == nil {
				reading.group.offsets.askedAt = time.Time{} // so that it need not wait for a round
			}
			return reading.err == nil // its topics are still being looked up
		}
		reading.rows = found.rows(reading.topics, reading.commits)
		return false
	})
	if round && time.Since(r.stableAt) >= stableInterval {
		r.checkTransactions(c, readings)
	}
	r.tell(readings)
}

func (c commits) count() (n int) {
	for _, blocks := range c {
		n += len(blocks)
	}
	return n
}

func (r *offsetsReader) hasStarts(topics []string) bool {
	return !slices.ContainsFunc(topics, func(topic string) bool { return !r.starts[input.TopicPartition{Topic: topic}].Known })
}

// refreshLayout reads metadata in the background, since the broker that is asked may hang. It
// waits for that only if some topics are not covered.
func (r *offsetsReader) refreshLayout(c *Client, covered bool, patience time.Duration) {
	age := time.Since(r.layoutAt)
	if r.layouts == nil && (age > layoutInterval || r.moved && age > relistInterval || !covered && age > fastestReadings) {
		r.layoutAt, r.moved, r.layouts = time.Now(), false, make(chan layoutReply, 1)
		topics, layouts := r.allTopics(), r.layouts
		r.fleet.observer.loops.Go(func() {
			found, err := c.readLayout(topics)
			layouts <- layoutReply{found, err}
		})
	} else {
		covered = true // one that was late once is not waited for again
	}
	if r.layouts == nil || covered && len(r.layouts) == 0 {
		return
	}
	select {
	case reply := <-r.layouts:
		if r.layouts, r.layoutError = nil, reply.err; reply.err == nil {
			r.layout = reply.layout
			maps.DeleteFunc(r.starts, func(tp input.TopicPartition, _ input.Offset) bool { return r.layout[tp.Topic].partitions == nil })
		}
	case <-time.After(patience):
	}
}

func (r *offsetsReader) allTopics() []string {
	r.fleet.mu.Lock()
	defer r.fleet.mu.Unlock()
	topics := map[string]bool{}
	for _, g := range r.fleet.groups {
		for _, topic := range slices.Concat(g.topics, g.offsets.topics) {
			topics[topic] = topics[topic] || g.admitted
		}
	}
	maps.DeleteFunc(topics, func(_ string, wanted bool) bool { return !wanted })
	return slices.Collect(maps.Keys(topics))
}

// checkTransactions asks once for each partition on which any group with members stands still.
func (r *offsetsReader) checkTransactions(c *Client, readings []*reading) {
	r.stableAt = time.Now()
	readings = slices.DeleteFunc(slices.Clone(readings), func(reading *reading) bool {
		return reading.err != nil || len(reading.described.Members) == 0
	})
	standing := make([][]input.PartitionOffsets, len(readings))
	for i, reading := range readings {
		standing[i] = reading.group.offsets.transactions.standing(reading.rows)
	}
	answers := c.lastStableOffsets(r.layout, slices.Concat(standing...), nil)
	for i, reading := range readings {
		reading.group.offsets.transactions.take(standing[i], answers)
	}
}

func (r *offsetsReader) tell(readings []*reading) {
	f := r.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, reading := range readings {
		g, o := reading.group, &reading.group.offsets
		if f.groups[g.label] != g || f.observer.suspensions.since(reading.asked) {
			continue
		}
		err := o.doubt.check(reading.err, func() bool { return keepsCommits(o.last, reading.rows) })
		if err == nil {
			err = f.charge(g, len(reading.rows))
		}
		if err == nil {
			o.last, o.failures, g.offsetsTrouble = reading.rows, 0, ""
			f.observer.sink.Feed(&input.Offsets{
				Group: g.label, Partitions: reading.rows, Asked: reading.asked, Stable: o.transactions.held(reading.rows),
			})
		} else if o.failures++; o.failures > 2 && g.offsetsTrouble != err.Error() { // a move is over sooner
			g.offsetsTrouble = err.Error()
			f.observer.sink.Feed(&input.Trouble{Group: g.label, Text: g.offsetsTrouble, Offsets: true})
		}
	}
	if f.offsetsInterval() != f.told.OffsetsInterval {
		f.tellRoster()
	}
}
