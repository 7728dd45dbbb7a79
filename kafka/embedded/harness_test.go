package embedded_test

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/embedded"
)

const (
	topic      = "numbers"
	groupName  = "nums"
	partitions = 2
	// patience only bounds a test that is failing anyway.
	patience = 60 * time.Second
)

// start runs a broker with one topic, and returns its address.
func start(t *testing.T) string {
	t.Helper()
	broker, err := embedded.Start("127.0.0.1:0", kfake.SeedTopics(partitions, topic))
	must(t, err)
	t.Cleanup(broker.Close)
	return broker.Address()
}

func connect(t *testing.T, address string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(address), kgo.DisableClientMetrics())...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func classicJoin(memberID string) *kmsg.JoinGroupRequest {
	request := kmsg.NewPtrJoinGroupRequest()
	request.Group, request.MemberID, request.ProtocolType = groupName, memberID, "consumer"
	request.SessionTimeoutMillis, request.RebalanceTimeoutMillis = 120_000, 120_000
	subscription := kmsg.ConsumerMemberMetadata{Topics: []string{topic}}
	request.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}}
	return request
}

// joinClassic sends a classic member's JoinGroup, and returns the broker's verdict.
func joinClassic(t *testing.T, client *kgo.Client, memberID string) error {
	t.Helper()
	response, err := classicJoin(memberID).RequestWith(t.Context(), client)
	must(t, err)
	if err = kerr.ErrorForCode(response.ErrorCode); errors.Is(err, kerr.MemberIDRequired) {
		return joinClassic(t, client, response.MemberID)
	}
	return err
}

// joinConsumer sends a KIP-848 member's first heartbeat, and returns the broker's verdict.
func joinConsumer(t *testing.T, client *kgo.Client, memberID string, instanceID *string) error {
	t.Helper()
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID, request.InstanceID = groupName, memberID, instanceID
	request.RebalanceTimeoutMillis = 120_000
	request.SubscribedTopicNames, request.Topics = []string{topic}, []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	response, err := request.RequestWith(t.Context(), client)
	must(t, err)
	return kerr.ErrorForCode(response.ErrorCode)
}

// members lists the members of the KIP-848 group.
func members(t *testing.T, client *kgo.Client) []kmsg.ConsumerGroupDescribeResponseGroupMember {
	t.Helper()
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = []string{groupName}
	response, err := request.RequestWith(t.Context(), client)
	must(t, err)
	return response.Groups[0].Members
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
