package embedded

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// When a static KIP-848 member leaves, Kafka keeps its place until its session
// ends. kfake would keep it for ever, and would leave it out when assigning yet
// give it its old target back, so that two members wait on one partition. So
// kfake hears of the leave only when the successor arrives. Until then it treats
// the member as any that has gone quiet, which is what Kafka does.

// deferStaticLeave turns a static member's leave into something that removes nobody.
func (g *consumerGroups) deferStaticLeave(request *kmsg.ConsumerGroupHeartbeatRequest) (changed bool) {
	member, behind, found := g.findMember(request.Group, func(m describedMember) bool {
		return m.MemberID == request.MemberID && m.InstanceID != nil
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	tracked := g.groups[request.Group][request.MemberID]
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
func (g *consumerGroups) finishStaticLeave(join *kmsg.ConsumerGroupHeartbeatRequest) {
	if join.InstanceID == nil {
		return
	}
	old, _, found := g.findMember(join.Group, func(m describedMember) bool {
		return stringOrEmpty(m.InstanceID) == *join.InstanceID
	})
	if found && g.tracked(join.Group, old.MemberID).away {
		g.leave(join.Group, old.MemberID, epochAway)
	}
}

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
