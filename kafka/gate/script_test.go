package gate_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/gate"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const step = 500 * time.Millisecond

// script polls a made-up broker twice a second, and checks the gate after each round.
type script struct {
	t     *testing.T
	state group.State
	gate  gate.Gate
	now   time.Duration

	// poll and logs are what the broker answers. It starts with a holding t-0 and t-1, and b t-2.
	poll input.Poll
	logs []input.PartitionOffsets
	// rate is how many messages each partition gets in a step. Members that are not
	// dead commit them every commitEvery.
	rate        int64
	commitEvery time.Duration
	dead        map[string]bool
	// stable are the last stable offsets of open transactions.
	stable []input.Position
	// noOffsets leaves the offsets unread.
	noOffsets bool

	status gate.Status
}

// newScript is for the conditions other than signs of life.
func newScript(t *testing.T, conditions gate.Conditions) *script {
	conditions.AssumeAlive = true
	return newStrictScript(t, conditions)
}

func newStrictScript(t *testing.T, conditions gate.Conditions) *script {
	s := &script{t: t, gate: gate.Gate{Conditions: conditions}, commitEvery: 5 * time.Second, dead: map[string]bool{}}
	s.feed(input.Timed{Input: &input.Setup{Group: "g", Interval: step, OffsetsInterval: step}})
	s.poll = input.Poll{Group: "g", Protocol: input.Classic, ProtocolType: "consumer", Assignor: "cooperative-sticky"}
	s.says(input.StateStable, member("a", 0, 1), member("b", 2))
	for p := range int32(3) {
		s.logs = append(s.logs, log("t", p, 100, 100))
	}
	return s
}

func member(name string, partitions ...int32) input.PolledMember {
	return input.PolledMember{ID: name + "-1", ClientID: name, Topics: []string{"t"}, Assigned: input.Partitions{"t": partitions}}
}

// log is a partition that starts at 0. A negative offset is unknown.
func log(topic string, partition int32, committed, end int64) input.PartitionOffsets {
	offset := func(n int64) input.Offset { return input.Offset{N: max(n, 0), Known: n >= 0} }
	return input.PartitionOffsets{TopicPartition: input.TopicPartition{Topic: topic, Partition: partition}, Committed: offset(committed), Start: offset(0), End: offset(end)}
}

func (s *script) says(state string, members ...input.PolledMember) {
	s.poll.State, s.poll.Members = state, members
}

// kip848 makes the group one of KIP-848 in which every member has reached its target.
func (s *script) kip848(epoch int32) {
	s.poll.Protocol, s.poll.Assignor, s.poll.Epoch, s.poll.AssignmentEpoch = input.Consumer, "uniform", epoch, epoch
	for i := range s.poll.Members {
		m := &s.poll.Members[i]
		m.Epoch, m.Target = epoch, maps.Clone(m.Assigned)
	}
}

func (s *script) feed(in input.Timed) {
	in.At = s.now
	s.state.Apply(in)
}

// round is one step that the gate does not get to check.
func (s *script) round() {
	s.now += step
	for i := range s.logs {
		s.logs[i].End.N += s.rate
	}
	for _, m := range s.poll.Members {
		for _, p := range m.Assigned["t"] {
			if s.rate > 0 && s.now%s.commitEvery == 0 && !s.dead[m.ClientID] {
				s.logs[p].Committed = s.logs[p].End
			}
		}
	}
	poll := s.poll
	poll.Asked, poll.Members = s.now, slices.Clone(poll.Members)
	s.feed(input.Timed{Input: &poll})
	if !s.noOffsets {
		s.feed(input.Timed{Input: &input.Offsets{Group: "g", Asked: s.now, Partitions: slices.Clone(s.logs), Stable: s.stable}})
	}
}

func (s *script) check() bool {
	s.status = s.gate.Check(&s.state, s.now)
	return s.status.Ready()
}

// shut runs for a while, in which the gate must not open, and checks why it does not.
func (s *script) shut(length time.Duration, why string) {
	s.t.Helper()
	for end := s.now + length; s.now < end; {
		if s.round(); s.check() {
			s.t.Fatalf("it opened at %s with %q, but should say %q", s.now, s.status, why)
		}
	}
	s.want(why)
}

// opens checks that the gate opens just that long after the next poll.
func (s *script) opens(after time.Duration, text string) {
	s.t.Helper()
	for end := s.now + step + after; s.now < end; {
		s.round()
		if ready := s.check(); ready != (s.now == end) {
			s.t.Fatalf("it should open at %s, but at %s says %q", end, s.now, s.status)
		}
	}
	s.want(text)
}

func (s *script) want(text string) {
	s.t.Helper()
	if got := s.status.String(); got != text {
		s.t.Fatalf("at %s:\n got %q\nwant %q", s.now, got, text)
	}
}
