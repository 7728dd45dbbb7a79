package embedded

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// When a classic group's leader is gone, kfake makes each member the leader in turn as
// it answers that member's JoinGroup, and heeds the assignment of the last. Kafka names
// one leader to all, and gives only that one the list of members.

// maxLeaderWait ends a repeated join that is left waiting because a session ended in that instant.
const maxLeaderWait = 5 * time.Second

// leaders has the leader of each classic group's latest generation.
type leaders struct {
	*backend
	mu      sync.Mutex
	byGroup map[string]leader
}

type leader struct {
	generation int32
	memberID   string
}

func newLeaders(b *backend) *leaders { return &leaders{backend: b, byGroup: map[string]leader{}} }

// nameOne corrects the answer to a JoinGroup if it wrongly makes its member the leader.
func (l *leaders) nameOne(join *kmsg.JoinGroupRequest, response *kmsg.JoinGroupResponse) (changed bool) {
	if len(response.Members) < 2 {
		return false
	}
	response.LeaderID = l.leaderOf(join, response)
	if response.LeaderID == response.MemberID {
		return false
	}
	response.Members = nil
	return true
}

// leaderOf settles a generation's leader before any member hears that it is one.
func (l *leaders) leaderOf(join *kmsg.JoinGroupRequest, claim *kmsg.JoinGroupResponse) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.byGroup[join.Group]
	// A static leader's successor takes over within the generation.
	present := slices.ContainsFunc(claim.Members, func(m kmsg.JoinGroupResponseMember) bool { return m.MemberID == known.memberID })
	if known.generation != claim.Generation || !present {
		known = leader{claim.Generation, l.askForLeader(join, claim)}
		l.byGroup[join.Group] = known
	}
	return known.memberID
}

// askForLeader repeats a member's join. While the group waits for its assignment, kfake
// answers that at once with the leader that it ended on, and changes nothing. At any
// other time no assignment will be heeded, and the claim may stand.
func (l *leaders) askForLeader(join *kmsg.JoinGroupRequest, claim *kmsg.JoinGroupResponse) string {
	again := *join
	again.MemberID, again.Reason = claim.MemberID, new(ownClientID)
	// kfake takes no other request during this check, so none can start a rebalance
	// in which the repeat would count as the member's own join.
	l.cluster.ControlKey(again.Key(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if r, ok := request.(*kmsg.JoinGroupRequest); !ok || r.MemberID != claim.MemberID || stringOrEmpty(r.Reason) != ownClientID {
			return nil, nil, false
		}
		l.cluster.DropControl()
		if info := l.cluster.GroupInfo(join.Group); info != nil && info.State == "CompletingRebalance" && info.Epoch == claim.Generation {
			return nil, nil, false
		}
		return &kmsg.JoinGroupResponse{Version: request.GetVersion(), ErrorCode: kerr.RebalanceInProgress.Code}, nil, true
	})
	ctx, cancel := context.WithTimeout(l.ctx, maxLeaderWait)
	defer cancel()
	if response, err := again.RequestWith(ctx, l.client); err == nil && response.ErrorCode == 0 && response.Generation == claim.Generation {
		return response.LeaderID
	}
	return claim.MemberID
}
