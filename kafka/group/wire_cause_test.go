package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
)

// A member hears of a round up to a heartbeat late, and its rebalance timeout is running by then.
func TestAnEvictionIsTimedFromTheStartOfTheRound(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		opener  group.API
		removed time.Duration
		want    string
	}{
		"a join opens it":               {group.JoinGroup, 20 * s, "was evicted"},
		"a goodbye opens it":            {group.LeaveGroup, 20 * s, "was evicted"},
		"removed before its time is up": {group.JoinGroup, 16 * s, "left or timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			var state group.State
			state.Apply(group.Input{Setup: &group.Setup{Group: "g", Mode: group.ModeEager, Assignor: "range"}})
			clients := map[string]int{"slow": 1, "good": 2, "opener": 3}
			send := func(at time.Duration, id string, msg group.Wire) {
				msg.Group, msg.Client, msg.ClientID, msg.MemberID = "g", clients[id], id, id
				state.Apply(group.Input{At: at, Wire: &msg})
			}
			join := func(at time.Duration, id string) {
				send(at, id, group.Wire{API: group.JoinGroup, Direction: group.Request, SessionTimeout: 45 * s, RebalanceTimeout: 10 * s})
			}
			poll := func(at time.Duration, phase string, ids ...string) {
				p := &group.Poll{Group: "g", State: phase, Protocol: group.Classic, Asked: at}
				for _, id := range ids {
					p.Members = append(p.Members, group.PolledMember{ID: id, ClientID: id})
				}
				state.Apply(group.Input{At: at, Poll: p})
			}
			admit := func(at time.Duration, generation int32, ids ...string) {
				for _, id := range ids {
					send(at, id, group.Wire{API: group.JoinGroup, Direction: group.Response, Generation: generation, Leader: "good"})
					send(at, id, group.Wire{API: group.SyncGroup, Direction: group.Request})
					send(at, id, group.Wire{API: group.SyncGroup, Direction: group.Response, HasPartitions: true})
				}
				poll(at+s/10, group.StateStable, ids...)
			}

			before, after := []string{"slow", "good", "opener"}, []string{"good"}
			for _, id := range before {
				join(s, id)
			}
			admit(2*s, 1, before...)
			if c.opener == group.JoinGroup {
				join(10*s, "opener")
				after = append(after, "opener")
			} else {
				send(10*s, "opener", group.Wire{API: group.LeaveGroup, Direction: group.Request})
			}
			poll(10*s+s/10, group.StatePreparing, append(after, "slow")...)
			for _, id := range []string{"slow", "good"} {
				send(13*s, id, group.Wire{API: group.Heartbeat, Direction: group.Request})
				send(13*s, id, group.Wire{API: group.Heartbeat, Direction: group.Response, Error: "REBALANCE_IN_PROGRESS"})
			}
			join(13*s, "good")
			admit(c.removed, 2, after...)

			causes := state.Main().Last().Causes
			if last := causes[len(causes)-1]; last.Name != "slow" || string(last.Kind) != c.want {
				t.Errorf("got %+v, want that slow %s", causes, c.want)
			}
		})
	}
}
