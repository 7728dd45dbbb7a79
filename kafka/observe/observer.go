package observe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
)

const (
	// startsInterval is how often log start offsets are read. They move only
	// when retention runs.
	startsInterval = 5 * time.Second
	// resolveInterval is how often a missing group is sought under its unescaped name.
	resolveInterval = 5 * time.Second
	// leaderPatience keeps one hung leader from delaying every other row.
	leaderPatience = 900 * time.Millisecond
)

// Config says what to observe and how often.
type Config struct {
	// Group is, when watching, a name as Client.Resolve takes it.
	Group string
	// Topics are shown even while no member subscribes to them.
	Topics          []string
	Interval        time.Duration
	OffsetsInterval time.Duration
	// Stretch, if set, multiplies OffsetsInterval after a reading of that many partitions.
	Stretch func(partitions int) int
	// Watching is for a group whose members report nothing. Offsets are then read
	// more often during a rebalance, and open transactions are looked for.
	Watching bool
}

// intervalAfter is the time from a reading of that many partitions to the next.
func (c Config) intervalAfter(partitions int) time.Duration {
	if c.Stretch == nil {
		return c.OffsetsInterval
	}
	return time.Duration(c.Stretch(partitions)) * c.OffsetsInterval
}

// Observer polls one group and feeds the replies to a sink.
type Observer struct {
	settings connect.Settings
	config   Config
	sink     input.Sink
	stop     context.CancelFunc
	loops    sync.WaitGroup
	// topics are those that members were last seen to read.
	topics atomic.Pointer[[]string]
	// share is set while the group is a share group.
	share atomic.Bool
	// described is closed after the first attempt to describe the group.
	described chan struct{}
	// name is the group that config.Group was found to mean. Inputs keep the latter.
	name atomic.Pointer[string]
	// hurry is nil unless watching.
	hurry       *hurry
	suspensions suspensions
}

// Start begins polling. The group and its offsets have a client each, so that
// neither waits for the other.
func Start(settings connect.Settings, config Config, sink input.Sink) *Observer {
	ctx, o := newObserver(settings, config, sink)
	o.topics.Store(new([]string))
	o.name.Store(&config.Group)
	if config.Watching {
		o.hurry = newHurry(config.Interval)
	}
	o.loops.Go(func() { o.pollGroup(ctx) })
	o.loops.Go(func() { o.pollOffsets(ctx) })
	return o
}

func newObserver(settings connect.Settings, config Config, sink input.Sink) (context.Context, *Observer) {
	ctx, stop := context.WithCancel(context.Background())
	o := &Observer{
		settings: settings, config: config, sink: sink, stop: stop, described: make(chan struct{}),
		suspensions: suspensions{now: sink.Now, lookedAt: sink.Now()},
	}
	o.loops.Go(func() { o.suspensions.run(ctx) })
	return ctx, o
}

// Stop ends the polling at once, even if the broker hangs.
func (o *Observer) Stop() {
	o.stop()
	o.loops.Wait()
}

func (o *Observer) pollGroup(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(o.described) })
	defer tried()
	interval, doubt := o.config.Interval, doubt{group: o.config.Group}
	var last *input.Poll
	describe := o.describer()
	o.repeat(ctx, loop{interval: &interval, poll: func(t turn) error {
		defer tried()
		poll, err := describe(t.client)
		if o.suspensions.since(t.asked) {
			return errSuspended
		}
		// Of a group with no members there is nothing to lose.
		if err := doubt.check(err, func() bool { return last == nil || len(last.Members) == 0 || poll.Same(last) }); err != nil {
			return err
		}
		// To believe that a group has no members takes two requests, not one.
		if interval = o.config.Interval; len(poll.Members) == 0 {
			interval += interval / 2
		}
		poll.Asked = t.asked
		o.share.Store(poll.Speaks() == input.ShareProtocol)
		if last == nil || !poll.Same(last) {
			// A rebalancing classic group shows no topics, but still reads them.
			if topics := TopicsOf(poll); len(topics) > 0 || len(poll.Members) == 0 {
				o.topics.Store(&topics)
			}
		}
		o.sink.Feed(poll)
		if o.hurry != nil {
			o.hurry.sawPoll(time.Now(), poll, last)
		}
		last = poll
		return nil
	}})
}

// describer returns what describes the group. Until that is found, it resolves
// the name now and then.
func (o *Observer) describer() func(*Client) (*input.Poll, error) {
	var resolvedAt time.Time
	found, explained := !o.config.Watching, false
	return func(client *Client) (*input.Poll, error) {
		if !found && time.Since(resolvedAt) > resolveInterval {
			name, err := client.Resolve(o.config.Group)
			if err != nil {
				return nil, err
			}
			o.name.Store(&name)
			resolvedAt = time.Now()
		}
		poll, err := client.Describe(*o.name.Load())
		if err != nil {
			return nil, err
		}
		if !found && !explained && poll.State == input.StateDead && client.LacksOtherTypes(*o.name.Load()) {
			explained = true
			o.sink.Feed(&input.Notice{Text: NoOtherTypes})
		}
		poll.Group, found = o.config.Group, found || poll.State != input.StateDead
		return poll, nil
	}
}

func (o *Observer) pollOffsets(ctx context.Context) {
	<-o.described
	starts, doubt := map[input.TopicPartition]input.Offset{}, doubt{group: o.config.Group}
	var startsAt, metadataAt time.Time
	var last []input.PartitionOffsets
	var transactions transactionTracker
	interval := o.config.OffsetsInterval
	o.repeat(ctx, loop{interval: &interval, offsets: true, hurry: o.hurry, poll: func(t turn) error {
		query := OffsetsQuery{
			Group: *o.name.Load(), Topics: slices.Concat(o.config.Topics, *o.topics.Load()),
			Starts: time.Since(startsAt) > startsInterval, Patience: leaderPatience, polling: true, Share: o.share.Load(),
			// However long the hurry lasts, metadata is read at the usual pace.
			hurried: t.hurried && time.Since(metadataAt) < o.config.OffsetsInterval,
		}
		if !query.hurried {
			metadataAt = time.Now()
		}
		offsets, err := t.client.Offsets(query)
		if o.suspensions.since(t.asked) {
			return errSuspended
		}
		if err := doubt.check(err, func() bool { return keepsCommits(last, offsets.Partitions) }); err != nil || ctx.Err() != nil {
			return err
		}
		last, offsets.Group, offsets.Asked = offsets.Partitions, o.config.Group, t.asked
		interval = o.config.intervalAfter(len(last))
		if query.Starts && len(offsets.Partitions) > 0 {
			startsAt = time.Now()
		}
		if keepStarts(offsets.Partitions, starts); len(starts) > len(offsets.Partitions) {
			clear(starts) // some are of partitions that no longer concern the group
			keepStarts(offsets.Partitions, starts)
		}
		if o.config.Watching {
			offsets.Stable = transactions.positions(t.client, offsets.Partitions)
		}
		o.sink.Feed(offsets)
		return nil
	}})
}

// keepStarts notes the log starts that rows have, and gives the last known to the
// rest. A start only grows, so an old one understates what was deleted.
func keepStarts(rows []input.PartitionOffsets, starts map[input.TopicPartition]input.Offset) {
	for i := range rows {
		if row := &rows[i]; row.Start.Known {
			starts[row.TopicPartition] = row.Start
		} else if last := starts[row.TopicPartition]; !row.End.Known || last.N <= row.End.N { // or else the topic is a new one
			row.Start = last
		}
	}
}

// TopicsOf lists the topics that a group's members subscribe to or are assigned.
func TopicsOf(poll *input.Poll) []string {
	topics := map[string]bool{}
	for i, m := range poll.Members {
		if i == 0 || !slices.Equal(m.Topics, poll.Members[i-1].Topics) {
			for _, topic := range m.Topics {
				topics[topic] = true
			}
		}
		for _, partitions := range []input.Partitions{m.Assigned, m.Target} {
			for topic := range partitions {
				topics[topic] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(topics))
}
