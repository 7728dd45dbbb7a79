package group

import "slices"

// Description is one look at a group: the broker's reply joined to the offsets.
type Description struct {
	Poll
	// Coordinator is the HOST:PORT of the broker that the group is on.
	Coordinator   string
	CoordinatorID int32
	// MemberProtocols says by member id what the members of a KIP-848 group
	// speak, which differs while the group is being upgraded.
	MemberProtocols map[string]Protocol
	// Partitions are the assigned, committed and subscribed ones, in order.
	Partitions []DescribedPartition
	Lag        Total
}

// DescribedPartition is one partition of a Description.
type DescribedPartition struct {
	PartitionOffsets
	// LeaderEpoch is the one that was committed with the offset.
	LeaderEpoch Offset
	// Owner and Target are nil when there is none, or it is not known.
	Owner  *PolledMember
	Target *PolledMember
	// Unsubscribed marks a topic that no member reads.
	Unsubscribed bool
}

// Lag is as for a Row.
func (p *DescribedPartition) Lag() Offset { return p.row().Lag() }

// Note is as for a Row.
func (p *DescribedPartition) Note() string { return p.row().Note() }

func (p *DescribedPartition) row() *Row {
	return &Row{Committed: p.Committed, Start: p.Start, End: p.End, Problem: p.Problem, Unsubscribed: p.Unsubscribed}
}

// Type is the broker's group type: classic, consumer, share or streams.
func (d *Description) Type() string {
	if d.Protocol == "" {
		return d.ProtocolType
	}
	return string(d.Protocol)
}

// Consumers reports whether the members are of a kind that owns partitions. A
// group that only stores commits has no protocol type.
func (d *Description) Consumers() bool { return Consumes(d.ProtocolType) }

// OwnersKnown reports whether the members' assignments are current ownership.
func (d *Description) OwnersKnown() bool {
	return d.Consumers() && (d.Protocol == Consumer || d.quiet())
}

// Idle reports whether the member is known to own nothing, with nothing on its
// way to it.
func (d *Description) Idle(m *PolledMember) bool {
	return d.OwnersKnown() && m.Assigned.Len() == 0 && m.Target.Len() == 0
}

// SetOffsets makes the partitions and the total from rows, which are in order.
func (d *Description) SetOffsets(rows []PartitionOffsets) {
	d.Partitions = make([]DescribedPartition, len(rows))
	for i, row := range rows {
		d.Partitions[i].PartitionOffsets = row
	}
	if d.OwnersKnown() {
		d.setOwners()
	}
	d.Lag = Total{}
	for i := range d.Partitions {
		d.Lag.add(d.Partitions[i].Lag())
	}
}

func (d *Description) setOwners() {
	// Partitions are numbered from 0, so nearly all are found by their topic's first.
	listed, first, others := len(d.Partitions), map[string]int{}, map[TP]int{}
	for i := range d.Partitions {
		if tp := d.Partitions[i].TP; tp.Partition == 0 {
			first[tp.Topic] = i
		} else if i-first[tp.Topic] != int(tp.Partition) {
			others[tp] = i
		}
	}
	find := func(tp TP) *DescribedPartition {
		i := first[tp.Topic] + int(tp.Partition)
		if i >= 0 && i < listed && d.Partitions[i].TP == tp {
			return &d.Partitions[i]
		}
		i, found := others[tp]
		if !found { // its topic is deleted, or forbidden to us
			i, others[tp] = len(d.Partitions), len(d.Partitions)
			d.Partitions = append(d.Partitions, DescribedPartition{PartitionOffsets: PartitionOffsets{TP: tp, Problem: "not found, or not allowed"}})
		}
		return &d.Partitions[i]
	}
	read := map[string]bool{}
	// A subscription by pattern names no topics, so what is assigned counts too.
	each := func(partitions Partitions, set func(*DescribedPartition)) {
		for topic, numbers := range partitions {
			read[topic] = true
			for _, number := range numbers {
				set(find(TP{topic, number}))
			}
		}
	}
	for i := range d.Members {
		m := &d.Members[i]
		for _, topic := range m.Topics {
			read[topic] = true
		}
		each(m.Assigned, func(p *DescribedPartition) { p.Owner = m })
		each(m.Target, func(p *DescribedPartition) { p.Target = m })
	}
	if len(d.Partitions) > listed {
		slices.SortFunc(d.Partitions, func(a, b DescribedPartition) int { return a.Compare(b.TP) })
	}
	for i := range d.Partitions {
		d.Partitions[i].Unsubscribed = len(read) > 0 && !read[d.Partitions[i].Topic]
	}
}

// Value is the sum, which is unknown if every partition's lag is.
func (t Total) Value() Offset { return Offset{N: t.Sum, Known: t.Counted > 0} }

// Partial reports whether the sum leaves out some partitions.
func (t Total) Partial() bool { return t.Unknown > 0 }
