package tap

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
)

// An outside client can send anything. These keep an input within what a recording
// takes, and above what Kafka or its clients allow.
const (
	maxTopicName  = 249
	maxReason     = 255
	maxPartitions = 100_000
	maxListLength = 10_000
)

// decodeRequest returns nil for a request that is not about a consumer group.
func (t *topicNames) decodeRequest(request kmsg.Request) *input.Wire {
	switch r := request.(type) {
	case *kmsg.FindCoordinatorRequest:
		const ofGroup = 0
		if r.CoordinatorType != ofGroup || len(r.CoordinatorKeys) > 1 {
			return nil
		}
		if len(r.CoordinatorKeys) == 1 {
			r.CoordinatorKey = r.CoordinatorKeys[0]
		}
		return &input.Wire{API: input.FindCoordinator, Group: r.CoordinatorKey}
	case *kmsg.JoinGroupRequest:
		return decodeJoin(r)
	case *kmsg.SyncGroupRequest:
		msg := &input.Wire{API: input.SyncGroup, Group: r.Group, MemberID: r.MemberID, InstanceID: orEmpty(r.InstanceID), Generation: r.Generation}
		room := maxPartitions
		for _, share := range capped(r.GroupAssignment) {
			assigned, _ := decodeAssignment(share.MemberAssignment, &room)
			msg.Members = append(msg.Members, input.WireMember{ID: share.MemberID, Assigned: assigned})
		}
		return msg
	case *kmsg.HeartbeatRequest:
		return &input.Wire{API: input.Heartbeat, Group: r.Group, MemberID: r.MemberID, InstanceID: orEmpty(r.InstanceID), Generation: r.Generation}
	case *kmsg.LeaveGroupRequest:
		msg := &input.Wire{API: input.LeaveGroup, Group: r.Group, MemberID: r.MemberID}
		if len(r.Members) == 1 { // more are an administrator's
			msg.MemberID, msg.InstanceID, msg.Reason = r.Members[0].MemberID, orEmpty(r.Members[0].InstanceID), reason(r.Members[0].Reason)
		}
		return msg
	case *kmsg.OffsetCommitRequest:
		return t.decodeCommit(r)
	case *kmsg.ConsumerGroupHeartbeatRequest:
		return t.decodeConsumerHeartbeat(r)
	}
	return nil
}

func decodeJoin(r *kmsg.JoinGroupRequest) *input.Wire {
	msg := &input.Wire{
		API: input.JoinGroup, Group: r.Group, MemberID: r.MemberID, InstanceID: orEmpty(r.InstanceID), Reason: reason(r.Reason),
		SessionTimeout: milliseconds(r.SessionTimeoutMillis), RebalanceTimeout: milliseconds(r.RebalanceTimeoutMillis),
	}
	for _, protocol := range capped(r.Protocols) {
		msg.Assignors = append(msg.Assignors, protocol.Name)
	}
	// The user data in a subscription is the application's, and is not passed on.
	var subscription kmsg.ConsumerMemberMetadata
	if len(r.Protocols) == 0 || !input.Consumes(r.ProtocolType) || subscription.ReadFrom(r.Protocols[0].Metadata) != nil {
		return msg
	}
	msg.Topics, msg.HasPartitions = sortedTopics(subscription.Topics), subscription.Version >= 1
	room := maxPartitions
	for _, owned := range subscription.OwnedPartitions {
		addPartitions(&msg.Partitions, owned.Topic, owned.Partitions, &room)
	}
	return msg
}

func (t *topicNames) decodeCommit(r *kmsg.OffsetCommitRequest) *input.Wire {
	msg := &input.Wire{API: input.OffsetCommit, Group: r.Group, MemberID: r.MemberID, InstanceID: orEmpty(r.InstanceID), Generation: r.Generation}
	for _, topic := range r.Topics {
		if topic.Topic == "" {
			topic.Topic = t.name(topic.TopicID)
		}
		for _, p := range topic.Partitions {
			if len(msg.Offsets) < maxPartitions && len(topic.Topic) <= maxTopicName {
				msg.Offsets = append(msg.Offsets, input.Position{TopicPartition: input.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, Offset: p.Offset})
			}
		}
	}
	return msg
}

func (t *topicNames) decodeConsumerHeartbeat(r *kmsg.ConsumerGroupHeartbeatRequest) *input.Wire {
	msg := &input.Wire{
		API: input.ConsumerGroupHeartbeat, Group: r.Group, MemberID: r.MemberID, InstanceID: orEmpty(r.InstanceID), Generation: r.MemberEpoch,
		RebalanceTimeout: milliseconds(r.RebalanceTimeoutMillis), Topics: sortedTopics(r.SubscribedTopicNames), HasPartitions: r.Topics != nil,
	}
	if r.ServerAssignor != nil {
		msg.Assignors = []string{*r.ServerAssignor}
	}
	room := maxPartitions
	for _, owned := range r.Topics {
		addPartitions(&msg.Partitions, t.name(owned.TopicID), owned.Partitions, &room)
	}
	return msg
}

func (t *topicNames) decodeResponse(response kmsg.Response, groupName string) *input.Wire {
	msg, room := &input.Wire{}, maxPartitions
	var code int16
	switch r := response.(type) {
	case *kmsg.FindCoordinatorResponse:
		for _, c := range r.Coordinators {
			if c.Key == groupName {
				r.ErrorCode, r.ErrorMessage, r.Host, r.Port = c.ErrorCode, c.ErrorMessage, c.Host, c.Port
			}
		}
		code, msg.Reason, msg.Coordinator = r.ErrorCode, reason(r.ErrorMessage), net.JoinHostPort(r.Host, strconv.Itoa(int(r.Port)))
	case *kmsg.JoinGroupResponse:
		code, msg.MemberID, msg.Generation, msg.Leader = r.ErrorCode, r.MemberID, r.Generation, r.LeaderID
		if name := orEmpty(r.Protocol); name != "" {
			msg.Assignors = []string{name}
		}
		for _, m := range capped(r.Members) {
			msg.Members = append(msg.Members, input.WireMember{ID: m.MemberID})
		}
	case *kmsg.SyncGroupResponse:
		code = r.ErrorCode
		msg.Partitions, msg.HasPartitions = decodeAssignment(r.MemberAssignment, &room)
	case *kmsg.HeartbeatResponse:
		code = r.ErrorCode
	case *kmsg.LeaveGroupResponse:
		code = r.ErrorCode
		for _, m := range r.Members {
			code = cmp.Or(code, m.ErrorCode)
		}
	case *kmsg.OffsetCommitResponse:
		for _, topic := range r.Topics {
			for _, p := range topic.Partitions {
				code = cmp.Or(code, p.ErrorCode)
			}
		}
	case *kmsg.ConsumerGroupHeartbeatResponse:
		code, msg.Reason, msg.MemberID = r.ErrorCode, reason(r.ErrorMessage), orEmpty(r.MemberID)
		msg.Generation, msg.HeartbeatInterval = r.MemberEpoch, milliseconds(r.HeartbeatIntervalMillis)
		if msg.HasPartitions = r.Assignment != nil; msg.HasPartitions {
			for _, assigned := range r.Assignment.Topics {
				addPartitions(&msg.Partitions, t.name(assigned.TopicID), assigned.Partitions, &room)
			}
		}
	}
	if code != 0 { // the other fields are then fillers
		return &input.Wire{Error: errorName(code), Reason: msg.Reason, MemberID: msg.MemberID}
	}
	msg.Reason = "" // some brokers put "NONE" there
	return msg
}

// decodeAssignment reads a classic member's share. No bytes at all is an empty one.
func decodeAssignment(data []byte, room *int) (assigned input.Partitions, ok bool) {
	var assignment kmsg.ConsumerMemberAssignment
	if len(data) > 0 && assignment.ReadFrom(data) != nil {
		return nil, false
	}
	for _, topic := range assignment.Topics {
		addPartitions(&assigned, topic.Topic, topic.Partitions, room)
	}
	return assigned, true
}

// addPartitions puts a topic's partitions in a set, in order, as far as there is room. A topic
// that is named again replaces itself.
func addPartitions(set *input.Partitions, topic string, numbers []int32, room *int) {
	numbers = numbers[:min(len(numbers), *room)]
	if len(numbers) == 0 || len(topic) > maxTopicName {
		return
	}
	if *set == nil {
		*set = input.Partitions{}
	}
	*room -= len(numbers)
	(*set)[topic] = slices.Compact(slices.Sorted(slices.Values(numbers)))
}

func sortedTopics(topics []string) []string { return slices.Sorted(slices.Values(capped(topics))) }

func capped[T any](items []T) []T { return items[:min(len(items), maxListLength)] }

func reason(text *string) string {
	all := orEmpty(text)
	return all[:min(len(all), maxReason)]
}

// milliseconds is zero for the -1 that stands for "unchanged".
func milliseconds(n int32) time.Duration { return time.Duration(max(0, n)) * time.Millisecond }

func errorName(code int16) string {
	if known, ok := errors.AsType[*kerr.Error](kerr.ErrorForCode(code)); ok && known.Code == code {
		return known.Message
	}
	return "ERROR_" + strconv.Itoa(int(code))
}
