package embedded

import (
	"maps"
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
	// away marks a static member that has left, though kfake was not told.
	away bool
	// pattern is the regex that it subscribes to, which kfake leaves out of a describe.
	pattern *string
}

// noteHeartbeat tracks members as they come and go, and reports whether it has
// changed the request.
func (b *Broker) noteHeartbeat(request *kmsg.ConsumerGroupHeartbeatRequest) (changed bool) {
	switch request.MemberEpoch {
	case epochAway:
		return b.deferStaticLeave(request)
	case epochJoin:
		b.finishStaticLeave(request)
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.consumerGroups[request.Group] == nil {
			b.consumerGroups[request.Group] = consumerGroup{}
		}
		b.consumerGroups[request.Group][request.MemberID] = &consumerMember{
			rebalanceTimeout: time.Duration(request.RebalanceTimeoutMillis) * time.Millisecond,
			since:            time.Now(),
			pattern:          request.SubscribedTopicRegex,
		}
	default:
		b.mu.Lock()
		defer b.mu.Unlock()
		// A heartbeat has the pattern only when that changes.
		if m := b.consumerGroups[request.Group][request.MemberID]; m != nil && request.SubscribedTopicRegex != nil {
			m.pattern = request.SubscribedTopicRegex
		}
	}
	return false
}

func (b *Broker) patternOf(group, id string) *string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if m := b.consumerGroups[group][id]; m != nil {
		return m.pattern
	}
	return nil
}

func (b *Broker) isConsumerGroup(name string) bool {
	b.mu.Lock()
	tried := b.consumerGroups[name] != nil
	b.mu.Unlock()
	if !tried {
		return false
	}
	groups := b.describeConsumerGroups(name)
	return len(groups) == 1 && groups[0].ErrorCode == 0
}

// removeStuckConsumers removes members that heartbeat but do not give up what
// they were asked for. kfake restarts their timer at each heartbeat.
func (b *Broker) removeStuckConsumers() {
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
	for _, described := range b.describeConsumerGroups(active...) {
		ids := b.overdue(described)
		if id := conflictingTarget(described); id != "" {
			ids = append(ids, id)
		}
		for _, id := range ids {
			unlock := b.lockMembership()
			b.leave(described.Group, id, epochLeave)
			unlock()
		}
	}
}

// leave sends a leave on a member's behalf. It fails only if the member is gone
// already or the broker is closing.
func (b *Broker) leave(group, id string, epoch int32) {
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID, request.MemberEpoch = group, id, epoch
	_, _ = request.RequestWith(b.ctx, b.client)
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
		case m == nil, m.away:
		case m.epoch != member.MemberEpoch, member.MemberEpoch == described.AssignmentEpoch:
			m.epoch, m.since = member.MemberEpoch, time.Now()
		case time.Since(m.since) > m.rebalanceTimeout:
			ids = append(ids, member.MemberID)
		}
	}
	maps.DeleteFunc(tracked, func(id string, m *consumerMember) bool {
		return !listed[id] && time.Since(m.since) > sessionTimeout
	})
	return ids
}

func (b *Broker) describeConsumerGroups(names ...string) []kmsg.ConsumerGroupDescribeResponseGroup {
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = names
	response, err := request.RequestWith(b.ctx, b.client)
	if err != nil {
		return nil
	}
	return response.Groups
}
