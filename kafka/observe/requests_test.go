package observe

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestOnlyReadsAndCreatesNoTopic(t *testing.T) {
	testwait.Parallel(t)
	// A broker this old cannot be asked not to create a topic.
	old := kversion.V2_8_0()
	old.SetMaxKeyVersion(kmsg.Metadata.Int16(), 3)
	for name, options := range map[string][]kfake.Opt{"new": nil, "old": {kfake.MaxVersions(old)}} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t, append(options, kfake.AllowAutoTopicCreation())...)
			c.Topic("t", 1, 10)
			c.Topic("unrelated", 1, 0)
			c.Commit("g", "t", 7)
			c.Own("g", "deleted", 0)
			if name == "new" {
				c.PretendStreams("s")
			}
			c.Client.Close()
			log := c.Record()

			watch(t, c, "mistyped").offsets("t/0 7 0..10")
			client := clientOf(t, c)
			surveyed(t, client)
			for _, name := range []string{"g", "s", "missing"} {
				_, err := client.Inspect(name, true)
				observetest.Must(t, err)
			}
			log.OnlyReads(t)
			if c.TopicInfo("deleted") != nil || c.TopicInfo("mistyped") != nil || c.GroupInfo("missing") != nil {
				t.Error("looking created something")
			}
		})
	}
}

func TestOneListOffsetsPerLeader(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("a", 50, 0)
	c.Topic("b", 50, 0)
	log := c.Record()
	offsets, err := clientOf(t, c).Offsets(OffsetsQuery{Group: "g", Topics: []string{"a", "b"}, LeaderTimeout: observetest.Patience})
	observetest.Must(t, err)
	equal(t, "rows", len(offsets.Partitions), 100)
	perLeader := map[int32]int{}
	for _, r := range log.Of(kmsg.ListOffsets) {
		perLeader[r.Node]++
	}
	equal(t, "requests by leader", perLeader, map[int32]int{0: 1, 1: 1, 2: 1})
}

func TestDroppedIdleConnectionsAreReopenedQuietly(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	client := clientOf(t, c)
	for range 3 {
		poll, err := client.Describe("g")
		observetest.Must(t, err)
		equal(t, "members", len(poll.Members), 1)
		offsets, err := client.Offsets(OffsetsQuery{Group: "g", Starts: true, LeaderTimeout: observetest.Patience})
		observetest.Must(t, err)
		equal(t, "rows", spell(offsets.Partitions), healthy)
		for _, port := range c.Ports {
			port.Drop()
		}
	}
}

// Its callers have only one look, so it asks again at once.
func TestOneShotFollowsAMovedCoordinator(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	client := clientOf(t, c)
	for range 2 {
		poll, err := client.Describe("g")
		observetest.Must(t, err)
		equal(t, "members", len(poll.Members), 1)
		moveCoordinator(c, "g")
	}
}

// BenchmarkPoll is one second of watching 1,000 partitions, the broker's share
// included.
func BenchmarkPoll(b *testing.B) {
	c := observetest.Start(b)
	c.Topic("t", 1000, 0)
	c.Commit("g", "t", make([]int64, 1000)...)
	partitions := make([]int32, 1000)
	for i := range partitions {
		partitions[i] = int32(i)
	}
	c.Own("g", "t", partitions...)
	client := NewClient(b.Context(), c.Settings())
	defer client.Close()
	for b.Loop() {
		for range 10 {
			_, err := client.Describe("g")
			observetest.Must(b, err)
		}
		_, err := client.Offsets(OffsetsQuery{Group: "g", LeaderTimeout: observetest.Patience})
		observetest.Must(b, err)
	}
}
