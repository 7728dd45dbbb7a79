package group

import (
	"slices"
	"strings"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

// Description is a snapshot of a group: the broker's describe response joined with the offsets.
type Description struct {
	input.Poll
	// Coordinator is the HOST:PORT of the broker that the group is on.
	Coordinator   string
	CoordinatorID int32
	// MemberProtocols says by member id what the members of a KIP-848 group
	// speak, which differs while the group is being upgraded.
	MemberProtocols map[string]input.Protocol
	// Partitions are the assigned, committed and subscribed ones, in order.
	Partitions  []DescribedPartition
	Lag         Total
	Uncommitted Uncommitted

	// shared has the holders of each partition that has several.
	shared map[input.TopicPartition][]*input.PolledMember
}

// Uncommitted sums up the partitions that have no committed offset. Their lag is undefined, but
// records may still be waiting on them.
type Uncommitted struct {
	// Partitions counts those that have records, and Records is their total. Empty counts those with
	// no records, and Unknown those whose log offsets could not be read.
	Records                    int64
	Partitions, Empty, Unknown int
}

// Value is the number of records. It is unknown if none were found and some partition could not be
// read.
func (u Uncommitted) Value() input.Offset {
	return input.Offset{N: u.Records, Known: u.Records > 0 || u.Unknown == 0}
}

func (u *Uncommitted) add(records input.Offset) {
	switch {
	case !records.Known:
		u.Unknown++
	case records.N == 0:
		u.Empty++
	default:
		u.Records += records.N
		u.Partitions++
	}
}

// ListingDetail is a Listing with the figures that need the log start offsets.
type ListingDetail struct {
	Listing
	Uncommitted Uncommitted
}

// TotalLag is the sum of the known lags. A sum of zero is reported as unknown unless every
// partition without a lag is empty.
func (l ListingDetail) TotalLag() input.Offset {
	if l.Lag.Sum == 0 && l.Lag.Unknown > l.Uncommitted.Empty {
		return input.Offset{}
	}
	return l.Lag.Value()
}

// Listing is the group as a list would show it.
func (d *Description) Listing() ListingDetail {
	return ListingDetail{Listing{
		Name: d.Group, State: d.State, Protocol: d.Protocol, ProtocolType: d.ProtocolType, Type: d.Type(),
		Assignor: d.Assignor, Members: len(d.Members), MembersKnown: true, Lag: d.Lag,
	}, d.Uncommitted}
}

// DescribedPartition is one partition of a Description.
type DescribedPartition struct {
	input.PartitionOffsets
	// LeaderEpoch is the one that was committed with the offset.
	LeaderEpoch input.Offset
	// Owner and Target are nil when there is none, or it is not known. Of several
	// holders Owner is the last, and Description.Holders has them all.
	Owner  *input.PolledMember
	Target *input.PolledMember
	// Unsubscribed marks a topic that no member reads.
	Unsubscribed bool
	HolderCount  int
	// Misassigned means that a holder did not subscribe to the topic.
	Misassigned bool

	inShareGroup bool
}

// Lag is worked out as in Partition.Lag.
func (p *DescribedPartition) Lag() input.Offset { return p.offsets().Lag() }

// records is how many offsets the log spans.
func (p *DescribedPartition) records() input.Offset {
	return input.Offset{N: max(0, p.End.N-p.Start.N), Known: p.End.Known && (p.Start.Known || p.End.N == 0)}
}

// Note says what is unusual about the partition's offsets and holders, or is empty.
func (p *DescribedPartition) Note() string {
	var notes []string
	if note := p.offsets().Note(); note != "" {
		notes = append(notes, note)
	}
	if p.inShareGroup {
		return strings.Join(notes, "; ") // it has no commits, and several holders are usual
	}
	if records := p.records(); !p.Committed.Known && records.Known && records.N > 0 {
		notes = append(notes, text.Count(records.N, "record")+", none committed")
	}
	if p.HolderCount > 1 {
		notes = append(notes, "held by "+text.Count(p.HolderCount, "member"))
	}
	if p.Misassigned {
		notes = append(notes, "held by a member that did not subscribe to it")
	}
	return strings.Join(notes, "; ")
}

func (p *DescribedPartition) offsets() *partitionOffsets {
	return &partitionOffsets{Committed: p.Committed, Start: p.Start, End: p.End, Problem: p.Problem, Share: p.Share, Unsubscribed: p.Unsubscribed}
}

// Holders are the members that hold the partition. A share group's partitions have
// several by design, and nothing stops a classic group's assignor from doing the same.
func (d *Description) Holders(p *DescribedPartition) []*input.PolledMember {
	if p.HolderCount > 1 || p.Owner == nil {
		return d.shared[p.TopicPartition]
	}
	return []*input.PolledMember{p.Owner}
}

// SharedCount is how many partitions have several holders. It needs no offsets.
func (d *Description) SharedCount() int {
	if d.Partitions == nil {
		bare := Description{Poll: d.Poll}
		bare.SetOffsets(nil)
		return len(bare.shared)
	}
	return len(d.shared)
}

// Misassigned returns the partitions that a classic member holds of topics that it did not
// subscribe to. Under KIP-848 such a partition is only waiting to be revoked, so it does not
// count.
func (d *Description) Misassigned(m *input.PolledMember) (held input.Partitions) {
	if d.Protocol != input.Classic || !d.OwnersKnown() || len(m.Topics) == 0 || m.Pattern != "" {
		return nil
	}
	for topic, numbers := range m.Assigned {
		if _, subscribed := slices.BinarySearch(m.Topics, topic); !subscribed {
			if held == nil {
				held = input.Partitions{}
			}
			held[topic] = numbers
		}
	}
	return held
}

// Lacks reports whether the offsets were read and show no partition of the topic.
func (d *Description) Lacks(topic string) bool {
	_, found := slices.BinarySearchFunc(d.Partitions, topic, func(p DescribedPartition, topic string) int {
		return strings.Compare(p.Topic, topic)
	})
	return d.Partitions != nil && !found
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
func (d *Description) Consumers() bool {
	return d.Speaks().HasEpochs() || input.Consumes(d.ProtocolType)
}

// OwnersKnown reports whether the members' assignments are current ownership.
func (d *Description) OwnersKnown() bool {
	return d.Consumers() && (d.Speaks().HasEpochs() || d.Quiet())
}

// Idle reports whether the member is known to own nothing, with nothing on its
// way to it.
func (d *Description) Idle(m *input.PolledMember) bool {
	return d.OwnersKnown() && m.Assigned.Len()+m.Target.Len()+m.Thread.Assigned().Len()+m.Thread.Wanted().Len() == 0
}

// SetOffsets makes the partitions and the total from rows, which are in order.
func (d *Description) SetOffsets(rows []input.PartitionOffsets) {
	d.Partitions, d.shared = make([]DescribedPartition, len(rows)), map[input.TopicPartition][]*input.PolledMember{}
	for i, row := range rows {
		d.Partitions[i].PartitionOffsets = row
	}
	if d.OwnersKnown() {
		d.setOwners()
	}
	d.Lag, d.Uncommitted = Total{}, Uncommitted{}
	for i := range d.Partitions {
		p := &d.Partitions[i]
		d.Lag.add(p.Lag())
		if p.inShareGroup = d.Type() == input.TypeShare; !p.Committed.Known && !p.inShareGroup {
			d.Uncommitted.add(p.records())
		}
	}
}

func (d *Description) setOwners() {
	// A topic's partitions are usually numbered from 0 with no gaps, so most are found by adding
	// their number to the index of partition 0. The others map has the rest.
	listed, first, others := len(d.Partitions), map[string]int{}, map[input.TopicPartition]int{}
	for i := range d.Partitions {
		if tp := d.Partitions[i].TopicPartition; tp.Partition == 0 {
			first[tp.Topic] = i
		} else if i-first[tp.Topic] != int(tp.Partition) {
			others[tp] = i
		}
	}
	find := func(tp input.TopicPartition) *DescribedPartition {
		i := first[tp.Topic] + int(tp.Partition)
		if i >= 0 && i < listed && d.Partitions[i].TopicPartition == tp {
			return &d.Partitions[i]
		}
		i, found := others[tp]
		if !found { // its topic is deleted, or forbidden to us
			i, others[tp] = len(d.Partitions), len(d.Partitions)
			d.Partitions = append(d.Partitions, DescribedPartition{PartitionOffsets: input.PartitionOffsets{TopicPartition: tp, Problem: "not found, or not allowed"}})
		}
		return &d.Partitions[i]
	}
	read := map[string]bool{}
	// A subscription by pattern names no topics, so what is assigned counts too.
	each := func(partitions input.Partitions, set func(*DescribedPartition)) {
		for topic, numbers := range partitions {
			read[topic] = true
			for _, number := range numbers {
				set(find(input.TopicPartition{Topic: topic, Partition: number}))
			}
		}
	}
	for i := range d.Members {
		m := &d.Members[i]
		for _, topic := range m.Topics {
			read[topic] = true
		}
		each(m.Assigned, func(p *DescribedPartition) {
			if p.Owner != nil {
				d.shared[p.TopicPartition] = append(d.Holders(p), m)
			}
			p.Owner = m
			p.HolderCount++
		})
		each(d.Misassigned(m), func(p *DescribedPartition) { p.Misassigned = true })
		each(m.Target, func(p *DescribedPartition) { p.Target = m })
	}
	if len(d.Partitions) > listed {
		slices.SortFunc(d.Partitions, func(a, b DescribedPartition) int { return a.Compare(b.TopicPartition) })
	}
	for i := range d.Partitions {
		d.Partitions[i].Unsubscribed = len(read) > 0 && !read[d.Partitions[i].Topic]
	}
}

// Value is the sum, which is unknown if every partition's lag is.
func (t Total) Value() input.Offset { return input.Offset{N: t.Sum, Known: t.Counted > 0} }

// Partial reports whether the sum leaves out some partitions.
func (t Total) Partial() bool { return t.Unknown > 0 }

// WholeNamesOnly explains how the coordinator matches a pattern.
const WholeNamesOnly = verdict.WholeNamesOnly

// PatternGetsNothing reports whether the group has settled with no topic that the pattern matches.
func (d *Description) PatternGetsNothing(pattern string) bool {
	matches := verdict.TopicMatcher(pattern)
	return d.State == input.StateStable && !slices.ContainsFunc(d.Members, func(m input.PolledMember) bool {
		return slices.ContainsFunc(m.Assigned.Topics(), matches)
	})
}
