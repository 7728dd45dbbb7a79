package observe

import (
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// manyGroups makes n groups, each like that of a quietCluster. The first is g.
func manyGroups(t *testing.T, n int) (c *observetest.Cluster, names []string) {
	c, names = quietCluster(t), []string{"g"}
	for i := 1; i < n; i++ {
		names = append(names, fmt.Sprint("g", i))
		c.Commit(names[i], "t", 7, 8, 9)
		c.Own(names[i], "t", 0, 1, 2)
	}
	return c, names
}

// watchBoth runs a test with g watched alone, and then among many, once all have been read.
func watchBoth(t *testing.T, test func(t *testing.T, c *observetest.Cluster, f *feed, names []string)) {
	testwait.Parallel(t)
	for _, groups := range []int{1, 12} {
		t.Run(fmt.Sprint(groups), func(t *testing.T) {
			testwait.Parallel(t)
			c, names := manyGroups(t, groups)
			config := Config{Group: "g", watching: true}
			if groups > 1 {
				config.many, config.quietInterval = &Choice{}, 50*time.Millisecond
			}
			f := watchWith(t, c, config)
			f.offsetsOfEach(names, healthy...)
			test(t, c, f, names)
		})
	}
}

func TestManyGroupsAreBatchedByCoordinator(t *testing.T) {
	testwait.Parallel(t)
	c, names := manyGroups(t, 30)
	log := c.Record()
	watchMany(t, c, Choice{}).offsetsOfEach(names, healthy...)
	for _, r := range log.Of(kmsg.DescribeGroups) {
		asked := r.Request.(*kmsg.DescribeGroupsRequest).Groups
		own := filter(names, func(name string) bool { return c.CoordinatorFor(name) == r.Node })
		equal(t, "the groups in one request", slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(own)))
	}
	for _, r := range log.Of(kmsg.ListOffsets) {
		equal(t, "partitions in one request", len(r.Request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions), 1)
	}
	log.OnlyReads(t)
}

func TestMovedCoordinatorsAreFollowed(t *testing.T) {
	watchBoth(t, func(_ *testing.T, c *observetest.Cluster, f *feed, names []string) {
		moveCoordinator(c, "g")
		c.Produce("t", 3, 1)
		f.offsetsOfEach(names, "t/0 7 0..11", "t/1 8 0..11", "t/2 9 0..11")
		f.neverEmpty()
	})
}

func moveCoordinator(c *observetest.Cluster, name string) {
	for from := c.CoordinatorFor(name); c.CoordinatorFor(name) == from; {
		c.RehashCoordinators()
	}
}

// The former coordinator names itself, and has dropped every member.
func TestFormerCoordinatorThatClaimsEverythingIsNotBelieved(t *testing.T) {
	watchBoth(t, func(t *testing.T, c *observetest.Cluster, f *feed, names []string) {
		former := c.CoordinatorFor("g")
		address := c.Ports[former].Addr().(*net.TCPAddr)
		var deposed atomic.Bool
		var lies atomic.Int32
		deluded := func() bool { return deposed.Load() && c.CurrentNode() == former }
		observetest.Answer(c, func(r *kmsg.DescribeGroupsRequest) kmsg.Response {
			if !deluded() {
				return nil
			}
			response := &kmsg.DescribeGroupsResponse{}
			for _, name := range r.Groups {
				response.Groups = append(response.Groups, kmsg.DescribeGroupsResponseGroup{Group: name, State: input.StateEmpty})
			}
			lies.Add(1)
			return response
		})
		observetest.Answer(c, func(r *kmsg.ConsumerGroupDescribeRequest) kmsg.Response {
			response := &kmsg.ConsumerGroupDescribeResponse{}
			for _, name := range r.Groups {
				response.Groups = append(response.Groups, kmsg.ConsumerGroupDescribeResponseGroup{Group: name, ErrorCode: kerr.GroupIDNotFound.Code})
			}
			return response
		})
		own := filter(names, func(name string) bool { return c.CoordinatorFor(name) == former })
		successor := c.Ports[(former+1)%3].Addr().(*net.TCPAddr)
		observetest.Answer(c, func(r *kmsg.FindCoordinatorRequest) kmsg.Response {
			keys := r.CoordinatorKeys
			if r.Version < 4 {
				keys = []string{r.CoordinatorKey}
			}
			if !deposed.Load() || !slices.Contains(own, keys[0]) {
				return nil
			}
			response := &kmsg.FindCoordinatorResponse{NodeID: (former + 1) % 3, Host: successor.IP.String(), Port: int32(successor.Port)}
			if deluded() {
				response.NodeID, response.Port = former, int32(address.Port)
			}
			for _, key := range keys {
				response.Coordinators = append(response.Coordinators, kmsg.FindCoordinatorResponseCoordinator{Key: key, NodeID: response.NodeID, Host: response.Host, Port: response.Port})
			}
			return response
		})
		log := c.Record()
		deposed.Store(true)
		observetest.Eventually(t, "a barrier at the successor", func() bool {
			return lies.Load() > 0 && slices.ContainsFunc(log.Of(kmsg.OffsetFetch), func(r observetest.Request) bool {
				return r.Node == (former+1)%3 && r.Request.(*kmsg.OffsetFetchRequest).RequireStable
			})
		})
		f.neverEmpty()
	})
}

// The restart is so quick that the lost connections are its only sign.
func TestRestartedCoordinatorIsReadOnlyAfterABarrier(t *testing.T) {
	watchBoth(t, func(t *testing.T, c *observetest.Cluster, f *feed, names []string) {
		var behind atomic.Bool
		var barriers atomic.Int32
		c.CallGroupsDead(func() bool { return behind.Load() && barriers.Load() > 0 })
		observetest.Answer(c, func(r *kmsg.OffsetFetchRequest) kmsg.Response {
			if !behind.Load() || !r.RequireStable {
				return nil
			}
			response := &kmsg.OffsetFetchResponse{}
			for _, g := range r.Groups {
				equal(t, "the topics of a barrier", g.Topics, []kmsg.OffsetFetchRequestGroupTopic{})
				response.Groups = append(response.Groups, kmsg.OffsetFetchResponseGroup{Group: g.Group, ErrorCode: kerr.NotCoordinator.Code})
			}
			barriers.Add(1)
			return response
		})
		behind.Store(true)
		for _, port := range c.Ports {
			port.Drop()
		}
		observetest.Eventually(t, "refused barriers", func() bool { return barriers.Load() > 3 })
		behind.Store(false)
		f.skip()
		f.offsetsOfEach(names, healthy...)
		f.neverEmpty()
	})
}

func TestOutageIsTroubleAndPasses(t *testing.T) {
	watchBoth(t, func(_ *testing.T, c *observetest.Cluster, f *feed, names []string) {
		for _, port := range c.Ports {
			port.Stop()
		}
		f.trouble("127.0.0.1")
		for _, port := range c.Ports {
			port.Down.Store(false)
		}
		f.skip()
		f.offsetsOfEach(names, healthy...)
		f.neverEmpty()
	})
}

func TestOutageThatWasToldIsNotAChangeOfCoordinatorToo(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	var changes atomic.Int32
	f := watchWith(t, c, Config{Group: "g", coordinatorChanged: func() { changes.Add(1) }})
	f.offsets(healthy...)
	port := c.Ports[c.CoordinatorFor("g")]
	port.Stop()
	f.trouble(port.Addr().String())
	port.Down.Store(false)
	f.skip()
	f.offsets(healthy...)
	if f.Stop(); f.resumedAt == 0 { // a busy machine can look like a suspension
		equal(t, "changes", changes.Load(), 0)
	}
}

func TestLostCoordinatorAndBootstrapBroker(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	for c.CoordinatorFor("g") != 0 {
		c.RehashCoordinators()
	}
	f := watch(t, c)
	f.offsets(healthy...)
	c.Ports[0].Stop()
	f.trouble(c.Address())
	moveCoordinator(c, "g")
	f.offsets("t/0 7 0..- leader not answering", "t/1 8 0..10", "t/2 9 0..10")
	f.neverEmpty()
}

func TestSleepGivesUpOnALostReply(t *testing.T) {
	testwait.Parallel(t)
	for _, key := range []kmsg.Key{kmsg.DescribeGroups, kmsg.OffsetFetch, kmsg.ListOffsets} {
		t.Run(key.Name(), func(t *testing.T) {
			testwait.Parallel(t)
			c := quietCluster(t)
			f := watch(t, c)
			f.offsets(healthy...)
			c.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				f.slept.Add(int64(time.Hour))
				return nil, nil, true
			})
			after := await(f, "a reading", func(o *input.Offsets) bool { return o.Asked > time.Hour })
			equal(t, "the reading", spell(after.Partitions), healthy)
			f.neverTrouble()
		})
	}
}

func TestThrottleIsHonouredButDoesNotHoldUpStop(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watch(t, c)
	f.offsets(healthy...)
	var asked atomic.Int32
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		asked.Add(1)
		return &kmsg.DescribeGroupsResponse{ThrottleMillis: int32(time.Hour.Milliseconds()), Groups: []kmsg.DescribeGroupsResponseGroup{{
			Group: "g", State: input.StateStable, Members: []kmsg.DescribeGroupsResponseGroupMember{{MemberID: "m"}},
		}}}
	})
	await(f, "the throttled reply", func(p *input.Poll) bool { return p.Members[0].ID == "m" })
	for range 3 { // by now the next description is waiting
		f.offsets(healthy...)
	}
	var stopped atomic.Bool
	go func() { f.Stop(); stopped.Store(true) }()
	observetest.Eventually(t, "Stop", stopped.Load)
	if f.resumedAt == 0 { // or else a busy machine has had it connect anew
		equal(t, "descriptions", asked.Load(), 1)
	}
}

func TestLogsAreReadWithNoGroup(t *testing.T) {
	testwait.Parallel(t)
	watchWith(t, quietCluster(t), Config{Group: input.NoGroup, Topics: []string{"t"}}).offsets("t/0 - 0..10", "t/1 - 0..10", "t/2 - 0..10")
}

func TestCommitMetadataIsFedOnlyAsADigest(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 10)
	f := watch(t, c)
	var last uint32
	for _, metadata := range []string{"one", "two", ""} {
		request := kmsg.OffsetCommitRequest{Group: "g", Generation: -1, Topics: []kmsg.OffsetCommitRequestTopic{{
			Topic: "t", Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 7, Metadata: &metadata}},
		}}}
		_, err := request.RequestWith(t.Context(), c.Client)
		observetest.Must(t, err)
		last = await(f, "a new digest", func(o *input.Offsets) bool { return len(o.Partitions) > 0 && o.Partitions[0].Metadata != last }).Partitions[0].Metadata
		equal(t, "whether it is zero", last == 0, metadata == "")
	}
}
