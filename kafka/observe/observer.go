package observe

import (
	"context"
	"errors"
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
	o.repeat(ctx, o.config.Interval, false, func() error {
		defer tried()
		asked := o.sink.Now()
		poll, err := client.Describe(o.config.Group)
		if err != nil {
			return err
		}
		poll.Asked = asked
		// A rebalancing classic group shows no topics, but still reads them.
		if topics := TopicsOf(poll); len(topics) > 0 || len(poll.Members) == 0 {
			o.topics.Store(&topics)
		}
		o.sink.Feed(group.Input{Poll: poll})
		return nil
	})
}

func (o *Observer) pollOffsets(ctx context.Context, client *Client) {
	defer client.Close()
	<-o.described
	starts := map[group.TP]group.Offset{}
	var startsAt time.Time
	o.repeat(ctx, o.config.OffsetsInterval, true, func() error {
		query := OffsetsQuery{
			Group: o.config.Group, Topics: slices.Concat(o.config.Topics, *o.topics.Load()),
			Starts: time.Since(startsAt) > startsInterval, Patience: leaderPatience,
		}
		offsets, err := client.Offsets(query)
		if err != nil || ctx.Err() != nil {
			return err
		}
		if query.Starts && len(offsets.Partitions) > 0 {
			startsAt = time.Now()
			clear(starts)
		}
		for i := range offsets.Partitions {
			if p := &offsets.Partitions[i]; query.Starts {
				starts[p.TP] = p.Start
			} else {
				p.Start = starts[p.TP]
			}
		}
		o.sink.Feed(group.Input{Offsets: offsets})
		return nil
	})
}

// repeat calls poll until ctx ends. A broker that is slow, or that throttles
// (Sarama waits that out inside the call), gets at least as much rest as work.
func (o *Observer) repeat(ctx context.Context, interval time.Duration, offsets bool, poll func() error) {
	backoff, lastGood := interval, time.Now()
	for {
		began := time.Now()
		err := poll()
		took := time.Since(began)
		rest := max(interval-took, min(took, longestBackoff))
		if ctx.Err() != nil {
			return
		}
		var refusal *GroupError
		switch {
		case err == nil:
			backoff, lastGood = interval, time.Now()
		case errors.As(err, &refusal) && refusal.Passing() && time.Since(lastGood) < passingTrouble:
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
		for _, topic := range slices.Concat(m.Topics, m.Assigned.Topics(), m.Target.Topics()) {
			topics[topic] = true
		}
	}
	return slices.Sorted(maps.Keys(topics))
}
