package group

import (
	"fmt"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file follows an in-process member that stops polling: it is frozen, stuck on a
// poison message, or slower over one message than its poll interval allows.

// CauseExpired is a member's leaving by itself when max.poll.interval.ms has passed.
const CauseExpired CauseKind = "stopped polling"

// Timing has the settings that an in-process member runs with. A zero PollInterval
// is no limit, and a zero CommitInterval is a commit before each message. The broker
// sets the other two under KIP-848, and they are zero if it would not tell them.
type Timing struct {
	PollInterval   time.Duration
	Session        time.Duration
	Heartbeat      time.Duration
	CommitInterval time.Duration
	// RecordLock is how long a share consumer may hold a record.
	RecordLock time.Duration
}

// Unlike says how a KIP-848 member's timing differs from this classic one's by so much
// that their times cannot be compared, or is empty.
func (t Timing) Unlike(kip848 Timing) string {
	apart := func(a, b time.Duration) bool { return min(a, b) > 0 && max(a, b) > 2*min(a, b) }
	switch {
	case apart(t.Heartbeat, kip848.Heartbeat):
		return fmt.Sprintf("KIP-848 heartbeats every %s, classic every %s", kip848.Heartbeat, t.Heartbeat)
	case apart(t.Session, kip848.Session):
		return fmt.Sprintf("a KIP-848 session lasts %s, a classic one %s", kip848.Session, t.Session)
	}
	return ""
}

// Hung reports whether the member's application has stopped polling.
func (m *Member) Hung() bool { return m.Frozen || m.Stuck || m.Overrunning }

// setHung takes a change to any of the reasons for which a member does not poll.
func (g *Group) setHung(m *Member, reason *bool, on bool) {
	was := m.Hung()
	*reason = on
	switch {
	case !m.Hung():
		m.PollDeadline = 0
	case !was && m.Timing.PollInterval > 0 && !m.Expired:
		m.PollDeadline = g.now() + m.Timing.PollInterval
	}
	if g.Protocol == input.ShareProtocol {
		g.reseat(m)
	}
	for _, row := range m.OwnedPartitions() {
		g.trace(row)
		if open := g.Open(); open != nil && !m.Hung() && row.Holding == Owned {
			open.unpause(row, exactly(g.now()), g.now())
		}
	}
}

func (g *Group) stuck(m *Member, rows []*Partition, r *input.Report) {
	for _, row := range rows {
		m.StuckOn = input.Position{TopicPartition: row.TopicPartition, Offset: r.Offset}
		g.setHung(m, &m.Stuck, true)
		g.emitFor(m, Event{Type: EventStuck, Topic: row.Topic, Partitions: []int32{row.Partition}, Offsets: []int64{r.Offset}, DeliveryCount: r.DeliveryCount})
		g.mark(m, EventStuck)
	}
}

// released takes a member's return from the message that held it.
func (g *Group) released(m *Member) {
	if m.Stuck {
		g.emitFor(m, Event{Type: EventUnstuck})
	}
	m.StuckOn, m.Overrunning = input.Position{}, false
	g.setHung(m, &m.Stuck, false)
}

// expired takes the end of a member's heartbeats. Its partitions go when the broker
// or their next owner says so.
func (g *Group) expired(m *Member) {
	m.Expired, m.PollDeadline = true, 0
	if m.InstanceID != "" && m.Timing.Session > 0 {
		m.Deadline = g.now() + m.Timing.Session
	}
	g.emitFor(m, Event{Type: EventExpired, Silent: text.Seconds(m.Timing.PollInterval), Source: Reported})
	g.mark(m, EventExpired)
	if m.announced && m.InstanceID == "" {
		g.begin(causeBy(CauseExpired, m))
	}
	g.silence(m)
}

// rejoining takes an expired member's next poll.
func (g *Group) rejoining(m *Member) {
	if m.InstanceID == "" {
		g.depart(m, CauseExpired, Reported)
		g.lose(m, m.OwnedPartitions(), Reported)
	}
	m.Expired, m.Deadline, m.returning = false, 0, m.announced
	g.setPhase(m, Joining)
}

// departure corrects the cause that a poll gives for an in-process member's absence.
func (m *Member) departure(why CauseKind) CauseKind {
	switch {
	case !m.Expired:
		return why
	case m.InstanceID == "":
		return CauseExpired
	}
	return CauseTimedOut
}

// clearFaults forgets what was wrong with a process that has ended.
func (m *Member) clearFaults() {
	m.Frozen, m.Slow, m.Stuck, m.Overrunning, m.StuckOn, m.PollDeadline = false, false, false, false, input.Position{}, 0
}
