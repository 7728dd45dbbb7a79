package embedded_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/testwait"
)

// rawMember speaks the classic protocol request by request.
type rawMember struct {
	client *kgo.Client
	join   *kmsg.JoinGroupRequest
	joined *kmsg.JoinGroupResponse
}

func (m *rawMember) rejoin(t *testing.T) {
	response, err := m.join.RequestWith(t.Context(), m.client)
	if err == nil {
		m.joined, m.join.MemberID, err = response, response.MemberID, kerr.ErrorForCode(response.ErrorCode)
	}
	if errors.Is(err, kerr.MemberIDRequired) {
		m.rejoin(t)
	} else if err != nil {
		t.Error(err)
	}
}

// sync assigns each listed member its own id, and checks that this is what it gets.
func (m *rawMember) sync(t *testing.T) {
	request := kmsg.NewPtrSyncGroupRequest()
	request.Group, request.MemberID, request.Generation, request.InstanceID = groupName, m.join.MemberID, m.joined.Generation, m.join.InstanceID
	for _, other := range m.joined.Members {
		request.GroupAssignment = append(request.GroupAssignment,
			kmsg.SyncGroupRequestGroupAssignment{MemberID: other.MemberID, MemberAssignment: []byte(other.MemberID)})
	}
	if response, err := request.RequestWith(t.Context(), m.client); err != nil || string(response.MemberAssignment) != m.join.MemberID {
		t.Errorf("%s synced to %+v, %v", m.join.MemberID, response, err)
	}
}

// oneLeader checks that all name the same leader, which alone has the list, and has them sync.
func oneLeader(t *testing.T, all []*rawMember) string {
	t.Helper()
	if t.Failed() {
		t.FailNow()
	}
	leader := all[0].joined.LeaderID
	for _, m := range all {
		listed := 0
		if m.join.MemberID == leader {
			listed = len(all)
		}
		if m.joined.LeaderID != leader || len(m.joined.Members) != listed {
			t.Fatalf("%s was told of leader %s and %d members, want %s and %d", m.join.MemberID, m.joined.LeaderID, len(m.joined.Members), leader, listed)
		}
	}
	together(t, all, (*rawMember).sync)
	return leader
}

func together(t *testing.T, all []*rawMember, do func(*rawMember, *testing.T)) {
	var running sync.WaitGroup
	for _, m := range all {
		running.Go(func() { do(m, t) })
	}
	running.Wait()
}

func TestOneMemberSucceedsTheLeader(t *testing.T) {
	testwait.Parallel(t)
	for _, how := range []string{"leave", "leave, old clients", "session", "rebalance timeout", "static replacement"} {
		t.Run(how, func(t *testing.T) {
			testwait.Parallel(t)
			address, versions := start(t), kversion.Stable()
			if how == "leave, old clients" {
				versions.SetMaxKeyVersion(kmsg.JoinGroup.Int16(), 3)
			}
			observer, all := connect(t, address), make([]*rawMember, 5)
			for i := range all {
				all[i] = &rawMember{client: connect(t, address, kgo.MaxVersions(versions)), join: classicJoin("")}
				if how == "static replacement" {
					all[i].join.InstanceID = new(fmt.Sprint("pod-", i))
				}
			}
			reaches := func(state string, size int) {
				eventually(t, fmt.Sprint(state, " with ", size), func() bool {
					described, err := (&kmsg.DescribeGroupsRequest{Groups: []string{groupName}}).RequestWith(t.Context(), observer)
					must(t, err)
					return described.Groups[0].State == state && len(described.Groups[0].Members) == size
				})
			}
			// regroup starts a rebalance with the joins of some, and ends it with those of the rest.
			regroup := func(some, rest []*rawMember) {
				var joining sync.WaitGroup
				joining.Go(func() { together(t, some, (*rawMember).rejoin) })
				reaches("PreparingRebalance", len(all))
				together(t, rest, (*rawMember).rejoin)
				joining.Wait()
			}
			first := all[0]
			first.rejoin(t)
			var joining sync.WaitGroup
			joining.Go(func() { together(t, all[1:], (*rawMember).rejoin) })
			reaches("PreparingRebalance", len(all))
			const brief = int32(2 * time.Second / time.Millisecond)
			switch how {
			case "session":
				first.join.SessionTimeoutMillis = brief
			case "rebalance timeout":
				first.join.RebalanceTimeoutMillis = brief
			}
			first.rejoin(t)
			joining.Wait()
			if got := oneLeader(t, all); got != first.join.MemberID {
				t.Fatalf("the leader is %s, want the first member", got)
			}

			switch how {
			case "session":
				all = all[1:]
				reaches("PreparingRebalance", len(all))
				together(t, all, (*rawMember).rejoin)
			case "rebalance timeout":
				all = all[1:]
				for _, m := range all {
					m.join.RebalanceTimeoutMillis = brief
					m.join.Protocols = append(m.join.Protocols, kmsg.JoinGroupRequestProtocol{Name: "roundrobin"})
				}
				together(t, all, (*rawMember).rejoin)
			case "static replacement":
				first.join.MemberID = ""
				first.join.Protocols = append(first.join.Protocols, kmsg.JoinGroupRequestProtocol{Name: "roundrobin"})
				regroup(all[:1], all[1:])
			default:
				leave := &kmsg.LeaveGroupRequest{Group: groupName, Members: []kmsg.LeaveGroupRequestMember{{MemberID: first.join.MemberID}}}
				_, err := leave.RequestWith(t.Context(), observer)
				must(t, err)
				all = all[1:]
				together(t, all, (*rawMember).rejoin)
			}
			leader := oneLeader(t, all)

			all[0].join.Protocols = append(all[0].join.Protocols, kmsg.JoinGroupRequestProtocol{Name: "sticky"})
			regroup(all[:1], all[1:])
			if next := oneLeader(t, all); next != leader {
				t.Errorf("the lead went from %s to %s, though nobody left", leader, next)
			}
		})
	}
}
