package embedded

import (
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// When a static KIP-848 member leaves, Kafka keeps its place until its session
// ends. kfake would keep it for ever, and would leave it out when assigning yet
// give it its old target back, so that two members wait on one partition. So
// kfake hears of the leave only when the successor arrives. Until then it treats
// the member as any that has gone quiet, which is what Kafka does.

// deferStaticLeave turns a static member's leave into something that removes nobody.
func (b *Broker) deferStaticLeave(request *kmsg.ConsumerGroupHeartbeatRequest) (changed bool) {
	member, behind, found := b.findMember(request.Group, func(m describedMember) bool {
		return m.MemberID == request.MemberID && m.InstanceID != nil
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	tracked := b.consumerGroups[request.Group][request.MemberID]
	if !found || tracked == nil {
		return false
	}
	tracked.away = true
	if !behind {
		// kfake refuses this, so the session goes on counting from the last
		// heartbeat, as in Kafka.
		request.MemberID = ""
		return true
	}
	// A heartbeat that claims only its assignment lets go of whatever it was
	// asked to revoke.
	request.MemberEpoch, request.Topics = member.MemberEpoch, []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	for _, topic := range member.Assignment.TopicPartitions {
		claimed := kmsg.ConsumerGroupHeartbeatRequestTopic{TopicID: topic.TopicID, Partitions: topic.Partitions}
		request.Topics = append(request.Topics, claimed)
	}
	return true
}

// finishStaticLeave tells kfake of the leave of the member that join succeeds.
func (b *Broker) finishStaticLeave(join *kmsg.ConsumerGroupHeartbeatRequest) {
	if join.InstanceID == nil {
		return
	}
	old, _, found := b.findMember(join.Group, func(m describedMember) bool {
		return stringOrEmpty(m.InstanceID) == *join.InstanceID
	})
	if found && b.isAway(join.Group, old.MemberID) {
		b.leave(join.Group, old.MemberID, epochAway)
	}
}

// lockMembership keeps other joins and leaves back until unlock is called.
// One that came between a handover's leave and its join would have kfake assign
// without that member.
func (b *Broker) lockMembership() (unlock func()) {
	select {
	case b.membership <- struct{}{}:
	case <-b.ctx.Done():
		return func() {}
	}
	release := sync.OnceFunc(func() { <-b.membership })
	timer := time.AfterFunc(maxMembershipLock, release)
	return func() {
		timer.Stop()
		release()
	}
}

// maxMembershipLock frees the lock of a client that is gone before its answer.
const maxMembershipLock = 250 * time.Millisecond

// conflictingTarget finds a member whose target has a partition that another holds and
// is to keep. A session that ends in the instant of a handover can still cause
// that, and the member would wait for ever unless it joined afresh.
func conflictingTarget(described kmsg.ConsumerGroupDescribeResponseGroup) (id string) {
	type partition struct {
		topic  [16]byte
		number int32
	}
	partitions := func(a kmsg.Assignment) (all []partition) {
		for _, topic := range a.TopicPartitions {
			for _, number := range topic.Partitions {
				all = append(all, partition{topic.TopicID, number})
			}
		}
		return all
	}
	if described.State == "Stable" {
		return ""
	}
	targetOf := map[partition]string{}
	for _, m := range described.Members {
		for _, p := range partitions(m.TargetAssignment) {
			other, twice := targetOf[p]
			switch {
			case !twice:
				targetOf[p] = m.MemberID
			case slices.Contains(partitions(m.Assignment), p):
				return other
			default:
				return m.MemberID
			}
		}
	}
	return ""
}

// completeDescription rewrites a ConsumerGroupDescribe response as Kafka would have sent it.
func (b *Broker) completeDescription(frame []byte, version int16) []byte {
	response := kmsg.ConsumerGroupDescribeResponse{Version: version}
	if err := response.ReadFrom(frame[flexibleHeader:]); err != nil {
		return frame
	}
	changed := false
	for g := range response.Groups {
		described := &response.Groups[g]
		for m := range described.Members {
			member := &described.Members[m]
			if pattern := b.patternOf(described.Group, member.MemberID); pattern != nil {
				member.SubscribedTopicRegex, changed = pattern, true
			}
			if member.InstanceID != nil && b.isAway(described.Group, member.MemberID) {
				member.MemberEpoch, described.State, changed = epochAway, "Reconciling", true
			}
		}
	}
	if !changed {
		return frame
	}
	return withBody(frame, &response)
}

// flexibleHeader is a response's size, its correlation id, and no tagged fields.
const flexibleHeader = 4 + 4 + 1

// withBody returns a frame with the same header and another response.
func withBody(frame []byte, response kmsg.Response) []byte {
	frame = response.AppendTo(slices.Clone(frame[:flexibleHeader]))
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

func (b *Broker) isAway(group, id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	tracked := b.consumerGroups[group][id]
	return tracked != nil && tracked.away
}

type describedMember = kmsg.ConsumerGroupDescribeResponseGroupMember

// findMember also reports whether the member is behind the assignment epoch.
func (b *Broker) findMember(group string, want func(describedMember) bool) (member describedMember, behind, found bool) {
	for _, described := range b.describeConsumerGroups(group) {
		if at := slices.IndexFunc(described.Members, want); at >= 0 {
			member = described.Members[at]
			return member, member.MemberEpoch < described.AssignmentEpoch, true
		}
	}
	return member, false, false
}
