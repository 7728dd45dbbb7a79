package embedded

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/frame"
)

// Member epochs with a meaning of their own in KIP-848.
const (
	epochJoin  = 0
	epochLeave = -1
	epochAway  = -2
)

// consumerGroups corrects kfake's KIP-848 groups.
type consumerGroups struct {
	*backend
	membership membershipLock
	mu         sync.Mutex
	// groups has every group that has had a KIP-848 heartbeat.
	groups map[string]consumerGroup
}

// consumerGroup has a group's members by id.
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

func newConsumerGroups(b *backend, membership membershipLock) *consumerGroups {
	return &consumerGroups{backend: b, membership: membership, groups: map[string]consumerGroup{}}
}

// interceptHeartbeat tracks members as they come and go, and reports whether it has changed the request.
func (g *consumerGroups) interceptHeartbeat(request *kmsg.ConsumerGroupHeartbeatRequest) (changed bool, hook responseHook) {
	switch request.MemberEpoch {
	case epochAway:
		kafkasAnswer := &kmsg.ConsumerGroupHeartbeatResponse{Version: request.Version, MemberID: new(request.MemberID), MemberEpoch: epochAway}
		if g.deferStaticLeave(request) {
			return true, func(response []byte) []byte { return frame.EncodeResponse(frame.Correlation(response), kafkasAnswer) }
		}
	case epochLeave:
		hook = unchangedAfter(g.membership.lock())
	case epochJoin:
		hook = unchangedAfter(g.membership.lock())
		g.finishStaticLeave(request)
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.groups[request.Group] == nil {
			g.groups[request.Group] = consumerGroup{}
		}
		g.groups[request.Group][request.MemberID] = &consumerMember{
			rebalanceTimeout: time.Duration(request.RebalanceTimeoutMillis) * time.Millisecond,
			since:            time.Now(),
			pattern:          request.SubscribedTopicRegex,
		}
	default:
		g.mu.Lock()
		defer g.mu.Unlock()
		// A heartbeat has the pattern only when that changes.
		if m := g.groups[request.Group][request.MemberID]; m != nil && request.SubscribedTopicRegex != nil {
			m.pattern = request.SubscribedTopicRegex
		}
	}
	return false, hook
}

// tracked returns a copy of what is known of a member, which is nothing for an unknown one.
func (g *consumerGroups) tracked(group, id string) consumerMember {
	g.mu.Lock()
	defer g.mu.Unlock()
	if m := g.groups[group][id]; m != nil {
		return *m
	}
	return consumerMember{}
}

// completeDescription makes a ConsumerGroupDescribe response what Kafka would have sent.
func (g *consumerGroups) completeDescription(response *kmsg.ConsumerGroupDescribeResponse) (changed bool) {
	for i := range response.Groups {
		described := &response.Groups[i]
		for j := range described.Members {
			member := &described.Members[j]
			known := g.tracked(described.Group, member.MemberID)
			if known.pattern != nil {
				member.SubscribedTopicRegex, changed = known.pattern, true
			}
			if member.InstanceID != nil && known.away {
				member.MemberEpoch, described.State, changed = epochAway, "Reconciling", true
			}
		}
	}
	return changed
}

// has reports whether a group exists as a KIP-848 one.
func (g *consumerGroups) has(name string) bool {
	g.mu.Lock()
	tried := g.groups[name] != nil
	g.mu.Unlock()
	if !tried {
		return false
	}
	groups := g.describe(name)
	return len(groups) == 1 && groups[0].ErrorCode == 0
}

// removeStuck removes members that heartbeat but do not give up what
// they were asked for. kfake restarts their timer at each heartbeat.
func (g *consumerGroups) removeStuck() {
	var active []string
	g.mu.Lock()
	for name, members := range g.groups {
		if len(members) > 0 {
			active = append(active, name)
		}
	}
	g.mu.Unlock()
	if len(active) == 0 {
		return
	}
	for _, described := range g.describe(active...) {
		ids := g.overdue(described)
		if id := conflictingTarget(described); id != "" {
			ids = append(ids, id)
		}
		for _, id := range ids {
			unlock := g.membership.lock()
			g.leave(described.Group, id, epochLeave)
			unlock()
		}
	}
}

// leave sends a leave on a member's behalf. It fails only if the member is gone
// already or the broker is closing.
func (g *consumerGroups) leave(group, id string, epoch int32) {
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID, request.MemberEpoch = group, id, epoch
	_, _ = request.RequestWith(g.ctx, g.client)
}

// overdue lists the members that have been behind the assignment for their whole rebalance
// timeout. It also forgets those that are gone.
func (g *consumerGroups) overdue(described kmsg.ConsumerGroupDescribeResponseGroup) (ids []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	tracked := g.groups[described.Group]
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

func (g *consumerGroups) describe(names ...string) []kmsg.ConsumerGroupDescribeResponseGroup {
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = names
	response, err := request.RequestWith(g.ctx, g.client)
	if err != nil {
		return nil
	}
	return response.Groups
}

type describedMember = kmsg.ConsumerGroupDescribeResponseGroupMember

// findMember also reports whether the member is behind the assignment epoch.
func (g *consumerGroups) findMember(group string, want func(describedMember) bool) (member describedMember, behind, found bool) {
	for _, described := range g.describe(group) {
		if at := slices.IndexFunc(described.Members, want); at >= 0 {
			member = described.Members[at]
			return member, member.MemberEpoch < described.AssignmentEpoch, true
		}
	}
	return member, false, false
}
