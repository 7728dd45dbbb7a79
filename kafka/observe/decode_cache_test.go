package observe

import (
	"reflect"
	"testing"

	"github.com/IBM/sarama"
)

func TestAnyChangeInAReplyIsDecodedAnew(t *testing.T) {
	type (
		consumer = sarama.ConsumerGroupDescription
		classic  = sarama.GroupDescription
	)
	held := func(partitions ...int32) sarama.ConsumerGroupAssignment {
		return sarama.ConsumerGroupAssignment{TopicPartitions: []sarama.ConsumerGroupTopicPartitions{{TopicName: "t", Partitions: partitions}}}
	}
	c, modern := &Client{}, &consumer{Members: make([]sarama.ConsumerGroupMemberDescription, 2)}
	m := &modern.Members[0]
	for i, change := range []func(){
		func() {}, func() { modern.GroupState = "x" }, func() { modern.AssignorName = "x" }, func() { modern.GroupEpoch++ },
		func() { modern.AssignmentEpoch++ }, func() { m.MemberID = "x" }, func() { m.ClientID = "x" }, func() { m.ClientHost = "x" },
		func() { m.InstanceID = new("x") }, func() { m.SubscribedTopicRegex = new("x") }, func() { m.MemberEpoch++ }, func() { m.MemberType++ },
		func() { m.SubscribedTopicNames = []string{"t"} }, func() { m.Assignment = held(0) }, func() { m.Assignment = held(1) },
		func() { m.Assignment, m.TargetAssignment = m.TargetAssignment, m.Assignment }, func() { modern.Members = modern.Members[:1] },
	} {
		change()
		got, _ := c.decodeConsumer("g", modern)
		again, _ := c.decodeConsumer("g", modern)
		if want, _ := c.fromConsumer("g", modern); !reflect.DeepEqual(got, want) || !got.SharesMembers(&again.Poll) {
			t.Errorf("KIP-848 change %d: got %+v, want %+v", i, got, want)
		}
	}
	a, b := &sarama.GroupMemberDescription{}, &sarama.GroupMemberDescription{}
	old := &classic{Members: map[string]*sarama.GroupMemberDescription{"a": a, "b": b}}
	topicT := []byte{0, 0, 0, 0, 0, 1, 0, 1, 't', 0, 0, 0, 1, 0, 0, 0, 7}
	for i, change := range []func(){
		func() {}, func() { old.State = "x" }, func() { old.ProtocolType = "consumer" }, func() { old.Protocol = "x" },
		func() { a.ClientId = "x" }, func() { a.ClientHost = "x" }, func() { a.GroupInstanceId = new("x") },
		func() { a.MemberMetadata = topicT }, func() { a.MemberAssignment = topicT },
		func() { a.MemberAssignment, b.MemberAssignment = nil, topicT }, func() { delete(old.Members, "b") },
	} {
		change()
		if got, want := c.decodeClassic("g", old), fromClassic("g", old); !reflect.DeepEqual(got, want) {
			t.Errorf("classic change %d: got %+v, want %+v", i, got, want)
		}
	}
}
