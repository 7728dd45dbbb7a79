package observe

import (
	"slices"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
)

// Logs returns where each partition of the topics starts and ends, in order.
func (c *Client) Logs(topics []string, patience time.Duration) ([]input.PartitionOffsets, error) {
	topics = slices.Sorted(slices.Values(topics))
	found, err := c.readLogs(topics, logQuery{starts: true, patience: patience, retries: pollRetries})
	if err != nil {
		return nil, err
	}
	return found.rows(topics, nil), nil
}

// StartLogs begins polling the logs of config's topics, for no group.
func StartLogs(settings connect.Settings, config Config, sink input.Sink) *Observer {
	ctx, o := newObserver(settings, config, sink)
	o.loops.Go(func() {
		interval := config.OffsetsInterval
		o.repeat(ctx, loop{interval: &interval, offsets: true, poll: func(t turn) error {
			logs, err := t.client.Logs(config.Topics, leaderPatience)
			if o.suspensions.since(t.asked) {
				return errSuspended
			}
			if err == nil && ctx.Err() == nil {
				interval = config.intervalAfter(len(logs))
				sink.Feed(&input.Offsets{Partitions: logs, Asked: t.asked})
			}
			return err
		}})
	})
	return o
}
