package group

import (
	"time"

	"partiscope/kafka/input"
)

// MemberWire is what the wire has shown of a member.
type MemberWire struct {
	// Tapped is false for a member whose connections cannot be seen, of which
	// only Leader is known.
	Tapped bool
	Leader bool
	// Heartbeats and Commits count those that were answered.
	Heartbeats int64
	Commits    int64
	// LastHeartbeat is known up to CountedAt, when the group's heartbeats were last
	// summed up. That lags by up to 0.2 s, and by 2 s with 500 members.
	LastHeartbeat time.Duration
	CountedAt     time.Duration
	// Awaits is the JoinGroup or SyncGroup that it sent at AwaitsSince, and that
	// has no answer yet.
	Awaits      input.API
	AwaitsSince time.Duration
	// These are as in Wire, and zero if the wire has not shown them.
	SessionTimeout    time.Duration
	RebalanceTimeout  time.Duration
	HeartbeatInterval time.Duration
}

// Wire returns what the wire has shown of the member.
func (m *Member) Wire() MemberWire {
	w, id := &m.group.wire, m.ID
	var out MemberWire
	if p := w.byMember[m]; p != nil {
		out = p.MemberWire
		out.Tapped, out.CountedAt, id = true, w.countedAt, p.id
	}
	out.Leader = id != "" && id == w.leader && m.group.Protocol == input.Classic && m.Phase != Gone && m.Phase != Evicted
	return out
}
