package embedded

import (
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Member epochs with a meaning of their own in KIP-848.
const (
	epochJoin  = 0
	epochLeave = -1
	epochAway  = -2
)

// consumerGroup tracks, by id, the members of a group that has had a KIP-848
// heartbeat.
type consumerGroup map[string]*consumerMember

type consumerMember struct {
	rebalanceTimeout time.Duration
	epoch            int32
	// since is when the member was last seen to be in order, or to change epoch.
	since time.Time
	// leftAt is the group's epoch when a static member went away.
	leftAt int32
}

// noteHeartbeat tracks members as they come and go, and reports whether it has
// changed the request.
func (b *Broker) noteHeartbeat(request *kmsg.ConsumerGroupHeartbeatRequest) (changed bool) {
	leaving, joining := request.MemberEpoch == epochAway, request.MemberEpoch == epochJoin
	if !leaving && !joining {
		return false
	}
	var described kmsg.ConsumerGroupDescribeResponseGroup
	if leaving || request.InstanceID != nil {
		if groups := b.describeConsumerGroups([]string{request.Group}); len(groups) == 1 {
			described = groups[0]
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.consumerGroups[request.Group] == nil {
		b.consumerGroups[request.Group] = consumerGroup{}
	}
	tracked := b.consumerGroups[request.Group]
	if leaving {
		tracked[request.MemberID] = &consumerMember{epoch: epochAway, since: time.Now(), leftAt: described.Epoch}
		return false
	}
	// kfake leaves an away member out when it assigns, yet gives it its old target
	// back on its return, so two members can be left waiting on one partition.
	// Naming a topic twice looks like a new subscription, which assigns anew.
	changed = len(request.SubscribedTopicNames) > 0 && slices.ContainsFunc(described.Members, func(m kmsg.ConsumerGroupDescribeResponseGroupMember) bool {
		old := tracked[m.MemberID]
		return m.MemberEpoch == epochAway && text(m.InstanceID) == *request.InstanceID && old != nil && old.leftAt != described.Epoch
	})
	if changed {
		request.SubscribedTopicNames = append(request.SubscribedTopicNames, request.SubscribedTopicNames[0])
	}
	tracked[request.MemberID] = &consumerMember{
		rebalanceTimeout: time.Duration(request.RebalanceTimeoutMillis) * time.Millisecond,
		since:            time.Now(),
	}
	return changed
}

func (b *Broker) isConsumerGroup(name string) bool {
	b.mu.Lock()
	tried := b.consumerGroups[name] != nil
	b.mu.Unlock()
	if !tried {
		return false
	}
	groups := b.describeConsumerGroups([]string{name})
	return len(groups) == 1 && groups[0].ErrorCode == 0
}

// tendConsumerGroups removes the two kinds of member that Kafka times out and
// kfake never does: a static one that left, and one that heartbeats but does
// not give up what it was asked for.
func (b *Broker) tendConsumerGroups() {
	var active []string
	b.mu.Lock()
	for name, g := range b.consumerGroups {
		if len(g) > 0 {
			active = append(active, name)
		}
	}
	b.mu.Unlock()
	if len(active) == 0 {
		return
	}
	for _, described := range b.describeConsumerGroups(active) {
		for _, id := range b.overdue(described) {
			leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
			leave.Group, leave.MemberID, leave.MemberEpoch = described.Group, id, epochLeave
			_, _ = leave.RequestWith(b.ctx, b.client) // the next round tries again
		}
	}
}

func (b *Broker) overdue(described kmsg.ConsumerGroupDescribeResponseGroup) (ids []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tracked := b.consumerGroups[described.Group]
	listed := map[string]bool{}
	for _, member := range described.Members {
		listed[member.MemberID] = true
		m := tracked[member.MemberID]
		switch {
		case m == nil, m.epoch == epochAway && member.MemberEpoch != epochAway: // its leave is in flight
		case m.epoch != member.MemberEpoch, member.MemberEpoch == described.AssignmentEpoch:
			m.epoch, m.since = member.MemberEpoch, time.Now()
		case m.epoch == epochAway && time.Since(m.since) > sessionTimeout,
			m.epoch != epochAway && time.Since(m.since) > m.rebalanceTimeout:
			ids = append(ids, member.MemberID)
		}
	}
	maps.DeleteFunc(tracked, func(id string, m *consumerMember) bool {
		return !listed[id] && time.Since(m.since) > sessionTimeout
	})
	return ids
}

func (b *Broker) describeConsumerGroups(names []string) []kmsg.ConsumerGroupDescribeResponseGroup {
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = slices.Clone(names)
	response, err := request.RequestWith(b.ctx, b.client)
	if err != nil {
		return nil
	}
	return response.Groups
}
