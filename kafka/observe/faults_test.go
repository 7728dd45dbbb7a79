package observe_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestLeaderlessPartition(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	c.PretendLeaderless("t", 1)
	f := watch(t, c)
	f.offsets("t/0 7 0..10", "t/1 8 -..- no leader", "t/2 9 0..10")
	f.never("trouble", isTrouble)
}

func TestListOffsetsFailsForOnePartition(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := quietCluster(t)
	fault := c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: "t", Partitions: []int32{2}, Err: kerr.KafkaStorageError, Count: -1})
	f := watch(t, c)
	f.offsets("t/0 7 0..10", "t/1 8 0..10", "t/2 9 -..- end offset unavailable")
	fault.Remove()
	f.offsets(healthy...)
}

func TestHungLeaderHoldsUpNoOtherRow(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := quietCluster(t)
	// The worst one to hang is the coordinator, which is asked everything else.
	node := c.CoordinatorFor("g")
	var hung atomic.Bool
	var swallowed atomic.Int32
	c.HangLogs(node, func() bool { return hung.Load() && swallowed.Add(1) > 0 })
	f := watch(t, c)
	f.offsets(healthy...)

	hung.Store(true)
	rows := slices.Clone(healthy)
	rows[node] = rows[node][:len("t/0 7 0..")] + "- leader not answering"
	f.offsets(rows...)
	// Go on until log starts have been asked for again, and it has not told its own.
	log, polls := c.Record(), 0
	for ; !slices.ContainsFunc(log.Of(kmsg.ListOffsets), asksForStarts); polls++ {
		f.offsets(rows...)
	}
	f.skip()
	for range 10 {
		f.offsets(rows...)
	}
	if asked := int(swallowed.Load()); asked > (polls+10)/2 {
		t.Errorf("%d polls waited for the hung leader %d times", polls+10, asked)
	}
	f.never("trouble", isTrouble)
	first := slices.IndexFunc(f.all(), func(i input.Timed) bool {
		return input.Is[*input.Offsets](i) && slices.Equal(spell(input.As[*input.Offsets](i)), healthy)
	})
	for _, in := range f.all()[first:] {
		if offsets, ok := in.Input.(*input.Offsets); ok {
			equal(t, "its log start", offsets.Partitions[node].Start, input.Known(0))
		}
	}
	hung.Store(false)
	f.offsets(healthy...)
}

func asksForStarts(r observetest.Request) bool {
	return r.Request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions[0].Timestamp == -2
}

func TestDroppedIdleConnectionsAreReopenedQuietly(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	client := clientOf(t, c)
	for range 3 {
		poll, err := client.Describe("g")
		observetest.Must(t, err)
		equal(t, "members", len(poll.Members), 1)
		offsets, err := client.Offsets(observe.OffsetsQuery{Group: "g", Starts: true, Patience: observetest.Patience})
		observetest.Must(t, err)
		equal(t, "rows", spell(offsets), healthy)
		for _, port := range c.Ports {
			port.Drop()
		}
	}
}

func TestOutageIsTroubleAndPasses(t *testing.T) {
	testwait.Parallel(t)
	for name, fail := range map[string]func(*observetest.Port){
		"restart": (*observetest.Port).Stop,
		"hang":    func(p *observetest.Port) { p.Mute.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "hang" {
				testwait.SkipIfShort(t)
			}
			testwait.Parallel(t)
			c := quietCluster(t)
			f := watch(t, c)
			f.offsets(healthy...)
			for _, port := range c.Ports {
				fail(port)
			}
			f.trouble(false, "127.0.0.1")
			f.next = 0
			f.trouble(true, "127.0.0.1")
			f.skip()
			for _, port := range c.Ports {
				port.Down.Store(false)
				port.Mute.Store(false)
			}
			f.poll(input.StateStable, 1)
			f.offsets(healthy...)
			f.neverEmpty()
		})
	}
}

func TestStopDoesNotWaitOutAThrottle(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	throttle(c, time.Hour)
	f := watch(t, c)
	f.poll(input.StateStable, 1)
	for range 3 { // by now the next poll is waiting
		f.offsets(healthy...)
	}
	var stopped atomic.Bool
	go func() { f.Stop(); stopped.Store(true) }()
	observetest.Eventually(t, "Stop", stopped.Load)
}

func TestMovedCoordinatorIsFollowedQuietly(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watch(t, c)
	for range 3 {
		f.skip()
		f.poll(input.StateStable, 1)
		f.offsets(healthy...)
		moveCoordinator(c, "g")
	}
	f.neverEmpty()
	f.never("trouble", isTrouble)
}

func moveCoordinator(c *observetest.Cluster, name string) {
	for from := c.CoordinatorFor(name); c.CoordinatorFor(name) == from; {
		c.RehashCoordinators()
	}
}

func TestLostCoordinatorAndBootstrapBroker(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	for c.CoordinatorFor("g") != 0 {
		c.RehashCoordinators()
	}
	f := watch(t, c)
	f.poll(input.StateStable, 1)
	f.offsets(healthy...)
	f.poll(input.StateStable, 1) // not the first, so it knows the other brokers
	c.Ports[0].Stop()
	f.trouble(false, c.Address())
	moveCoordinator(c, "g")
	f.skip()
	f.poll(input.StateStable, 1)
	f.offsets("t/0 7 0..- leader not answering", "t/1 8 0..10", "t/2 9 0..10")
	f.neverEmpty()
}

func TestLoadingCoordinatorIsNeverAnEmptyGroup(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	fault := c.Fault(kfake.Fault{Group: "g", Err: kerr.CoordinatorLoadInProgress, Count: -1})
	f := watch(t, c)
	f.trouble(false, "loading or moving")
	fault.Remove()
	f.poll(input.StateStable, 1)
	f.offsets(healthy...)
	f.neverEmpty()
}

// throttle makes each description of g ask for that much peace.
func throttle(c *observetest.Cluster, peace time.Duration) {
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		return &kmsg.DescribeGroupsResponse{ThrottleMillis: int32(peace.Milliseconds()), Groups: []kmsg.DescribeGroupsResponseGroup{{
			Group: "g", State: input.StateStable, Members: []kmsg.DescribeGroupsResponseGroupMember{{MemberID: "m"}},
		}}}
	})
}

// A busy machine only spaces polls further apart, so these floors always hold.
func TestSlowOrThrottlingBrokerIsLeftInPeace(t *testing.T) {
	testwait.Parallel(t)
	const delay = 200 * time.Millisecond
	for name, test := range map[string]struct {
		slowDown func(*observetest.Cluster)
		spacing  time.Duration
	}{
		"throttling": {func(c *observetest.Cluster) { throttle(c, delay) }, delay},
		"slow": {func(c *observetest.Cluster) {
			observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
				c.SleepControl(func() { time.Sleep(delay) })
				return nil
			})
		}, 2 * delay},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := quietCluster(t)
			test.slowDown(c)
			f := watch(t, c)
			const rests = 4
			for range rests + 1 {
				f.poll(input.StateStable, 1)
			}
			if f.Now() < rests*test.spacing {
				t.Errorf("%d polls in %v: want them %v apart", rests+1, f.Now(), test.spacing)
			}
			f.never("trouble", isTrouble)
		})
	}
}
