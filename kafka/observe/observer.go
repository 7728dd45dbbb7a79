package observe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

const (
	// startsInterval is how often log start offsets are read. They move only
	// when retention runs.
	startsInterval = 5 * time.Second
	// brokersInterval is how often the other brokers' addresses are learned, for
	// the day that the coordinator and the bootstrap broker are both gone.
	brokersInterval = 5 * time.Minute
	// leaderPatience keeps one hung leader from delaying every other row.
	leaderPatience = 900 * time.Millisecond
	longestBackoff = 2 * time.Second
	// passingTrouble is how long a coordinator may be loading or moving before
	// that is worth telling.
	passingTrouble = 2 * time.Second
)

// Config says what to observe and how often.
type Config struct {
	Group string
	// Topics are shown even while no member subscribes to them.
	Topics          []string
	Interval        time.Duration
	OffsetsInterval time.Duration
}

// Observer polls one group and feeds the replies to a sink.
type Observer struct {
	config Config
	sink   group.Sink
	stop   context.CancelFunc
	loops  sync.WaitGroup
	// topics are those that members were last seen to read.
	topics atomic.Pointer[[]string]
	// described is closed after the first attempt to describe the group.
	described chan struct{}
}

// Start begins polling. The group and its offsets have a client each, so that
// neither waits for the other.
func Start(settings connect.Settings, config Config, sink group.Sink) *Observer {
	ctx, stop := context.WithCancel(context.Background())
	o := &Observer{config: config, sink: sink, stop: stop, described: make(chan struct{})}
	o.topics.Store(new([]string))
	o.loops.Go(func() { o.pollGroup(ctx, NewClient(ctx, settings)) })
	o.loops.Go(func() { o.pollOffsets(ctx, NewClient(ctx, settings)) })
	return o
}

// Stop ends the polling at once, even if the broker hangs.
func (o *Observer) Stop() {
	o.stop()
	o.loops.Wait()
}

func (o *Observer) pollGroup(ctx context.Context, client *Client) {
	defer client.Close()
	tried := sync.OnceFunc(func() { close(o.described) })
	defer tried()
	interval := o.config.Interval
	last, doubt := group.Poll{}, doubt{group: o.config.Group}
	o.repeat(ctx, client, &interval, false, func() error {
		defer tried()
		asked := o.sink.Now()
		poll, err := client.Describe(o.config.Group)
		// Of a group with no members there is nothing to lose.
		if err := doubt.check(err, func() bool { return len(last.Members) == 0 || samePoll(last, *poll) }); err != nil {
			return err
		}
		// To believe that a group has no members takes two requests, not one.
		if interval = o.config.Interval; len(poll.Members) == 0 {
			interval += interval / 2
		}
		poll.Asked = asked
		// A reply like the last shares its members, and so has no new topics.
		if !poll.SharesMembers(&last) {
			// A rebalancing classic group shows no topics, but still reads them.
			if topics := TopicsOf(poll); len(topics) > 0 || len(poll.Members) == 0 {
				o.topics.Store(&topics)
			}
		}
		last = *poll
		o.sink.Feed(group.Input{Poll: poll})
		return nil
	})
}

func (o *Observer) pollOffsets(ctx context.Context, client *Client) {
	defer client.Close()
	<-o.described
	starts := map[group.TP]group.Offset{}
	var startsAt time.Time
	var last []group.PartitionOffsets
	doubt := doubt{group: o.config.Group}
	o.repeat(ctx, client, &o.config.OffsetsInterval, true, func() error {
		query := OffsetsQuery{
			Group: o.config.Group, Topics: slices.Concat(o.config.Topics, *o.topics.Load()),
			Starts: time.Since(startsAt) > startsInterval, Patience: leaderPatience,
		}
		asked := o.sink.Now()
		offsets, err := client.Offsets(query)
		if err := doubt.check(err, func() bool { return keepsCommits(last, offsets.Partitions) }); err != nil || ctx.Err() != nil {
			return err
		}
		last, offsets.Asked = offsets.Partitions, asked
		if query.Starts && len(offsets.Partitions) > 0 {
			startsAt = time.Now()
		}
		if keepStarts(offsets.Partitions, starts); len(starts) > len(offsets.Partitions) {
			clear(starts) // some are of partitions that no longer concern the group
			keepStarts(offsets.Partitions, starts)
		}
		o.sink.Feed(group.Input{Offsets: offsets})
		return nil
	})
}

// keepStarts notes the log starts that rows have, and gives the last known to the
// rest. A start only grows, so an old one understates what was deleted.
func keepStarts(rows []group.PartitionOffsets, starts map[group.TP]group.Offset) {
	for i := range rows {
		if row := &rows[i]; row.Start.Known {
			starts[row.TP] = row.Start
		} else if last := starts[row.TP]; !row.End.Known || last.N <= row.End.N { // or else the topic is a new one
			row.Start = last
		}
	}
}

// repeat calls poll until ctx ends, at a pace that poll may change. A broker that
// is slow, or that throttles (Sarama waits that out inside the call), gets at
// least as much rest as work.
func (o *Observer) repeat(ctx context.Context, client *Client, pace *time.Duration, offsets bool, poll func() error) {
	backoff, lastGood := *pace, time.Now()
	var metAt time.Time
	for {
		began := time.Now()
		err := poll()
		took, interval := time.Since(began), *pace
		rest := max(interval-took, min(took, longestBackoff))
		if ctx.Err() != nil {
			return
		}
		switch {
		case err == nil:
			backoff, lastGood = interval, time.Now()
			if time.Since(metAt) > brokersInterval {
				metAt = time.Now()
				_, _ = client.nodes() // if the broker is in trouble, the next poll tells
			}
		case Passing(err) && time.Since(lastGood) < passingTrouble:
		default:
			o.sink.Feed(group.Input{Trouble: &group.Trouble{Group: o.config.Group, Text: err.Error(), Offsets: offsets}})
			backoff = max(interval, min(2*backoff, longestBackoff))
			rest = backoff
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}

// TopicsOf lists the topics that a group's members subscribe to or are assigned.
func TopicsOf(poll *group.Poll) []string {
	topics := map[string]bool{}
	for _, m := range poll.Members {
		for _, topic := range m.Topics {
			topics[topic] = true
		}
		for _, partitions := range []group.Partitions{m.Assigned, m.Target} {
			for topic := range partitions {
				topics[topic] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(topics))
}
