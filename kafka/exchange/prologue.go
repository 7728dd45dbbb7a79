package exchange

import (
	"maps"

	"partiscope/kafka/input"
)

// Prologue returns the fewest messages that leave the members' clients as they are.
func (t *Tracker) Prologue() (inputs []input.Timed) {
	beats := &input.Beats{Group: t.group.Name()}
	for m := range t.group.Members() {
		p := t.byMember[m]
		if p == nil || m.Facts().Presence == Gone || p.local && t.group.Member(m.Facts().Label) != m {
			continue
		}
		request := input.Wire{
			Group: t.group.Name(), Client: p.number, ClientID: p.clientID, MemberID: p.id, InstanceID: p.instanceID,
			API: input.JoinGroup, Age: t.group.Now() - p.heardAt, Past: true,
		}
		if p.local {
			request.Member = m.Facts().Label
		}
		if p.protocol == input.Consumer {
			request.API = input.ConsumerGroupHeartbeat
		}
		response := request
		request.Direction, request.SessionTimeout, request.RebalanceTimeout = input.Request, p.SessionTimeout, p.RebalanceTimeout
		response.Direction, response.Generation, response.HeartbeatInterval = input.Response, p.generation, p.HeartbeatInterval
		if p.protocol == input.Consumer {
			request.Partitions, request.HasPartitions = maps.Clone(p.owned), true
			response.Partitions, response.HasPartitions = maps.Clone(p.assigned), true
		} else {
			response.Leader, response.Assignors = t.leader, []string{t.assignor}
		}
		inputs = append(inputs, input.Timed{Input: &request}, input.Timed{Input: &response})
		beats.Clients = append(beats.Clients, input.Beat{Client: p.number, Heartbeats: p.Heartbeats, Commits: p.Commits, Age: t.group.Now() - p.LastHeartbeat})
	}
	if len(inputs) > 0 {
		inputs = append(inputs, input.Timed{Input: beats})
	}
	return inputs
}
