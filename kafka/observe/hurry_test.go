package observe_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// hourly reads offsets once, and after that only in a hurry.
var hourly = observe.Config{Group: "g", Interval: 20 * time.Millisecond, OffsetsInterval: time.Hour, Watching: true}

// steered makes g a group of one static member, and returns what changes it.
func steered(c *observetest.Cluster) (set func(state, memberID string)) {
	var described atomic.Pointer[kmsg.DescribeGroupsResponseGroup]
	set = func(state, memberID string) {
		described.Store(&kmsg.DescribeGroupsResponseGroup{
			Group: "g", State: state, ProtocolType: "consumer",
			Members: []kmsg.DescribeGroupsResponseGroupMember{{MemberID: memberID, InstanceID: new("pod")}},
		})
	}
	set(input.StateStable, "first")
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		return &kmsg.DescribeGroupsResponse{Groups: []kmsg.DescribeGroupsResponseGroup{*described.Load()}}
	})
	return set
}

// readingsAfter lets polls run until then, and returns the readings begun after since.
func (f *feed) readingsAfter(since, until time.Duration) []input.Timed {
	f.t.Helper()
	f.await("a later poll", func(i input.Timed) bool { return input.Is[*input.Poll](i) && i.At > until })
	return slices.DeleteFunc(slices.Clone(f.all()), func(i input.Timed) bool {
		return !input.Is[*input.Offsets](i) || input.As[*input.Offsets](i).Asked < since
	})
}

func TestRebalanceIsReadInAHurryUntilItIsStuck(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := quietCluster(t)
	set, f := steered(c), watchWith(t, c, hourly)
	f.offsets(healthy...)
	log := c.Record() // the writer has its metadata for longer than this test
	set(input.StatePreparing, "first")
	began := f.await("the rebalance", func(i input.Timed) bool {
		return input.Is[*input.Poll](i) && input.As[*input.Poll](i).State == input.StatePreparing
	}).At
	f.offsets(healthy...)
	c.Produce("t", 1, 1)
	f.offsets("t/0 7 0..11", "t/1 8 0..10", "t/2 9 0..10")

	readings := f.readingsAfter(began, began+9*time.Second)
	first, last := readings[0].Input.(*input.Offsets).Asked, readings[len(readings)-1].Input.(*input.Offsets).Asked
	if last > began+8*time.Second || len(readings) > 2+int((last-first)/(100*time.Millisecond)) {
		t.Errorf("%d readings from %v to %v, in a rebalance stuck since %v", len(readings), first, last, began)
	}
	equal(t, "requests for metadata", len(log.Of(kmsg.Metadata)), 0)

	set(input.StateStable, "first")
	ended := f.await("its end", func(i input.Timed) bool {
		return input.Is[*input.Poll](i) && input.As[*input.Poll](i).State == input.StateStable
	}).At
	f.await("a reading after its end", func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && input.As[*input.Offsets](i).Asked >= ended
	})
	equal(t, "readings after its end", len(f.readingsAfter(ended, f.Now()+time.Second)), 1)
}

func TestStaticMembersNewIDIsReadAtOnceOnlyWhenWatching(t *testing.T) {
	testwait.Parallel(t)
	for watching, want := range map[bool]int{true: 1, false: 0} {
		c, config := quietCluster(t), hourly
		config.Watching = watching
		set, f := steered(c), watchWith(t, c, config)
		f.offsets(healthy...)
		set(input.StateStable, "second")
		changed := f.await("the new id", func(i input.Timed) bool {
			return input.Is[*input.Poll](i) && input.As[*input.Poll](i).Members[0].ID == "second"
		}).At
		if watching {
			f.offsets(healthy...)
		}
		equal(t, "readings", len(f.readingsAfter(changed, f.Now()+time.Second)), want)
	}
}

func TestHurriedReadingSeesCommitsOnAddedPartitions(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 10)
	c.Commit("g", "t", 7)
	set, f := steered(c), watchWith(t, c, hourly)
	f.offsets("t/0 7 0..10")
	grow := kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: "t", Count: 2}}}
	_, err := grow.RequestWith(t.Context(), c.Client)
	observetest.Must(t, err)
	c.Commit("g", "t", 7, 0)
	set(input.StateStable, "second")
	added := f.await("two rows", func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && len(input.As[*input.Offsets](i).Partitions) == 2
	})
	equal(t, "the added partition's end", added.Input.(*input.Offsets).Partitions[1].End, input.Known(0))
}
