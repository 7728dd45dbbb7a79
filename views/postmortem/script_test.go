package postmortem_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/views/postmortem"
)

var began = time.Date(2026, 3, 3, 23, 50, 0, 0, time.FixedZone("CET", 3600))

// script acts out a broker, on a clock that the test moves.
type script struct {
	now  time.Duration
	sink func(group.Input)
	*postmortem.Report

	name, topic, assignor string
	interval              time.Duration
	state                 string
	members               []group.PolledMember
	// offsets gain 10 messages a second, which are committed while the group is
	// stable, except on the partition that is stuck and those of the silent client.
	offsets []group.PartitionOffsets
	stuck   int
	silent  string
	// resumeAt is when members first commit after a rebalance.
	resumeAt time.Duration
}

func newScript() *script {
	report := postmortem.New(began)
	return &script{Report: report, sink: report.Add, topic: "orders", assignor: "range", interval: 500 * time.Millisecond, stuck: -1}
}

func (s *script) feed(in group.Input) {
	in.At = s.now
	s.sink(in)
}

// watch starts following a stable group of those clients.
func (s *script) watch(name string, partitions int, clients ...string) *script {
	s.feed(group.Input{Setup: &group.Setup{Broker: "kafka:9092", Group: name, Began: began, Interval: s.interval, OffsetsInterval: max(s.interval, time.Second)}})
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
		s.offsets = append(s.offsets, group.PartitionOffsets{
			TP: group.TP{Topic: s.topic, Partition: int32(i)}, Committed: group.Known(0), End: group.Known(0),
		})
	}
}

func (s *script) admit(client string) {
	s.members = append(s.members, group.PolledMember{ID: client + "-id", ClientID: client, Host: "/10.0.0.7", Topics: []string{s.topic}})
}

// assign shares the partitions out in ranges.
func (s *script) assign() {
	s.state, s.members = group.StateStable, append([]group.PolledMember(nil), s.members...)
	if len(s.members) == 0 {
		s.state = group.StateEmpty
		return
	}
	for i := range s.members {
		s.members[i].Assigned = group.Partitions{}
	}
	for i, p := range s.offsets {
		s.members[i*len(s.members)/len(s.offsets)].Assigned.Add(p.TP)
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
	poll := &group.Poll{Group: s.name, Asked: s.now, State: s.state, Protocol: group.Classic, ProtocolType: "consumer", Members: s.members}
	if s.state == group.StateStable {
		poll.Assignor = s.assignor
	}
	s.feed(group.Input{Poll: poll})
}

func (s *script) readOffsets() {
	s.offsets = append([]group.PartitionOffsets(nil), s.offsets...)
	for i := range s.offsets {
		p := &s.offsets[i]
		if p.End.N = int64(10 * s.now / time.Second); s.state == group.StateStable && s.now >= s.resumeAt && i != s.stuck && s.owner(i) != s.silent {
			p.Committed.N = min(p.End.N-2, p.Committed.N+100*int64(max(1, s.interval/time.Second)))
		}
	}
	s.feed(group.Input{Offsets: &group.Offsets{Group: s.name, Partitions: s.offsets}})
}

// owner is the client that assign gave a partition to.
func (s *script) owner(partition int) string {
	return s.members[partition*len(s.members)/len(s.offsets)].ClientID
}

// join and drop each take a rebalance that lasts d. A member is dropped as it ends.
func (s *script) join(client string, d time.Duration) *script {
	s.admit(client)
	s.state = group.StatePreparing
	s.run(d).assign()
	s.resumeAt = s.now + 3*time.Second
	return s
}

func (s *script) drop(client string, d time.Duration) *script {
	s.state = group.StatePreparing
	s.run(d)
	var staying []group.PolledMember
	for _, m := range s.members {
		if m.ClientID != client {
			staying = append(staying, m)
		}
	}
	s.members, s.resumeAt = staying, s.now+3*time.Second
	s.assign()
	return s
}

func (s *script) fail(text string, d time.Duration) *script {
	s.feed(group.Input{Trouble: &group.Trouble{Group: s.name, Text: text}})
	s.now += d
	s.feed(group.Input{Trouble: &group.Trouble{Group: s.name, Text: text}})
	return s
}

func (s *script) report(member string, kind group.ReportKind, partitions ...int32) {
	s.feed(group.Input{Report: &group.Report{
		Group: s.name, Member: member, Kind: kind, Partitions: group.Partitions{s.topic: partitions}, MemberID: member + "-id",
	}})
}

// play starts a playground group, in which A takes all four partitions.
func (s *script) play(setup group.Setup) *script {
	setup.Embedded, setup.Topics, setup.RevokeTime, s.assignor = true, []string{s.topic}, 500*time.Millisecond, setup.Assignor
	s.feed(group.Input{Setup: &setup})
	s.create(setup.Group, 4)
	s.admit("A")
	s.assign()
	s.report("A", group.ReportStarted)
	s.report("A", group.ReportAssigned, 0, 1, 2, 3)
	return s.run(time.Second)
}

// addB has B join, and A take d to give up the last n partitions.
func (s *script) addB(n int, d time.Duration) *script {
	given := []int32{0, 1, 2, 3}[4-n:]
	s.report("B", group.ReportStarted)
	s.report("A", group.ReportRevoking, given...)
	s.admit("B")
	s.state = group.StatePreparing
	s.run(d).assign()
	s.report("A", group.ReportRevoked, given...)
	s.report("B", group.ReportAssigned, 2, 3)
	s.report("A", group.ReportAssigned, given[:n-2]...)
	return s.run(time.Second)
}

func (s *script) markdown(t testing.TB) string {
	t.Helper()
	var out strings.Builder
	if err := s.Markdown(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (s *script) html(t testing.TB) string {
	t.Helper()
	var out strings.Builder
	if err := s.HTML(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func says(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.6000s", want, text)
		}
	}
}

// incident is a member that keeps dropping out, a stuck partition and an outage.
func incident() *script {
	s := newScript().watch("billing", 6, "billing-0", "billing-1", "billing-2").run(40 * time.Second)
	for i := range 3 {
		s.drop("billing-2", time.Duration(4+4*i)*time.Second).run(15*time.Second).join("billing-2", 2*time.Second).run(25 * time.Second)
	}
	s.stuck = 1
	return s.run(40*time.Second).fail("kafka:9092 refused the connection", 12*time.Second).run(20 * time.Second)
}

// comparison is two groups that are given the same newcomer during a lesson.
func comparison() *script {
	var inputs []group.Input
	play := func(mode group.Mode, assignor string, revoked int) {
		s := newScript()
		s.sink = func(in group.Input) { inputs = append(inputs, in) }
		s.play(group.Setup{Group: "nums-" + string(mode), Mode: mode, Assignor: assignor, Compare: true}).addB(revoked, time.Second)
	}
	play(group.ModeEager, "range", 4)
	play(group.ModeCooperative, "cooperative-sticky", 2)
	slices.SortStableFunc(inputs, func(a, b group.Input) int { return cmp.Compare(a.At, b.At) })

	s := newScript()
	s.feed(group.Input{Cue: &group.Cue{Kind: group.CueSay, Title: "Eager or not", Caption: "B joins both groups."}})
	for _, in := range inputs {
		s.now = in.At
		s.feed(in)
	}
	s.feed(group.Input{Cue: &group.Cue{Kind: group.CueMet, Title: "Eager or not", Wanted: "2 members"}})
	return s
}

// churn is a group in which a member comes or goes after each calm.
func churn(s *script, partitions, members, rebalances int, calm time.Duration) *script {
	clients := make([]string, members)
	for i := range clients {
		clients[i] = fmt.Sprint("worker-", i)
	}
	s.watch("fleet", partitions, clients...).run(calm)
	for i := range rebalances / 2 {
		client := clients[i*7%members]
		s.drop(client, time.Duration(1+i%8)*time.Second).run(calm).join(client, time.Second).run(calm)
	}
	return s
}
