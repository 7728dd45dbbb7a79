package exchange

import (
	"maps"

	"partiscope/kafka/input"
)

// Prologue returns the fewest inputs that give a new Tracker the present state of each member's
// client.
func (t *Tracker) Prologue() (inputs []input.Timed) {
	beats := &input.Beats{Group: t.group.Name()}
	for m := range t.group.Members() {
		c := t.byMember[m]
		if c == nil || m.Facts().Presence == Gone || c.local && t.group.Member(m.Facts().Label) != m {
			continue
		}
		request := input.Wire{
			Group: t.group.Name(), Client: c.number, ClientID: c.clientID, MemberID: c.id, InstanceID: c.instanceID,
			API: input.JoinGroup, Age: t.group.Now() - c.heardAt, Past: true,
		}
		if c.local {
			request.Member = m.Facts().Label
		}
		if c.protocol == input.Consumer {
			request.API = input.ConsumerGroupHeartbeat
		}
		response := request
		request.Direction, request.SessionTimeout, request.RebalanceTimeout = input.Request, c.SessionTimeout, c.RebalanceTimeout
		response.Direction, response.Generation, response.HeartbeatInterval = input.Response, c.generation, c.HeartbeatInterval
		if c.protocol == input.Consumer {
			request.Partitions, request.HasPartitions = maps.Clone(c.owned), true
			response.Partitions, response.HasPartitions = maps.Clone(c.assigned), true
		} else {
			response.Leader, response.Assignors = t.leader, []string{t.assignor}
		}
		inputs = append(inputs, input.Timed{Input: &request}, input.Timed{Input: &response})
		beats.Clients = append(beats.Clients, input.Beat{Client: c.number, Heartbeats: c.Heartbeats, Commits: c.Commits, Age: t.group.Now() - c.LastHeartbeat})
	}
	if len(inputs) > 0 {
		inputs = append(inputs, input.Timed{Input: beats})
	}
	return inputs
}
