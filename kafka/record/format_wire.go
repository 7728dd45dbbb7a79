package record

import (
	"time"

	"partiscope/kafka/input"
)

// These types are the part of the format that tells of the group protocol. Like
// those in format.go, they never change a name or a meaning.

// wireMessage leaves out a client id that is the member's name.
type wireMessage struct {
	Group             text          `json:"group,omitempty"`
	Client            int           `json:"client"`
	Member            text          `json:"member,omitempty"`
	ClientID          *text         `json:"client_id,omitempty"`
	MemberID          text          `json:"member_id,omitempty"`
	InstanceID        text          `json:"instance_id,omitempty"`
	API               text          `json:"api"`
	Direction         text          `json:"direction"`
	Age               time.Duration `json:"age_ns,omitempty"`
	Past              bool          `json:"past,omitempty"`
	Error             text          `json:"error,omitempty"`
	Reason            text          `json:"reason,omitempty"`
	Generation        int32         `json:"generation,omitempty"`
	Leader            text          `json:"leader,omitempty"`
	Members           []wireMember  `json:"members,omitempty"`
	Assignors         []text        `json:"assignors,omitempty"`
	Topics            []text        `json:"topics,omitempty"`
	Partitions        partitions    `json:"partitions,omitempty"`
	HasPartitions     bool          `json:"has_partitions,omitempty"`
	Offsets           []position    `json:"offsets,omitempty"`
	Coordinator       text          `json:"coordinator,omitempty"`
	SessionTimeout    time.Duration `json:"session_timeout_ns,omitempty"`
	RebalanceTimeout  time.Duration `json:"rebalance_timeout_ns,omitempty"`
	HeartbeatInterval time.Duration `json:"heartbeat_interval_ns,omitempty"`
}

type wireMember struct {
	ID       text       `json:"id"`
	Assigned partitions `json:"assigned,omitempty"`
}

// beats has for each client its number, its heartbeats, its commits, and the age
// of its last heartbeat in nanoseconds.
type beats struct {
	Group   text       `json:"group,omitempty"`
	Clients [][4]int64 `json:"clients,omitempty"`
}

func encodeWire(w *input.Wire) *wireMessage {
	return &wireMessage{
		Group: textOf(w.Group), Client: w.Client, Member: textOf(w.Member), ClientID: ifChanged(w.ClientID, w.Member),
		MemberID: textOf(w.MemberID), InstanceID: textOf(w.InstanceID), API: textOf(w.API), Direction: textOf(w.Direction),
		Age: w.Age, Past: w.Past, Error: textOf(w.Error), Reason: textOf(w.Reason), Generation: w.Generation, Leader: textOf(w.Leader),
		Members: each(w.Members, func(m input.WireMember) wireMember {
			return wireMember{ID: textOf(m.ID), Assigned: encodePartitions(m.Assigned)}
		}),
		Assignors: each(w.Assignors, textOf), Topics: each(w.Topics, textOf),
		Partitions: encodePartitions(w.Partitions), HasPartitions: w.HasPartitions,
		Offsets: each(w.Offsets, encodePosition), Coordinator: textOf(w.Coordinator),
		SessionTimeout: w.SessionTimeout, RebalanceTimeout: w.RebalanceTimeout, HeartbeatInterval: w.HeartbeatInterval,
	}
}

func (w *wireMessage) decode() *input.Wire {
	return &input.Wire{
		Group: w.Group.raw(), Client: w.Client, Member: w.Member.raw(), ClientID: w.ClientID.orElse(w.Member.raw()),
		MemberID: w.MemberID.raw(), InstanceID: w.InstanceID.raw(), API: input.API(w.API.raw()), Direction: input.Direction(w.Direction.raw()),
		Age: w.Age, Past: w.Past, Error: w.Error.raw(), Reason: w.Reason.raw(), Generation: w.Generation, Leader: w.Leader.raw(),
		Members: each(w.Members, func(m wireMember) input.WireMember {
			return input.WireMember{ID: m.ID.raw(), Assigned: m.Assigned.decode()}
		}),
		Assignors: each(w.Assignors, text.raw), Topics: each(w.Topics, text.raw),
		Partitions: w.Partitions.decode(), HasPartitions: w.HasPartitions,
		Offsets: each(w.Offsets, position.decode), Coordinator: w.Coordinator.raw(),
		SessionTimeout: w.SessionTimeout, RebalanceTimeout: w.RebalanceTimeout, HeartbeatInterval: w.HeartbeatInterval,
	}
}

func encodeBeats(b *input.Beats) *beats {
	return &beats{Group: textOf(b.Group), Clients: each(b.Clients, func(c input.Beat) [4]int64 {
		return [4]int64{int64(c.Client), c.Heartbeats, c.Commits, int64(c.Age)}
	})}
}

func (b *beats) decode() *input.Beats {
	return &input.Beats{Group: b.Group.raw(), Clients: each(b.Clients, func(c [4]int64) input.Beat {
		return input.Beat{Client: int(c[0]), Heartbeats: c[1], Commits: c[2], Age: time.Duration(c[3])}
	})}
}
