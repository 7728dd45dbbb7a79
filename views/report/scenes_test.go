package report_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/input"
)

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

func omits(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, not := range unwanted {
		if strings.Contains(text, not) {
			t.Errorf("%q in:\n%.6000s", not, text)
		}
	}
}

// section is the Markdown under a second-level heading.
func (s *script) section(t *testing.T, heading string) string {
	t.Helper()
	_, rest, _ := strings.Cut(s.markdown(t), "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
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
	var inputs []input.Timed
	play := func(mode input.Mode, assignor string, revoked int) {
		s := newScript()
		s.sink = func(in input.Timed) { inputs = append(inputs, in) }
		s.play(input.Setup{Group: "nums-" + string(mode), Mode: mode, Assignor: assignor, Compare: true}).addB(revoked, time.Second)
	}
	play(input.ModeEager, "range", 4)
	play(input.ModeCooperative, "cooperative-sticky", 2)
	slices.SortStableFunc(inputs, func(a, b input.Timed) int { return cmp.Compare(a.At, b.At) })

	s := newScript()
	s.feed(input.Timed{Input: &input.Cue{Kind: input.CueSay, Title: "Eager or not", Caption: "B joins both groups."}})
	for _, in := range inputs {
		s.now = in.At
		s.feed(in)
	}
	s.feed(input.Timed{Input: &input.Cue{Kind: input.CueMet, Title: "Eager or not", Wanted: "2 members"}})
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

// trio is a healthy group of a, b and c on six partitions, 40 s into a watch.
func trio(s *script) *script { return s.watch("g", 6, "a", "b", "c").run(40 * time.Second) }

// staticTrio is the same with instance ids.
func staticTrio(s *script) *script {
	s.watch("g", 6, "a", "b", "c")
	for i := range s.members {
		s.members[i].InstanceID = s.members[i].ClientID
	}
	return s.run(40 * time.Second)
}

// poison has a message in the first partition hang its owner, and then the next one.
func poison(s *script) *script {
	s.stuck = 0
	for range 2 {
		s.silent = s.owner(0)
		s.run(30*time.Second).drop(s.silent, 0)
	}
	return s.run(30 * time.Second)
}

// leap has the first partition's owner fall far behind, and skip to the end.
func leap(s *script) *script {
	s.backlog += 1_000_000
	return s.run(time.Minute).reset(0, s.backlog)
}

// share gives the first partition to the second member as well.
func share(s *script) *script {
	m := s.member(s.members[1].ClientID)
	m.Assigned = input.Partitions{s.topic: append([]int32{0}, m.Assigned[s.topic]...)}
	return s.run(10 * time.Second)
}
