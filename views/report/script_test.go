package report_test

import (
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/views/report"
)

var began = time.Date(2026, 3, 3, 23, 50, 0, 0, time.FixedZone("CET", 3600))

// script acts out a broker, on a clock that the test moves.
type script struct {
	now  time.Duration
	sink func(input.Timed)
	*report.Report

	name, topic, assignor string
	interval              time.Duration
	protocol              input.Protocol
	state                 string
	epoch                 int32
	members               []input.PolledMember
	// offsets gain 10 messages a second, which are committed while the group is
	// stable, except on the partition that is stuck and those of the silent client.
	offsets []input.PartitionOffsets
	stuck   int
	silent  string
	// backlog is what each log held at the start.
	backlog int64
	// resumeAt is when members first commit after a rebalance.
	resumeAt time.Duration
}

func newScript() *script {
	writeUp := report.New(began)
	return &script{
		Report: writeUp, sink: writeUp.Add, topic: "orders", assignor: "range", protocol: input.Classic,
		interval: 500 * time.Millisecond, stuck: -1,
	}
}

func (s *script) feed(in input.Timed) {
	in.At = s.now
	s.sink(in)
}

// watch starts following a stable group of those clients.
func (s *script) watch(name string, partitions int, clients ...string) *script {
	s.feed(input.Timed{Input: &input.Setup{Broker: "kafka:9092", Group: name, Began: began, Interval: s.interval, OffsetsInterval: max(s.interval, time.Second)}})
	s.create(name, partitions)
	for _, client := range clients {
		s.admit(client)
	}
	s.assign()
	return s
}

func (s *script) create(name string, partitions int) {
	s.name, s.members, s.offsets = name, nil, nil
	for i := range partitions {
		s.offsets = append(s.offsets, input.PartitionOffsets{
			TopicPartition: input.TopicPartition{Topic: s.topic, Partition: int32(i)}, Committed: input.Known(0), End: input.Known(0),
		})
	}
}

func (s *script) admit(client string) {
	s.members = append(s.members, input.PolledMember{ID: client + "-id", ClientID: client, Host: "/10.0.0.7", Topics: []string{s.topic}})
	if s.protocol == input.Consumer {
		s.member(client).Protocol = input.Consumer
	}
}

// member is a client's entry in the polls to come. Earlier polls keep theirs.
func (s *script) member(client string) *input.PolledMember {
	s.members = slices.Clone(s.members)
	return &s.members[slices.IndexFunc(s.members, func(m input.PolledMember) bool { return m.ClientID == client })]
}

// assign shares the partitions out in ranges.
func (s *script) assign() {
	s.state, s.members = input.StateStable, append([]input.PolledMember(nil), s.members...)
	if len(s.members) == 0 {
		s.state = input.StateEmpty
		return
	}
	for i := range s.members {
		s.members[i].Assigned = input.Partitions{}
	}
	for i, p := range s.offsets {
		s.members[i*len(s.members)/len(s.offsets)].Assigned.Add(p.TopicPartition)
	}
	s.epoch++
	for i := range s.members {
		if m := &s.members[i]; s.protocol == input.Consumer {
			m.Epoch, m.Target = s.epoch, m.Assigned
		}
	}
}

// run answers polls for a while.
func (s *script) run(d time.Duration) *script {
	for end := s.now + d; s.now < end; {
		s.now += s.interval
		s.poll()
		if s.now%time.Second == 0 {
			s.readOffsets()
		}
	}
	return s
}

func (s *script) poll() {
	poll := &input.Poll{Group: s.name, Asked: s.now, State: s.state, Protocol: s.protocol, ProtocolType: "consumer", Members: s.members}
	if s.protocol == input.Consumer {
		poll.Epoch, poll.AssignmentEpoch = s.epoch, s.epoch
	}
	if s.state == input.StateStable {
		poll.Assignor = s.assignor
	}
	s.feed(input.Timed{Input: poll})
}

func (s *script) readOffsets() {
	s.offsets = append([]input.PartitionOffsets(nil), s.offsets...)
	for i := range s.offsets {
		p := &s.offsets[i]
		if p.End.N = s.backlog + int64(10*s.now/time.Second); s.state == input.StateStable && s.now >= s.resumeAt && i != s.stuck && s.owner(i) != s.silent {
			p.Committed.N = min(p.End.N-2, p.Committed.N+100*int64(max(1, s.interval/time.Second)))
		}
	}
	s.feed(input.Timed{Input: &input.Offsets{Group: s.name, Partitions: s.offsets}})
}

// owner is the client that assign gave a partition to.
func (s *script) owner(partition int) string {
	return s.members[partition*len(s.members)/len(s.offsets)].ClientID
}

// join and drop each take a rebalance that lasts d. A member is dropped as it ends.
func (s *script) join(client string, d time.Duration) *script {
	s.admit(client)
	s.state = input.StatePreparing
	s.run(d).assign()
	s.resumeAt = s.now + 3*time.Second
	return s
}

func (s *script) drop(client string, d time.Duration) *script {
	s.state = input.StatePreparing
	s.run(d)
	var staying []input.PolledMember
	for _, m := range s.members {
		if m.ClientID != client {
			staying = append(staying, m)
		}
	}
	s.members, s.resumeAt = staying, s.now+3*time.Second
	s.assign()
	return s
}

// crash kills a client, which the broker drops when its session ends.
func (s *script) crash(client string) *script {
	s.silent = client
	s.run(43*time.Second).drop(client, 0)
	s.silent = ""
	return s
}

// replace starts a new client, and then stops an old one.
func (s *script) replace(old, fresh string) *script {
	return s.join(fresh, time.Second).run(8*time.Second).drop(old, time.Second).run(8 * time.Second)
}

// restart has a static member be down for 25 s, and return under a new member id.
func (s *script) restart(client string) *script {
	s.silent = client
	s.run(25 * time.Second)
	s.member(client).ID += "+"
	s.silent = ""
	return s.run(10 * time.Second)
}

// migrate restarts a client into KIP-848, which takes the group there too.
func (s *script) migrate(client string) *script {
	s.drop(client, 0).run(5 * time.Second)
	if s.protocol == input.Classic {
		s.protocol, s.assignor = input.Consumer, "uniform"
		for _, m := range s.members {
			s.member(m.ClientID).Protocol = input.Classic
		}
	}
	s.join(client, 0).member(client).ID += "+" // a new process never has its predecessor's member id
	return s.run(30 * time.Second)
}

// reset moves a partition's commit, as kafka-consumer-groups would.
func (s *script) reset(partition int, offset int64) *script {
	s.offsets = slices.Clone(s.offsets)
	s.offsets[partition].Committed.N, s.resumeAt = offset, s.now+2*time.Second
	return s.run(3 * time.Second)
}

// suspend lets time pass with no input, as when a laptop sleeps.
func (s *script) suspend(d time.Duration) *script {
	s.now += d
	return s
}

// findings lists each telling of a finding from now on, so that a test need not
// spell out the words of a verdict.
func (s *script) findings() *[]group.Finding {
	var state group.State
	var told []group.Finding
	s.sink = func(in input.Timed) {
		s.Add(in)
		for _, e := range state.Apply(in) {
			if e.Type == group.EventFinding {
				told = append(told, *e.Finding)
			}
		}
	}
	return &told
}

func (s *script) fail(text string, d time.Duration) *script {
	s.feed(input.Timed{Input: &input.Trouble{Group: s.name, Text: text}})
	s.now += d
	s.feed(input.Timed{Input: &input.Trouble{Group: s.name, Text: text}})
	return s
}

func (s *script) report(member string, kind input.ReportKind, partitions ...int32) {
	s.feed(input.Timed{Input: &input.Report{
		Group: s.name, Member: member, Kind: kind, Partitions: input.Partitions{s.topic: partitions}, MemberID: member + "-id",
	}})
}

// play starts a playground group, in which A takes all four partitions.
func (s *script) play(setup input.Setup) *script {
	setup.Embedded, setup.Topics, setup.RevokeTime, s.assignor = true, []string{s.topic}, 500*time.Millisecond, setup.Assignor
	s.feed(input.Timed{Input: &setup})
	s.create(setup.Group, 4)
	s.admit("A")
	s.assign()
	s.report("A", input.ReportStarted)
	s.report("A", input.ReportAssigned, 0, 1, 2, 3)
	return s.run(time.Second)
}

// addB has B join, and A take d to give up the last n partitions.
func (s *script) addB(n int, d time.Duration) *script {
	given := []int32{0, 1, 2, 3}[4-n:]
	s.report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, given...)
	s.admit("B")
	s.state = input.StatePreparing
	s.run(d).assign()
	s.report("A", input.ReportRevoked, given...)
	s.report("B", input.ReportAssigned, 2, 3)
	s.report("A", input.ReportAssigned, given[:n-2]...)
	return s.run(time.Second)
}
