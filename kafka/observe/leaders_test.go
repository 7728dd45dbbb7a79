package observe_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestLeaderErrorIsRetriedWithinTheReading(t *testing.T) {
	testwait.Parallel(t)
	for _, code := range []*kerr.Error{
		kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.ReplicaNotAvailable, kerr.FencedLeaderEpoch,
		kerr.UnknownLeaderEpoch, kerr.OffsetNotAvailable, kerr.KafkaStorageError, kerr.UnknownTopicOrPartition,
	} {
		t.Run(code.Message, func(t *testing.T) {
			testwait.Parallel(t)
			c := quietCluster(t)
			// The first reading asks for the end and the start, and both are refused.
			fault := c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: "t", Partitions: []int32{1}, Err: code, Count: 2})
			equal(t, "the first reading", spell(watchWith(t, c, hourly).await("offsets", isOffsets).Input.(*input.Offsets)), healthy)
			equal(t, "refusals", fault.Hits(), 2)
		})
	}
}

// A hurried reading goes by the last metadata, and so to the old leader.
func TestMovedLeaderIsLookedUpAgain(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	set, f := steered(c), watchWith(t, c, hourly)
	f.offsets(healthy...)
	observetest.Must(t, c.MoveTopicPartition("t", 1, 2))
	set(input.StateStable, "second")
	equal(t, "the next reading", spell(f.await("offsets", isOffsets).Input.(*input.Offsets)), healthy)
}
