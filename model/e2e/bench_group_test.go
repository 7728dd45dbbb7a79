package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
)

const (
	// topicSize is the partitions of each topic of a quiet group, and its members.
	topicSize = 100
	// longSession is the longest that Kafka allows. It spares members their heartbeats.
	longSession = 30 * time.Minute
)

// startFake runs three kfake brokers in this process.
func startFake(b *testing.B) *observetest.Cluster {
	return observetest.Start(b, kfake.GroupMinSessionTimeout(time.Second), kfake.GroupMaxSessionTimeout(longSession),
		kfake.BrokerConfigs(map[string]string{
			"group.consumer.heartbeat.interval.ms": "100", "group.consumer.session.timeout.ms": fmt.Sprint(shortSession.Milliseconds()),
		}))
}

// anyBroker is Apache Kafka under "compose/kafka.sh with", and otherwise kfake.
func anyBroker(b *testing.B) (address string) {
	if address = os.Getenv("PARTISCOPE_TEST_BROKER"); address == "" {
		address = startFake(b).Address()
	}
	return address
}

func newName() string { return "bench-" + strings.ToLower(rand.Text()[:6]) }

// createTopic returns once every partition has a leader that answers.
func createTopic(b *testing.B, w *observetest.Writer, name string, partitions int32) {
	create := kmsg.CreateTopicsRequest{TimeoutMillis: 60_000, Topics: []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: partitions, ReplicationFactor: -1}}}
	created, err := create.RequestWith(b.Context(), w.Client)
	must(b, err)
	must(b, kerr.ErrorForCode(created.Topics[0].ErrorCode))
	ends := kmsg.ListOffsetsRequest{ReplicaID: -1, Topics: []kmsg.ListOffsetsRequestTopic{{Topic: name}}}
	for p := range partitions {
		ends.Topics[0].Partitions = append(ends.Topics[0].Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p, CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	observetest.Eventually(b, "leaders", func() bool {
		response, err := ends.RequestWith(b.Context(), w.Client)
		return err == nil && !slices.ContainsFunc(response.Topics[0].Partitions, func(p kmsg.ListOffsetsResponseTopicPartition) bool { return p.ErrorCode != 0 })
	})
}

// quietGroup makes a Stable classic group of 100 members, with a commit on every
// partition. The members send nothing more, so all later requests are the program's.
func quietGroup(b *testing.B, address string, partitions int) (name string) {
	name, w := newName(), observetest.NewWriter(b, address)
	for _, topic := range quietTopics(name, partitions) {
		createTopic(b, w, topic, topicSize)
		w.Commit(name, topic, make([]int64, topicSize)...)
	}
	joinQuietly(b, address, name, partitions)
	return name
}

func quietTopics(name string, partitions int) (topics []string) {
	for i := range partitions / topicSize {
		topics = append(topics, fmt.Sprint(name, "-", i))
	}
	return topics
}

// joinQuietly gives a quiet group its members.
func joinQuietly(b *testing.B, address, name string, partitions int) {
	w, topics := observetest.NewWriter(b, address), quietTopics(name, partitions)
	joined := joinTogether(b, address, name, observetest.Subscription(topics...))
	var assignments []kmsg.SyncGroupRequestGroupAssignment
	for i, member := range joined {
		var assignment kmsg.ConsumerMemberAssignment
		for _, topic := range topics {
			assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic, Partitions: []int32{int32(i)}})
		}
		assignments = append(assignments, kmsg.SyncGroupRequestGroupAssignment{MemberID: member.MemberID, MemberAssignment: assignment.AppendTo(nil)})
	}
	// The leader goes first, or the others would wait for it.
	for _, member := range slices.Concat([]*kmsg.JoinGroupResponse{{MemberID: joined[0].LeaderID}}, joined) {
		request := kmsg.SyncGroupRequest{
			Group: name, Generation: joined[0].Generation, MemberID: member.MemberID,
			ProtocolType: new("consumer"), Protocol: new("range"), GroupAssignment: assignments,
		}
		synced, err := request.RequestWith(b.Context(), w.Client)
		must(b, err)
		must(b, kerr.ErrorForCode(synced.ErrorCode))
		assignments = nil
	}
}

// joinTogether brings the members into one generation. Each has a connection of
// its own, since a JoinGroup holds one up until all have joined.
func joinTogether(b *testing.B, address, name string, subscription []byte) []*kmsg.JoinGroupResponse {
	writers, joined := make([]*observetest.Writer, topicSize), make([]*kmsg.JoinGroupResponse, topicSize)
	for i := range writers {
		writers[i], joined[i] = observetest.NewWriter(b, address), &kmsg.JoinGroupResponse{}
		defer writers[i].Client.Close()
	}
	join := func(i int) {
		request := kmsg.JoinGroupRequest{
			Group: name, MemberID: joined[i].MemberID, ProtocolType: "consumer",
			SessionTimeoutMillis: int32(longSession.Milliseconds()), RebalanceTimeoutMillis: int32(observetest.Patience.Milliseconds()),
			Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription}},
		}
		if response, err := request.RequestWith(b.Context(), writers[i].Client); err != nil {
			b.Error(err)
		} else {
			joined[i] = response
		}
	}
	enter := func(i int) {
		join(i) // which only gives it an id
		join(i)
	}
	// The first has a generation to itself, and the others wait for it to join again.
	enter(0)
	var joining sync.WaitGroup
	for i := 1; i < topicSize; i++ {
		joining.Go(func() { enter(i) })
	}
	observetest.Eventually(b, "every member", func() bool {
		described, err := (&kmsg.DescribeGroupsRequest{Groups: []string{name}}).RequestWith(b.Context(), writers[0].Client)
		return err == nil && len(described.Groups[0].Members) == topicSize
	})
	join(0)
	joining.Wait()
	for _, member := range joined {
		must(b, kerr.ErrorForCode(member.ErrorCode))
		if member.Generation != joined[0].Generation {
			b.Fatal("the members joined different generations")
		}
	}
	return joined
}
