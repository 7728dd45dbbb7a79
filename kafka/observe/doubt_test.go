package observe_test

import (
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// restartForgetful restarts the brokers, which then know nothing of the group g
// for that many requests of each kind. It returns the counts of those requests.
func restartForgetful(c *observetest.Cluster, f *feed, requests int32) (describes, fetches *atomic.Int32) {
	for _, port := range c.Ports {
		port.Stop()
	}
	f.trouble(true, "127.0.0.1")
	f.trouble(false, "127.0.0.1")
	describes, fetches = new(atomic.Int32), new(atomic.Int32)
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		if describes.Add(1) > requests {
			return nil
		}
		return &kmsg.DescribeGroupsResponse{Groups: []kmsg.DescribeGroupsResponseGroup{{Group: "g", State: "Dead"}}}
	})
	observetest.Answer(c, func(*kmsg.OffsetFetchRequest) kmsg.Response {
		if fetches.Add(1) > requests {
			return nil
		}
		return &kmsg.OffsetFetchResponse{Groups: []kmsg.OffsetFetchResponseGroup{{Group: "g"}}}
	})
	for _, port := range c.Ports {
		port.Down.Store(false)
	}
	return describes, fetches
}

func TestRestartedCoordinatorIsGivenTimeToCatchUp(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watch(t, c)
	f.offsets(healthy...)
	describes, fetches := restartForgetful(c, f, 1)
	afterOutage := f.next
	f.poll("Stable", 1)
	f.next = afterOutage
	f.offsets(healthy...)

	equal(t, "asked past the old answers", describes.Load() > 1 && fetches.Load() > 1, true)
	f.neverEmpty()
	for _, in := range f.all() {
		if offsets, ok := in.Input.(*input.Offsets); ok {
			equal(t, "first commit known", offsets.Partitions[0].Committed.Known, true)
		}
	}
}

func TestGroupLostInAnOutageIsBelievedInTheEnd(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watch(t, c, "t")
	f.offsets(healthy...)
	restartForgetful(c, f, 1<<30)
	f.poll("Dead", 0)
	f.offsets("t/0 - 0..10", "t/1 - 0..10", "t/2 - 0..10")
}
