package observe

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestFourMembersOnThreePartitions(t *testing.T) {
	testwait.Parallel(t)
	for protocol, options := range map[input.Protocol][]kgo.Opt{input.Classic: nil, input.Consumer: {kgo.ServerSideBalancer()}} {
		t.Run(string(protocol), func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 3, 0)
			f := watch(t, c)
			f.poll(input.StateDead, 0) // a group that is missing is waited for
			for i := range 4 {
				c.Consume("g", fmt.Sprint("c", i), []string{"t"}, options...)
			}
			poll := await(f, "three owners and an idle member", func(p *input.Poll) bool {
				if p.State != input.StateStable {
					return false
				}
				var shares []int
				for _, m := range p.Members {
					shares = append(shares, m.Assigned.Len())
				}
				slices.Sort(shares)
				return slices.Equal(shares, []int{0, 1, 1, 1})
			})
			equal(t, "protocol", poll.Protocol, protocol)
			equal(t, "has an epoch", poll.Epoch > 0, protocol == input.Consumer)
			for i, m := range poll.Members {
				equal(t, "client id", m.ClientID, fmt.Sprint("c", i))
				equal(t, "topics", m.Topics, []string{"t"})
				if protocol == input.Consumer {
					equal(t, "member's protocol", m.Protocol, input.Consumer)
					equal(t, "target", m.Target, m.Assigned)
					equal(t, "member epoch", m.Epoch, poll.AssignmentEpoch)
				}
			}
			f.offsets("t/0 - 0..0", "t/1 - 0..0", "t/2 - 0..0")
			f.neverTrouble()
		})
	}
}

func TestOffsetsAreFedAsTheyAre(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 3, 10)
	c.Topic("old", 1, 2)
	c.Topic("txn", 1, 0)
	c.Transact("txn")
	observetest.Must(t, c.DeleteRecords("t", 2, 6))
	c.Commit("g", "t", observetest.None, 25, 1)
	c.Commit("g", "old", 1)
	c.Commit("g", "txn", 1)
	c.Own("g", "t", 0, 1, 2)
	watch(t, c).offsets("old/0 1 0..2", "t/0 - 0..10", "t/1 25 0..10", "t/2 1 6..10", "txn/0 1 0..2")
}

func TestCommitsAdvanceWithoutMembers(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 10)
	c.Commit("g", "t", 2)
	f := watch(t, c)
	f.offsets("t/0 2 0..10")
	c.Commit("g", "t", 5)
	f.offsets("t/0 5 0..10")
	f.poll(input.StateEmpty, 0)
}

func TestMemberBytes(t *testing.T) {
	testwait.Parallel(t)
	subscription, assignment := observetest.Subscription("t"), observetest.Assignment("t", 1, 0)
	for name, test := range map[string]struct {
		protocolType         string
		metadata, assignment []byte
		topics               []string
		assigned             []input.TopicPartition
	}{
		"empty":     {"consumer", subscription, nil, []string{"t"}, []input.TopicPartition{}},
		"cut short": {"consumer", subscription[:7], assignment[:14], nil, []input.TopicPartition{}},
		"newer":     {"consumer", observetest.Newer(subscription), observetest.Newer(assignment), []string{"t"}, []input.TopicPartition{{Topic: "t"}, {Topic: "t", Partition: 1}}},
		"connect":   {"connect", subscription, assignment, nil, []input.TopicPartition{}},
		"sr":        {"sr", []byte(`{"host":"a"}`), []byte(`{"error":0}`), nil, []input.TopicPartition{}},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Join("g", test.protocolType, test.metadata, test.assignment)
			poll := watch(t, c).poll(input.StateStable, 1)
			equal(t, "protocol type", poll.ProtocolType, test.protocolType)
			equal(t, "topics", poll.Members[0].Topics, test.topics)
			equal(t, "assigned", poll.Members[0].Assigned.Sorted(), test.assigned)
		})
	}
}

func TestShareAndStreamsGroupsAreNotDead(t *testing.T) {
	testwait.Parallel(t)
	for groupType, start := range map[string]func(*observetest.Cluster){
		input.TypeShare:   func(c *observetest.Cluster) { c.Share("g", "app", "t") },
		input.TypeStreams: func(c *observetest.Cluster) { c.PretendStreams("g") },
	} {
		t.Run(groupType, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t)
			c.Topic("t", 1, 0)
			start(c)
			client := clientOf(t, c)
			observetest.Eventually(t, "the member", func() bool {
				listings := surveyed(t, client)
				return len(listings) == 1 && listings[0].Members == 1 && listings[0].Type == groupType
			})
			f := watch(t, c)
			for range 3 {
				poll := f.poll(input.StateStable, 1)
				equal(t, "protocol type", poll.ProtocolType, groupType)
				equal(t, "client id", poll.Members[0].ClientID, "app")
			}
			f.neverTrouble()
			never(f, "Dead", func(p *input.Poll) bool { return p.State == input.StateDead })
		})
	}
}

func TestMissingGroupTurnsOutToBeAShareGroup(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", 1, 0)
	c.Share("g", "app", "t")
	observetest.Eventually(t, "the group", func() bool { return len(surveyed(t, clientOf(t, c))) == 1 })
	reader := newLiveCluster(clientOf(t, c), oneWatched)
	for search, want := range map[searchDepth]string{searchConsumerAPI: typeClassic, searchShareAndStreams: input.TypeShare} {
		q := &query{name: "g", groupType: typeClassic, search: search}
		observetest.Must(t, reader.describeAt(c.Ports[c.CoordinatorFor("g")].Addr().String(), []*query{q}))
		equal(t, "type", q.groupType, want)
	}
}

func TestMissingGroupAmongManyTurnsOutToBeAConsumerGroup(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watchMany(t, c, Choice{Names: []string{"g", "late"}})
	f.setFocus("late") // or else only the next list finds it
	f.poll(input.StateDead, 0)
	c.Consume("late", "a", []string{"t"}, kgo.ServerSideBalancer())
	await(f, "its member", func(p *input.Poll) bool { return p.Protocol == input.Consumer && len(p.Members) == 1 })
}

func TestRefusalsAreTroubleAndPass(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	fault := c.Fault(kfake.Fault{Group: "g", Err: kerr.GroupAuthorizationFailed, Count: -1})
	f := watch(t, c)
	f.trouble("grant Describe on the group")
	fault.Remove()
	f.poll(input.StateStable, 1)
	f.neverEmpty()
}

func TestOldBrokers(t *testing.T) {
	testwait.Parallel(t)
	for name, versions := range map[string]*kversion.Versions{
		"0.11": kversion.V0_11_0(), "1.1": kversion.V1_1_0(), "2.3": kversion.V2_3_0(), "2.8": kversion.V2_8_0(), "3.7": kversion.V3_7_0(),
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			c := observetest.Start(t, kfake.MaxVersions(versions))
			settle(c)
			c.Commit("h", "t", 1)
			f := watch(t, c)
			equal(t, "partitions", f.poll(input.StateStable, 1).Members[0].Assigned, input.Partitions{"t": {0, 1, 2}})
			f.offsets(healthy...)
			f.neverTrouble()

			listings := surveyed(t, clientOf(t, c))
			equal(t, "groups", len(listings), 2)
			equal(t, "g", listings[0], group.Listing{
				Name: "g", State: "Stable", Protocol: input.Classic, ProtocolType: listings[0].ProtocolType, Type: "classic", Assignor: "range",
				Members: 1, MembersKnown: true, Lag: group.Total{Sum: 6, Counted: 3},
			})
			equal(t, "lag of h", listings[1].Lag, group.Total{Sum: 9, Counted: 1, Unknown: 2})
		})
	}
}

// Kafka 3.9 lists the KIP-848 API, and refuses it.
func TestRefusedConsumerAPIFallsBack(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ConsumerGroupDescribe}, Err: kerr.UnsupportedVersion, Count: -1})
	equal(t, "protocol", watch(t, c).poll(input.StateStable, 1).Protocol, input.Classic)
	speaks, err := clientOf(t, c).SpeaksConsumerProtocol("g")
	observetest.Must(t, err)
	equal(t, "speaks KIP-848", speaks, false)
}

func TestEachChangeInAClassicReplyIsSeen(t *testing.T) {
	testwait.Parallel(t)
	c := observetest.Start(t)
	var reply atomic.Pointer[kmsg.DescribeGroupsResponseGroup]
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		return &kmsg.DescribeGroupsResponse{Groups: []kmsg.DescribeGroupsResponseGroup{*reply.Load()}}
	})
	g := kmsg.DescribeGroupsResponseGroup{Group: "g", State: "Stable", ProtocolType: "consumer", Protocol: "range"}
	m := kmsg.DescribeGroupsResponseGroupMember{MemberID: "m", ProtocolMetadata: observetest.Subscription("t")}
	client := clientOf(t, c)
	for _, change := range []func(){
		func() {},
		func() { m.MemberAssignment = observetest.Assignment("t", 1) },
		func() { m.ProtocolMetadata = observetest.Subscription("t", "u") },
		func() { m.MemberID = "n" },
		func() { m.ClientID = "c" },
		func() { m.ClientHost = "/10.0.0.1" },
		func() { m.InstanceID = new("pod-0") },
		func() { g.Protocol = "sticky" },
		func() { g.State = "PreparingRebalance" },
		func() { g.ProtocolType = "connect" },
	} {
		change()
		g.Members = []kmsg.DescribeGroupsResponseGroupMember{m}
		reply.Store(new(g))
		want, err := clientOf(t, c).Describe("g") // which remembers no earlier reply
		observetest.Must(t, err)
		for range 2 {
			got, err := client.Describe("g")
			observetest.Must(t, err)
			equal(t, "poll", got, want)
		}
	}
}
