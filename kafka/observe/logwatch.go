package observe

import (
	"context"
	"slices"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// Logs returns where each partition of the topics starts and ends, in order.
func (c *Client) Logs(topics []string, patience time.Duration) ([]group.PartitionOffsets, error) {
	topics = slices.Sorted(slices.Values(topics))
	found, err := c.readLogs(topics, true, patience)
	if err != nil {
		return nil, err
	}
	return found.rows(topics, nil), nil
}

// StartLogs begins polling the logs of config's topics, for no group.
func StartLogs(settings connect.Settings, config Config, sink group.Sink) *Observer {
	ctx, stop := context.WithCancel(context.Background())
	o := &Observer{config: config, sink: sink, stop: stop}
	o.loops.Go(func() {
		client := NewClient(ctx, settings)
		defer client.Close()
		o.repeat(ctx, client, &o.config.OffsetsInterval, true, func() error {
			asked := sink.Now()
			logs, err := client.Logs(config.Topics, leaderPatience)
			if err == nil && ctx.Err() == nil {
				sink.Feed(group.Input{Offsets: &group.Offsets{Partitions: logs, Asked: asked}})
			}
			return err
		})
	})
	return o
}
