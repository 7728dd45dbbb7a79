package group

import (
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// A local member hangs if it stops polling: it is frozen, stuck on a poison message, or
// slower over one message than its poll interval allows.

// setHung takes a change to any of the reasons for which a member does not poll.
func (rr *reportReducer) setHung(m *Member, reason *bool, on bool) {
	was := m.Hung()
	*reason = on
	switch {
	case !m.Hung():
		m.PollDeadline = 0
	case !was && m.Timing.PollInterval > 0 && !m.Expired:
		m.PollDeadline = rr.status.now() + m.Timing.PollInterval
	}
	if rr.status.Protocol == input.ShareProtocol {
		rr.ownership.refreshHolders(m)
	}
	for _, partition := range m.OwnedPartitions() {
		rr.ownership.extendTimeline(partition)
		if open := rr.rebalances.Open(); open != nil && !m.Hung() && partition.Holding == Owned {
			open.unpause(partition, exactly(rr.status.now()), rr.status.now())
		}
	}
}

func (rr *reportReducer) setFrozen(m *Member, frozen bool) {
	rr.setHung(m, &m.Frozen, frozen)
	kind := EventThawed
	if frozen {
		kind = EventFrozen
	}
	rr.status.emitFor(m, Event{Type: kind})
	if m.Phase != Stopping { // else the thaw is only a part of stopping
		rr.members.mark(m, kind)
	}
}

func (rr *reportReducer) stuck(m *Member, partitions []*Partition, r *input.Report) {
	for _, partition := range partitions {
		m.StuckOn = input.Position{TopicPartition: partition.TopicPartition, Offset: r.Offset}
		rr.setHung(m, &m.Stuck, true)
		rr.status.emitFor(m, Event{Type: EventStuck, Topic: partition.Topic, Partitions: []int32{partition.Partition}, Offsets: []int64{r.Offset}, DeliveryCount: r.DeliveryCount})
		rr.members.mark(m, EventStuck)
	}
}

// released handles a member that has finished or given up the message that kept it from polling.
func (rr *reportReducer) released(m *Member) {
	if m.Stuck {
		rr.status.emitFor(m, Event{Type: EventUnstuck})
	}
	m.StuckOn, m.Overrunning = input.Position{}, false
	rr.setHung(m, &m.Stuck, false)
}

// expired handles a member that has exceeded max.poll.interval.ms and stopped its heartbeats. It
// keeps its partitions until a poll or their next owner shows that they have moved.
func (rr *reportReducer) expired(m *Member) {
	m.Expired, m.PollDeadline = true, 0
	if m.InstanceID != "" && m.Timing.Session > 0 {
		m.Deadline = rr.status.now() + m.Timing.Session
	}
	rr.status.emitFor(m, Event{Type: EventExpired, Silent: text.Seconds(m.Timing.PollInterval), Source: Reported})
	rr.members.mark(m, EventExpired)
	if m.announced && m.InstanceID == "" {
		rr.rebalances.begin(causeBy(CauseExpired, m))
	}
	rr.ownership.silence(m)
}

// rejoining handles an expired member that has started to poll again.
func (rr *reportReducer) rejoining(m *Member) {
	if m.InstanceID == "" {
		rr.membership.depart(m, CauseExpired, Reported)
		rr.ownership.lose(m, m.OwnedPartitions(), Reported)
	}
	m.Expired, m.Deadline, m.returning = false, 0, m.announced
	m.setPhase(Joining)
}
