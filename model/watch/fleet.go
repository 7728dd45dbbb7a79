package watch

import (
	"context"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

const (
	quietInterval = time.Second
	// countPatience bounds the count of groups before the start. A broker that is slower is
	// left out of it, and the fleet keeps to the limit by itself.
	countPatience = time.Second
)

// Refuse says why a choice of groups is too large to watch, or is nil.
func (w *Watcher) Refuse(ctx context.Context, choice observe.Choice) error {
	ctx, cancel := context.WithTimeout(ctx, countPatience)
	defer cancel()
	client := observe.NewClient(ctx, w.settings)
	defer client.Close()
	listed, _ := client.List() // what goes wrong with that, the fleet will tell
	return choice.Refuse(listed)
}

// FollowMany starts polling the chosen groups, in place of what was followed before.
func (w *Watcher) FollowMany(choice observe.Choice) {
	w.stopFollowing()
	choice.Names = slices.Clone(choice.Names)
	for i, name := range choice.Names {
		choice.Names[i] = FollowedName(name)
	}
	config := observe.FleetConfig{
		Choice: choice, Interval: w.interval, QuietInterval: max(w.interval, quietInterval), OffsetsInterval: w.offsetsInterval(),
	}
	w.sink.Feed(&input.Scope{
		Broker: w.Broker(), Began: w.began(), Choice: choice.String(), Interval: config.Interval, QuietInterval: config.QuietInterval,
	})
	w.fleet = observe.StartFleet(w.settings, config, w.sink)
	w.following, w.stopFollowing = "", w.fleet.Stop
}

// Widen goes from following one group to following all. That one keeps its history.
func (w *Watcher) Widen() {
	if w.following != "" {
		w.FollowMany(observe.Choice{All: true, Names: []string{w.following}})
	}
}

// Open has one of many groups polled at the full rate, in place of the last. No name means none.
func (w *Watcher) Open(name string) {
	if w.fleet != nil {
		w.fleet.Open(name)
	}
}
