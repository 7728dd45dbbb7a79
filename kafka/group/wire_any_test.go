package group_test

import (
	"math/rand/v2"
	"time"

	"partiscope/kafka/input"
)

// anyWire draws a message or a count of heartbeats, for anyInputs.
func anyWire(r *rand.Rand, name string, partitions input.Partitions) input.Input {
	client := r.IntN(5)
	if r.IntN(8) == 0 {
		return &input.Beats{Group: name, Clients: []input.Beat{{Client: client + 1, Heartbeats: 2, Commits: 1, Age: time.Millisecond}}}
	}
	ids := []string{"A", "B", "C", "x", "y"}
	apis := []input.API{
		input.FindCoordinator, input.JoinGroup, input.JoinGroup, input.SyncGroup, input.Heartbeat,
		input.LeaveGroup, input.OffsetCommit, input.ConsumerGroupHeartbeat, input.ConsumerGroupHeartbeat,
	}
	msg := &input.Wire{
		Group: name, Client: client + 1, ClientID: ids[client], MemberID: []string{ids[client], ids[client], ""}[r.IntN(3)],
		API: apis[r.IntN(len(apis))], Direction: []input.Direction{input.Request, input.Response}[r.IntN(2)],
		Error: []string{"", "", "", "REBALANCE_IN_PROGRESS", "UNKNOWN_MEMBER_ID"}[r.IntN(5)], Reason: "\x1b[5m",
		Generation: r.Int32N(6) - 2, Leader: ids[r.IntN(5)], Partitions: partitions, HasPartitions: r.IntN(2) == 0,
		Members:        []input.WireMember{{ID: "A", Assigned: partitions}, {ID: "z\x1b"}}[:r.IntN(3)],
		SessionTimeout: time.Second, RebalanceTimeout: time.Second, Age: time.Duration(r.IntN(3)) * time.Second,
	}
	if client < 3 {
		msg.Member = ids[client]
	}
	return msg
}
