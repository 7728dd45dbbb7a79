package observe_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/observe"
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
	offsets, err := clientOf(t, c).Offsets(observe.OffsetsQuery{Group: "g", Topics: []string{"a", "b"}, Patience: observetest.Patience})
	observetest.Must(t, err)
	equal(t, "rows", len(offsets.Partitions), 100)
	perLeader := map[int32]int{}
	for _, r := range log.Of(kmsg.ListOffsets) {
		perLeader[r.Node]++
	}
	equal(t, "requests by leader", perLeader, map[int32]int{0: 1, 1: 1, 2: 1})
}

// A busy machine only lowers the rate.
func TestQuietGroupCostsAboutTwentyRequestsASecond(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for name, start := range map[string]func(*observetest.Cluster){
		"stable":  settle,
		"empty":   func(c *observetest.Cluster) { c.Topic("t", 3, 0); c.Commit("g", "t", 0) },
		"missing": func(*observetest.Cluster) {},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			start(c)
			c.Client.Close()
			f := watchWith(t, c, observe.Config{Group: "g", Interval: 100 * time.Millisecond, OffsetsInterval: time.Second, Watching: true})
			f.await("offsets", isOffsets)
			began, log := time.Now(), c.Record()
			f.skip()
			for range 6 {
				f.await("offsets", isOffsets)
			}
			rate := float64(len(log.Of())) / time.Since(began).Seconds()
			if t.Logf("%.1f requests a second", rate); rate > 22 {
				t.Error("that is too many")
			}
		})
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
	client := observe.NewClient(b.Context(), c.Settings())
	defer client.Close()
	for b.Loop() {
		for range 10 {
			_, err := client.Describe("g")
			observetest.Must(b, err)
		}
		_, err := client.Offsets(observe.OffsetsQuery{Group: "g", Patience: observetest.Patience})
		observetest.Must(b, err)
	}
}
