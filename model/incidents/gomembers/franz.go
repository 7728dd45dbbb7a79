package main

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// serveFranz starts from the earliest offset, which is franz-go's default.
func serveFranz(ctx context.Context, m *member) error {
	options := []kgo.Opt{
		kgo.SeedBrokers(m.list("bootstrap.servers")...),
		kgo.ConsumerGroup(m.settings["group.id"]),
		kgo.ConsumeTopics(m.list("topics")...),
		kgo.OnPartitionsAssigned(func(_ context.Context, client *kgo.Client, partitions map[string][]int32) {
			memberID, _ := client.GroupMetadata()
			m.assigned(memberID, partitions)
		}),
		kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
			m.revoked(partitions)
			// This callback replaces the default one, which commits.
			if err := client.CommitUncommittedOffsets(ctx); err != nil {
				m.log("error", err.Error())
			}
		}),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
			m.logCallback("lost", partitions)
		}),
	}
	if id := m.settings["client.id"]; id != "" {
		options = append(options, kgo.ClientID(id))
	}
	if m.readsCommitted() {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		m.work(client.PollFetches(ctx).NumRecords())
	}
	return nil
}
