// Package watch follows groups that others run. It has an observer and nothing
// else, so it cannot write.
package watch

import (
	"context"
	"strings"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

// Watcher follows one group or many. Its methods return at
// once, and must be called from one goroutine.
type Watcher struct {
	settings connect.Settings
	interval time.Duration
	sink     input.Sink
	// stopFollowing is never nil.
	stopFollowing func()
	// following is the one group that is followed, and fleet is set in its place for many.
	following string
	fleet     *observe.Fleet
}

// Start proves that the cluster can be reached, and returns an idle watcher that
// will poll a group once an interval.
func Start(ctx context.Context, settings connect.Settings, interval time.Duration, sink input.Sink) (*Watcher, error) {
	if err := settings.Check(ctx); err != nil {
		return nil, err
	}
	return &Watcher{settings: settings, interval: interval, sink: sink, stopFollowing: func() {}}, nil
}

// Broker is the bootstrap addresses.
func (w *Watcher) Broker() string { return strings.Join(w.settings.Brokers, ",") }

// FollowedName is what inputs call a listed group. Kafka allows the empty name,
// but to the reducer that means no group, so it goes by its quoted form.
func FollowedName(name string) string { return observe.Label(name) }

// Follow starts polling a group, in place of the last one.
func (w *Watcher) Follow(name string) {
	name = FollowedName(name)
	w.stopFollowing()
	w.sink.Feed(&input.Setup{
		Broker: w.Broker(), Group: name, Began: w.began(), Interval: w.interval, OffsetsInterval: w.offsetsInterval(),
	})
	config := observe.Config{Group: name, Interval: w.interval, OffsetsInterval: w.offsetsInterval(), Watching: true}
	w.following, w.fleet, w.stopFollowing = name, nil, observe.Start(w.settings, config, w.sink).Stop
}

func (w *Watcher) began() time.Time { return time.Now().Add(-w.sink.Now()).Truncate(time.Millisecond) }

// offsetsInterval is longer, since offsets cost more and change with every message.
func (w *Watcher) offsetsInterval() time.Duration {
	return min(max(10*w.interval, 250*time.Millisecond), max(w.interval, 10*time.Second))
}

// Close stops polling.
func (w *Watcher) Close() error {
	w.stopFollowing()
	return nil
}
