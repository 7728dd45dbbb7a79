package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

// A share group's members hold a partition side by side. A share consumer has no callbacks,
// so polls alone say who holds what, even of local members. A partition's Owner is one of its
// holders, a working one if there is any, and the others are its Sharers. A partition is
// paused only while it has no holder.

// followHolders applies a share group's assignments from a poll. The first poll emits no events.
func (own *ownership) followHolders(seen []listedMember, first bool) {
	assigned, holders := map[*Member][]*Partition{}, map[*Partition][]*Member{}
	for _, s := range seen {
		if !s.announced || s.Phase == Gone {
			continue // the poll is older than the member's last report
		}
		if s.Phase == Joining || s.Phase == Waiting || s.Phase == Evicted {
			s.setPhase(Active)
		}
		assigned[s.Member] = own.partitions.ensureAll(s.polled.Assigned)
		for _, partition := range assigned[s.Member] {
			holders[partition] = append(holders[partition], s.Member)
		}
	}
	if !first {
		for _, m := range own.members.Members {
			own.dropHolder(m, missingFrom(m.Held(), assigned[m]))
		}
		for _, m := range own.members.Members {
			own.addHolder(m, missingFrom(assigned[m], m.Held()))
		}
	}
	for _, partition := range own.partitions.Partitions {
		if open := own.rebalances.Open(); open != nil && !first {
			stays := func(m *Member) bool { return m == partition.Owner || slices.Contains(partition.Sharers, m) }
			if partition.Owner != nil && !slices.ContainsFunc(holders[partition], stays) {
				own.rebalances.pauseUnheld(open, partition)
			}
			if len(holders[partition]) > 0 {
				open.unpause(partition, own.rebalances.estimateReaction(holders[partition][0]), own.status.now())
			}
		}
		own.setHolders(partition, holders[partition])
		partition.Adopted = partition.Adopted || first && partition.Owner != nil
	}
}

// missingFrom lists those of partitions that others lacks. Both are in order.
func missingFrom(partitions, others []*Partition) []*Partition {
	return without(partitions, func(partition *Partition) bool {
		_, found := slices.BinarySearchFunc(others, partition.TopicPartition, func(other *Partition, tp input.TopicPartition) int { return other.Compare(tp) })
		return found
	})
}

// dropHolder tells that m no longer holds partitions.
func (own *ownership) dropHolder(m *Member, partitions []*Partition) {
	if len(partitions) == 0 {
		return
	}
	own.rebalances.begin()
	open, kind := own.rebalances.Open(), EventRevoked
	if m.Local && !m.listed && (m.Silent() || m.Phase == Evicted || m.timedOut) {
		kind, open.Lost = EventLost, open.Lost+len(partitions)
	} else {
		open.Revoked += len(partitions)
	}
	for _, partition := range partitions {
		open.touch(partition)
		open.owners[partition], partition.Previous = m, m
		m.noteChange(partition)
		partition.RevokedAt = own.status.now()
	}
	own.partitions.emit(kind, m, partitions, Inferred)
}

// addHolder tells that m holds partitions too.
func (own *ownership) addHolder(m *Member, partitions []*Partition) {
	if len(partitions) == 0 {
		return
	}
	own.rebalances.begin()
	own.rebalances.Open().Assigned += len(partitions)
	for _, partition := range partitions {
		m.noteChange(partition)
	}
	own.partitions.emit(EventAssigned, m, partitions, Inferred)
}

func (m *Member) noteChange(partition *Partition) {
	if m.changedAt == nil {
		m.changedAt = map[input.TopicPartition]time.Duration{}
	}
	m.changedAt[partition.TopicPartition] = m.status.now()
}

// setHolders makes these members the partition's holders.
func (own *ownership) setHolders(partition *Partition, holders []*Member) {
	var owner *Member
	for _, m := range holders {
		if owner == nil || m.working() && !owner.working() || m == partition.Owner && m.working() == owner.working() {
			owner = m
		}
	}
	sharers := without(holders, func(m *Member) bool { return m == owner })
	if !slices.Equal(sharers, partition.Sharers) {
		for _, m := range partition.Sharers {
			m.shared = without(m.shared, func(other *Partition) bool { return other == partition })
		}
		for _, m := range sharers {
			m.shared = append(m.shared, partition)
		}
		partition.Sharers = sharers
	}
	holding := Owned
	if owner == nil {
		holding = Unowned
	} else if owner.Silent() || owner.Expired {
		holding = Silent
	}
	if owner != partition.Owner || holding != partition.Holding {
		own.hold(partition, owner, holding)
	}
	own.extendTimeline(partition)
}

// refreshHolders picks the Owner of m's partitions again, after m has stopped or resumed work.
func (own *ownership) refreshHolders(m *Member) {
	for _, partition := range m.Held() {
		own.setHolders(partition, partition.Holders())
	}
}
