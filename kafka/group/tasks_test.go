package group_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// tasks spells one task a letter: a for active, s for standby, w for warm-up, - for none.
func tasks(roles string) (t input.Tasks) {
	t = input.Tasks{Active: input.Partitions{}, Standby: input.Partitions{}, Warmup: input.Partitions{}}
	for i, role := range roles {
		if in := map[rune]input.Partitions{'a': t.Active, 's': t.Standby, 'w': t.Warmup}[role]; in != nil {
			in.Add(input.TopicPartition{Topic: "0", Partition: int32(i)})
		}
	}
	return t
}

func thread(name string, epoch int32, now, target string) input.PolledMember {
	m := holder(name, epoch, tasks(now).Active["0"]...)
	m.Target, m.Thread = of(tasks(target).Active["0"]...), &input.Thread{Process: "process-" + name, Tasks: tasks(now), Target: tasks(target)}
	return m
}

func (s *script) describeStreams(state string, epoch int32, members ...input.PolledMember) {
	s.feed(input.Timed{Input: &input.Poll{
		Group: "g", Asked: s.now, State: state, ProtocolType: input.TypeStreams, Assignor: "sticky", Epoch: epoch, AssignmentEpoch: epoch,
		Members: members, Topology: &input.Topology{Subtopologies: map[string]string{"t": "0"}},
	}})
}

// liveStreams lets time pass, with a commit every 30 s, as Streams makes them.
func (s *script) liveStreams(seconds int, state string, epoch int32, members ...input.PolledMember) {
	for range seconds {
		s.after(time.Second).describeStreams(state, epoch, members...)
		second := int64(s.now / time.Second)
		s.offsets(at{second / 30 * 300, second * 10}, at{second / 30 * 300, second * 10})
	}
}

func TestATaskWarmsUpAndThenMoves(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.liveStreams(100, input.StateStable, 1, thread("a", 1, "aa", "aa"), thread("spare", 1, "s-", "s-"))
	s.want("first look", s.told(group.EventTasks, group.EventFinding), []string{"a has active tasks 0_0, 0_1", "spare has standby task 0_0"})
	s.want("a member with only a standby", s.Main().Member("spare").Status(), "standby")

	// The broker may call the group Stable or Reconciling meanwhile.
	for _, state := range []string{"Reconciling", input.StateStable} {
		s.liveStreams(200, state, 2, thread("a", 2, "aa", "as"), thread("b", 2, "-w", "-a"), thread("spare", 2, "s-", "s-"))
		s.want("status", s.Main().Member("b").Status(), "warming up")
	}
	s.want("while it warms up", s.told(group.EventTasks, group.EventFinding, group.EventRevoked), []string{"b gets warm-up task 0_1"})
	s.want("owners", s.holders(), []string{"a", "a"})

	s.liveStreams(1, "Reconciling", 3, thread("a", 2, "a-", "as"), thread("b", 3, "-w", "-a"), thread("spare", 3, "s-", "s-"))
	s.liveStreams(5, input.StateStable, 3, thread("a", 3, "as", "as"), thread("b", 3, "-a", "-a"), thread("spare", 3, "s-", "s-"))
	promotion := s.events[slices.IndexFunc(s.events, func(e group.Event) bool { return e.TaskChange != nil && e.Role == input.RoleActive })]
	s.want("the move", s.told(group.EventTasks, group.EventFinding), []string{
		"a gives up active task 0_1", "a gets standby task 0_1", "b turns warm-up task 0_1 active, taking over from a",
	})
	s.want("owners", s.holders(), []string{"a", "b"})
	s.want("moves", s.Main().Last().Moves, []group.Move{{TopicPartition: input.TopicPartition{Topic: "t", Partition: 1}, From: "a", To: "b"}})
	line, _ := json.Marshal(promotion.TaskChange)
	s.want("JSON", string(line), `{"process":"process-b","tasks":["0_1"],"role":"active","was":"warmup","from":"a","from_process":"process-a"}`)
}

func TestANewStreamsApplicationStartsInOneRebalance(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.describe(input.StateDead)
	s.liveStreams(5, input.StateNotReady, 2, thread("a", 2, "", ""))
	s.liveStreams(100, input.StateStable, 3, thread("a", 3, "aa", "aa"))
	s.want("events", s.told(group.EventRebalance, group.EventFinding), []string{
		"rebalance #1 (a joined) took about 5.0 s: 0 revoked, 0 moved, about 0.0 partition-s paused",
	})
}

func TestAStreamsGroupThatStaysNotReadyIsToldOfOnce(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.liveStreams(100, input.StateNotReady, 2, thread("a", 2, "", ""))
	s.want("title", s.Main().Findings[0].Title, "The broker assigns no tasks")
	s.want("events", len(s.told(group.EventFinding, group.EventCleared)), 1)
}
