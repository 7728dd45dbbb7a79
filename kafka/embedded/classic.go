package embedded

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// enforceClassicTimeouts corrects two things in a long rebalance. Kafka never
// expires a member that is waiting in JoinGroup, and kfake does. Kafka counts
// the rebalance timeout from the start, and kfake from the latest join.
func (b *Broker) enforceClassicTimeouts() {
	for name, joins := range b.pendingJoins() {
		var waited, timeout time.Duration
		for _, j := range joins {
			waited = max(waited, time.Since(j.since))
			timeout = max(timeout, time.Duration(j.join.RebalanceTimeoutMillis)*time.Millisecond)
		}
		if waited < 500*time.Millisecond {
			continue
		}
		info := b.cluster.GroupInfo(name)
		if info == nil || info.State != "PreparingRebalance" {
			continue
		}
		leave := kmsg.NewPtrLeaveGroupRequest()
		leave.Group = name
		for _, member := range info.Members {
			at := slices.IndexFunc(joins, func(j *groupRequest) bool { return j.isFrom(member) })
			switch {
			case at < 0:
				leave.Members = append(leave.Members, kmsg.LeaveGroupRequestMember{MemberID: member.MemberID})
			case joins[at].join.MemberID != "": // a newcomer has no session yet
				heartbeat := kmsg.NewPtrHeartbeatRequest()
				heartbeat.Group, heartbeat.MemberID, heartbeat.Generation = name, member.MemberID, info.Epoch
				_, _ = heartbeat.RequestWith(b.ctx, b.client) // the next round tries again
			}
		}
		if timeout > 0 && waited > timeout && len(leave.Members) > 0 && !slices.ContainsFunc(joins, (*groupRequest).isAnswered) {
			_, _ = leave.RequestWith(b.ctx, b.client)
		}
	}
}

func (b *Broker) pendingJoins() map[string][]*groupRequest {
	b.mu.Lock()
	defer b.mu.Unlock()
	joins := map[string][]*groupRequest{}
	for c := range b.conns {
		if request := c.waiting.Load(); request != nil && request.join != nil {
			joins[request.join.Group] = append(joins[request.join.Group], request)
		}
	}
	return joins
}

func (r *groupRequest) isFrom(member kfake.GroupMember) bool {
	switch {
	case r.join.MemberID != "":
		return r.join.MemberID == member.MemberID
	case r.join.InstanceID != nil:
		return *r.join.InstanceID == stringOrEmpty(member.InstanceID)
	}
	return r.clientID == member.ClientID
}

func (r *groupRequest) isAnswered() bool {
	select {
	case <-r.answered:
		return true
	default:
		return false
	}
}

// instance names a static member.
type instance struct{ group, id string }

// reuseStaticMetadata lets a static member restart with no rebalance. Kafka asks
// only that it offers the same assignors, and kfake that it offers the very same
// bytes, which for a sticky assignor include what it used to own.
func (b *Broker) reuseStaticMetadata(join *kmsg.JoinGroupRequest) (changed bool) {
	if join.InstanceID == nil {
		return false
	}
	who := instance{join.Group, *join.InstanceID}
	b.mu.Lock()
	before := b.lastProtocols[who]
	b.mu.Unlock()
	sameName := func(a, b kmsg.JoinGroupRequestProtocol) bool { return a.Name == b.Name }
	changed = join.MemberID == "" && slices.EqualFunc(before, join.Protocols, sameName) && b.hasStaticMember(who)
	if changed {
		join.Protocols = before
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastProtocols[who] = join.Protocols
	return changed
}

func (b *Broker) hasStaticMember(who instance) bool {
	request := kmsg.NewPtrDescribeGroupsRequest()
	request.Groups = []string{who.group}
	response, err := request.RequestWith(b.ctx, b.client)
	if err != nil || len(response.Groups) != 1 || response.Groups[0].State != "Stable" {
		return false
	}
	return slices.ContainsFunc(response.Groups[0].Members, func(m kmsg.DescribeGroupsResponseGroupMember) bool {
		return stringOrEmpty(m.InstanceID) == who.id
	})
}
