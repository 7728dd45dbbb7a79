package embedded

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// When a classic group's leader is gone, kfake makes each member the leader in turn as
// it answers that member's JoinGroup, and heeds the assignment of the last. Kafka names
// one leader to all, and gives only that one the list of members.

// leaders has the leader of each classic group's latest generation.
type leaders struct {
	mu      sync.Mutex
	byGroup map[string]leader
}

type leader struct {
	generation int32
	memberID   string
}

// withOneLeader rewrites the answer to a JoinGroup if it wrongly makes its member the leader.
func (b *Broker) withOneLeader(frame []byte, join *kmsg.JoinGroupRequest) []byte {
	response, header := &kmsg.JoinGroupResponse{Version: join.Version}, flexibleHeader
	if !response.IsFlexible() {
		header--
	}
	if response.ReadFrom(frame[header:]) != nil || len(response.Members) < 2 {
		return frame
	}
	if response.LeaderID = b.leaderOf(join, response); response.LeaderID == response.MemberID {
		return frame
	}
	response.Members = nil
	frame = response.AppendTo(slices.Clone(frame[:header]))
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

// leaderOf settles a generation's leader before any member hears that it is one.
func (b *Broker) leaderOf(join *kmsg.JoinGroupRequest, claim *kmsg.JoinGroupResponse) string {
	b.leaders.mu.Lock()
	defer b.leaders.mu.Unlock()
	known := b.leaders.byGroup[join.Group]
	// A static leader's successor takes over within the generation.
	present := slices.ContainsFunc(claim.Members, func(m kmsg.JoinGroupResponseMember) bool { return m.MemberID == known.memberID })
	if known.generation != claim.Generation || !present {
		known = leader{claim.Generation, b.askForLeader(join, claim)}
		if b.leaders.byGroup == nil {
			b.leaders.byGroup = map[string]leader{}
		}
		b.leaders.byGroup[join.Group] = known
	}
	return known.memberID
}

// askForLeader repeats a member's join. While the group waits for its assignment, kfake
// answers that at once with the leader that it ended on, and changes nothing. At any
// other time no assignment will be heeded, and the claim may stand.
func (b *Broker) askForLeader(join *kmsg.JoinGroupRequest, claim *kmsg.JoinGroupResponse) string {
	again := *join
	again.MemberID, again.Reason = claim.MemberID, new(ownClientID)
	// kfake takes no other request during this check, so none can start a rebalance
	// in which the repeat would count as the member's own join.
	b.cluster.ControlKey(again.Key(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if r, ok := request.(*kmsg.JoinGroupRequest); !ok || r.MemberID != claim.MemberID || stringOrEmpty(r.Reason) != ownClientID {
			return nil, nil, false
		}
		b.cluster.DropControl()
		if info := b.cluster.GroupInfo(join.Group); info != nil && info.State == "CompletingRebalance" && info.Epoch == claim.Generation {
			return nil, nil, false
		}
		return &kmsg.JoinGroupResponse{Version: request.GetVersion(), ErrorCode: kerr.RebalanceInProgress.Code}, nil, true
	})
	ctx, cancel := context.WithTimeout(b.ctx, maxLeaderWait)
	defer cancel()
	if response, err := again.RequestWith(ctx, b.client); err == nil && response.ErrorCode == 0 && response.Generation == claim.Generation {
		return response.LeaderID
	}
	return claim.MemberID
}

// maxLeaderWait ends a repeat that is left waiting because a session ended in that instant.
const maxLeaderWait = 5 * time.Second
