package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// A member hears of a round up to a heartbeat late, and its rebalance timeout is running by then.
func TestAnEvictionIsTimedFromTheStartOfTheRound(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		opener  input.API
		removed time.Duration
		want    string
	}{
		"a join opens it":               {input.JoinGroup, 20 * s, "was evicted"},
		"a goodbye opens it":            {input.LeaveGroup, 20 * s, "was evicted"},
		"removed before its time is up": {input.JoinGroup, 16 * s, "left or timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			var state group.State
			state.Apply(input.Timed{Input: &input.Setup{Group: "g", Mode: input.ModeEager, Assignor: "range"}})
			clients := map[string]int{"slow": 1, "good": 2, "opener": 3}
			send := func(at time.Duration, id string, msg input.Wire) {
				msg.Group, msg.Client, msg.ClientID, msg.MemberID = "g", clients[id], id, id
				state.Apply(input.Timed{At: at, Input: &msg})
			}
			join := func(at time.Duration, id string) {
				send(at, id, input.Wire{API: input.JoinGroup, Direction: input.Request, SessionTimeout: 45 * s, RebalanceTimeout: 10 * s})
			}
			poll := func(at time.Duration, phase string, ids ...string) {
				p := &input.Poll{Group: "g", State: phase, Protocol: input.Classic, Asked: at}
				for _, id := range ids {
					p.Members = append(p.Members, input.PolledMember{ID: id, ClientID: id})
				}
				state.Apply(input.Timed{At: at, Input: p})
			}
			admit := func(at time.Duration, generation int32, ids ...string) {
				for _, id := range ids {
					send(at, id, input.Wire{API: input.JoinGroup, Direction: input.Response, Generation: generation, Leader: "good"})
					send(at, id, input.Wire{API: input.SyncGroup, Direction: input.Request})
					send(at, id, input.Wire{API: input.SyncGroup, Direction: input.Response, HasPartitions: true})
				}
				poll(at+s/10, input.StateStable, ids...)
			}

			before, after := []string{"slow", "good", "opener"}, []string{"good"}
			for _, id := range before {
				join(s, id)
			}
			admit(2*s, 1, before...)
			if c.opener == input.JoinGroup {
				join(10*s, "opener")
				after = append(after, "opener")
			} else {
				send(10*s, "opener", input.Wire{API: input.LeaveGroup, Direction: input.Request})
			}
			poll(10*s+s/10, input.StatePreparing, append(after, "slow")...)
			for _, id := range []string{"slow", "good"} {
				send(13*s, id, input.Wire{API: input.Heartbeat, Direction: input.Request})
				send(13*s, id, input.Wire{API: input.Heartbeat, Direction: input.Response, Error: "REBALANCE_IN_PROGRESS"})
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
