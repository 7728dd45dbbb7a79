package group_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// script feeds inputs to a State on a clock that the test moves.
type script struct {
	group.State
	t      *testing.T
	now    time.Duration
	events []group.Event
}

func newScript(t *testing.T, setup input.Setup) *script {
	s := &script{t: t, now: time.Millisecond}
	setup.Group = "g"
	s.feed(input.Timed{Input: &setup})
	return s
}

func playing(t *testing.T, mode input.Mode, assignor string) *script {
	s := newScript(t, input.Setup{Topics: []string{"t"}, Mode: mode, Assignor: assignor})
	s.offsets(at{0, 0}, at{0, 0}, at{0, 0})
	return s
}

func (s *script) feed(in input.Timed) {
	in.At = s.now
	s.events = append(s.events, s.Apply(in)...)
}

func (s *script) after(d time.Duration) *script {
	s.now += d
	return s
}

func of(partitions ...int32) input.Partitions { return input.Partitions{"t": partitions} }

func (s *script) report(member string, kind input.ReportKind, partitions ...int32) {
	s.feed(input.Timed{Input: &input.Report{
		Group: "g", Member: member, Kind: kind, Partitions: of(partitions...), MemberID: member + "-id", Session: 6 * time.Second,
	}})
}

func listed(name string, partitions ...int32) input.PolledMember {
	return input.PolledMember{ID: name + "-id", ClientID: name, Host: "/10.0.0.1", Topics: []string{"t"}, Assigned: of(partitions...)}
}

func (s *script) describe(state string, members ...input.PolledMember) {
	s.describeAsked(s.now, state, members...)
}

func (s *script) describeAsked(asked time.Duration, state string, members ...input.PolledMember) {
	poll := &input.Poll{Group: "g", Asked: asked, State: state, Protocol: input.Classic, ProtocolType: "consumer", Members: members}
	if state == input.StateStable {
		poll.Assignor = "range"
		if s.Setup.Assignor != "" {
			poll.Assignor = s.Setup.Assignor
		}
	}
	s.feed(input.Timed{Input: poll})
}

// at is one partition's commit and end; a negative number is unknown.
type at struct{ committed, end int64 }

func (s *script) offsets(partitions ...at) {
	offsets := &input.Offsets{Group: "g"}
	for i, p := range partitions {
		offsets.Partitions = append(offsets.Partitions, input.PartitionOffsets{
			TopicPartition: input.TopicPartition{Topic: "t", Partition: int32(i)},
			Committed:      input.Offset{N: max(p.committed, 0), Known: p.committed >= 0}, End: input.Offset{N: max(p.end, 0), Known: p.end >= 0},
		})
	}
	s.feed(input.Timed{Input: offsets})
}

// processed has a member process offsets of partition 0.
func (s *script) processed(member string, offsets ...int64) {
	traffic := &input.Traffic{}
	for _, offset := range offsets {
		traffic.Processed = append(traffic.Processed, input.Message{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: offset, Group: "g", Member: member})
	}
	s.feed(input.Timed{Input: traffic})
}

// told returns the events of these types since the last call, in words.
func (s *script) told(types ...group.EventType) []string {
	var words []string
	for _, e := range s.events {
		if slices.Contains(types, e.Type) {
			words = append(words, e.String())
		}
	}
	s.events = nil
	return words
}

func (s *script) want(what string, got, want any) {
	s.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// alone is a playground in which A has settled with all three partitions.
func alone(t *testing.T, mode input.Mode, assignor string) *script {
	s := playing(t, mode, assignor)
	s.report("A", input.ReportStarted)
	s.report("A", input.ReportAssigned, 0, 1, 2)
	s.after(time.Second).describe(input.StateStable, listed("A", 0, 1, 2))
	s.events = nil
	return s
}

var ownership = []group.EventType{group.EventAssigned, group.EventRevoked, group.EventLost, group.EventRebalance, group.EventDuplicated}
