package observetest

import (
	"testing"
	"time"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// Writer sets up messages, commits and members, on kfake or on Kafka.
type Writer struct {
	Client  *kgo.Client
	t       testing.TB
	address string
}

// NewWriter connects to the cluster at address until the test ends.
func NewWriter(t testing.TB, address string, options ...kgo.Opt) *Writer {
	t.Helper()
	// Up to Kafka 3.9, a commit names its topic and needs no id for it.
	options = append(options, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MaxVersions(kversion.V3_9_0()))
	return &Writer{newClient(t, address, options...), t, address}
}

// Produce adds that many messages to each of the topic's first partitions.
func (w *Writer) Produce(topic string, partitions int32, messages int) {
	w.t.Helper()
	var records []*kgo.Record
	for p := range partitions {
		for range messages {
			records = append(records, &kgo.Record{Topic: topic, Partition: p})
		}
	}
	Must(w.t, w.Client.ProduceSync(w.t.Context(), records...).FirstErr())
}

// Transact adds one message to partition 0, and so a marker after it.
func (w *Writer) Transact(topic string) {
	w.t.Helper()
	w.OpenTransaction(topic)()
}

// OpenTransaction adds one message to partition 0, in a transaction that stays
// open until commit is called.
func (w *Writer) OpenTransaction(topic string) (commit func()) {
	w.t.Helper()
	client := newClient(w.t, w.address, kgo.TransactionalID(topic), kgo.TransactionTimeout(5*time.Minute),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	Must(w.t, client.BeginTransaction())
	Must(w.t, client.ProduceSync(w.t.Context(), &kgo.Record{Topic: topic}).FirstErr())
	return func() { Must(w.t, client.EndTransaction(w.t.Context(), kgo.TryCommit)) }
}

// None makes Commit leave a partition without a commit.
const None = -1

// Commit commits for partitions 0, 1 and so on, in a group with no members. The
// even partitions get leader epoch 0, and the others none.
func (w *Writer) Commit(group, topic string, offsets ...int64) {
	w.t.Helper()
	committed := kmsg.OffsetCommitRequestTopic{Topic: topic}
	for p, offset := range offsets {
		if offset != None {
			committed.Partitions = append(committed.Partitions, kmsg.OffsetCommitRequestTopicPartition{Partition: int32(p), Offset: offset, LeaderEpoch: int32(-(p % 2))})
		}
	}
	request := kmsg.OffsetCommitRequest{Group: group, Generation: -1, RetentionTimeMillis: -1, Topics: []kmsg.OffsetCommitRequestTopic{committed}}
	response, err := request.RequestWith(w.t.Context(), w.coordinator(group))
	Must(w.t, err)
	for _, p := range response.Topics[0].Partitions {
		Must(w.t, kerr.ErrorForCode(p.ErrorCode))
	}
}

// coordinator is where to send a request about a group. The client finds that by
// itself, unless Kafka's answer has the name with its bad bytes replaced.
func (w *Writer) coordinator(group string) kmsg.Requestor {
	if utf8.ValidString(group) {
		return w.Client
	}
	found, err := (&kmsg.FindCoordinatorRequest{CoordinatorKeys: []string{group}}).RequestWith(w.t.Context(), w.Client.SeedBrokers()[0])
	Must(w.t, err)
	return w.Client.Broker(int(found.Coordinators[0].NodeID))
}

// Consume adds a member that commits nothing, classic unless the options say
// otherwise.
func (w *Writer) Consume(group, clientID string, topics []string, options ...kgo.Opt) *kgo.Client {
	w.t.Helper()
	return newClient(w.t, w.address, append([]kgo.Opt{
		kgo.ConsumerGroup(group), kgo.ClientID(clientID), kgo.ConsumeTopics(topics...), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(100 * time.Millisecond),
	}, options...)...)
}

// Share adds a member to a share group.
func (w *Writer) Share(group, clientID, topic string) {
	w.t.Helper()
	newClient(w.t, w.address, kgo.ShareGroup(group), kgo.ClientID(clientID), kgo.ConsumeTopics(topic))
}

// Join makes a Stable classic group of one member with exactly these bytes. Its
// client id is the writer's, by default kgo.
func (w *Writer) Join(group, protocolType string, metadata, assignment []byte) {
	w.t.Helper()
	w.JoinFor(5*time.Minute, group, protocolType, metadata, assignment)
}

// JoinFor is Join with that session timeout. It returns the heartbeat that keeps the member.
func (w *Writer) JoinFor(session time.Duration, group, protocolType string, metadata, assignment []byte) kmsg.HeartbeatRequest {
	w.t.Helper()
	join := kmsg.JoinGroupRequest{
		Group: group, SessionTimeoutMillis: int32(session.Milliseconds()), RebalanceTimeoutMillis: 300_000, ProtocolType: protocolType,
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: metadata}},
	}
	joined, err := join.RequestWith(w.t.Context(), w.Client)
	Must(w.t, err)
	if joined.ErrorCode == kerr.MemberIDRequired.Code {
		join.MemberID = joined.MemberID
		joined, err = join.RequestWith(w.t.Context(), w.Client)
		Must(w.t, err)
	}
	Must(w.t, kerr.ErrorForCode(joined.ErrorCode))
	sync := kmsg.SyncGroupRequest{
		Group: group, Generation: joined.Generation, MemberID: joined.MemberID, ProtocolType: &protocolType, Protocol: joined.Protocol,
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment}},
	}
	synced, err := sync.RequestWith(w.t.Context(), w.Client)
	Must(w.t, err)
	Must(w.t, kerr.ErrorForCode(synced.ErrorCode))
	return kmsg.HeartbeatRequest{Group: group, Generation: joined.Generation, MemberID: joined.MemberID}
}

// Own makes a group of one member that owns those partitions of its one topic.
func (w *Writer) Own(group, topic string, partitions ...int32) {
	w.t.Helper()
	w.Join(group, "consumer", Subscription(topic), Assignment(topic, partitions...))
}

// OwnAll makes a KIP-848 group of one member, which takes the whole topic and
// then falls silent.
func (w *Writer) OwnAll(group, topic string) {
	w.t.Helper()
	beat := kmsg.ConsumerGroupHeartbeatRequest{
		Group: group, MemberID: "silent", RebalanceTimeoutMillis: 300_000,
		SubscribedTopicNames: []string{topic}, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{},
	}
	Eventually(w.t, "an assignment", func() bool {
		response, err := beat.RequestWith(w.t.Context(), w.Client)
		Must(w.t, err)
		Must(w.t, kerr.ErrorForCode(response.ErrorCode))
		beat.MemberEpoch = response.MemberEpoch
		return response.Assignment != nil && len(response.Assignment.Topics) > 0
	})
}

// SubscribeMatching adds a KIP-848 member that subscribes to a regex, and returns
// what sends its next heartbeat.
func (w *Writer) SubscribeMatching(group, memberID, pattern string) (heartbeat func()) {
	client := newClient(w.t, w.address) // the writer's own is too old for patterns
	beat := kmsg.ConsumerGroupHeartbeatRequest{
		Group: group, MemberID: memberID, RebalanceTimeoutMillis: 300_000,
		SubscribedTopicRegex: &pattern, Topics: []kmsg.ConsumerGroupHeartbeatRequestTopic{},
	}
	return func() {
		response, err := beat.RequestWith(w.t.Context(), client)
		Must(w.t, err)
		Must(w.t, kerr.ErrorForCode(response.ErrorCode))
		beat.MemberEpoch, beat.Topics = response.MemberEpoch, nil
	}
}

// Subscription is a classic member's metadata.
func Subscription(topics ...string) []byte {
	return (&kmsg.ConsumerMemberMetadata{Version: 3, Topics: topics}).AppendTo(nil)
}

// Assignment is a classic member's assignment.
func Assignment(topic string, partitions ...int32) []byte {
	return (&kmsg.ConsumerMemberAssignment{Version: 3, Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: topic, Partitions: partitions}}}).AppendTo(nil)
}

// Newer turns member bytes into those of a future version, with more fields.
func Newer(data []byte) []byte {
	return append(append([]byte{0, 99}, data[2:]...), "\xff\xff fields to come"...)
}
