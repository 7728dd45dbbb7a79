package gate_test

import (
	"slices"
	"testing"
	"time"

	"partiscope/kafka/gate"
	"partiscope/kafka/input"
)

const second = time.Second

func TestSettledGroupPassesOnceItsOffsetsAreRead(t *testing.T) {
	s := newScript(t, gate.Conditions{})
	s.check()
	s.want("the broker has not answered yet")
	s.noOffsets = true
	s.shut(second, "its offsets have yet to be read")
	s.noOffsets = false
	s.opens(0, "2 members, stable for 1s, lag 0")
}

func TestGroupMustExistAndHaveMembers(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: second})
	s.says(input.StateDead)
	s.shut(2*second, "the group does not exist")
	s.says(input.StateEmpty)
	s.shut(2*second, "it has no members")
	s.says(input.StateStable, member("a", 0, 1, 2))
	s.opens(second, "1 member, stable for 1s, lag 0")
}

func TestMembersAreExact(t *testing.T) {
	s := newScript(t, gate.Conditions{Members: new(1)})
	s.shut(second, "2 members, want 1")
	s.says(input.StateStable, member("a", 0, 1, 2))
	s.opens(0, "1 member, lag 0")
}

func TestZeroMembers(t *testing.T) {
	for _, end := range []string{input.StateEmpty, input.StateDead} {
		s := newScript(t, gate.Conditions{Members: new(0), StableFor: 2 * second})
		s.shut(3*second, "2 members, want 0")
		s.says(end)
		s.opens(2*second, "0 members, stable for 2s, lag 0")
	}
	mistyped := newScript(t, gate.Conditions{Members: new(0)})
	mistyped.says(input.StateDead)
	mistyped.shut(second, "the group does not exist")
}

func TestStableBetweenCooperativeRoundsDoesNotPass(t *testing.T) {
	for _, seenFromTheStart := range []bool{true, false} {
		s := newScript(t, gate.Conditions{Members: new(3)})
		if seenFromTheStart {
			s.shut(second, "2 members, want 3")
			s.says(input.StatePreparing, member("a", 0, 1), member("b", 2), member("c"))
			s.shut(second, "a rebalance is under way")
		}
		s.says(input.StateStable, member("a", 0), member("b", 2), member("c"))
		s.shut(time.Minute, "t-1 has no owner") // longer than a rebalance is kept open for it
		s.says(input.StateStable, member("a", 0), member("b", 2), member("c", 1))
		s.opens(0, "3 members, lag 0")
	}
}

func TestNewTopicIsNotJudgedByOldOffsets(t *testing.T) {
	s := newScript(t, gate.Conditions{Members: new(3)})
	s.shut(second, "2 members, want 3")
	s.says(input.StatePreparing, member("a", 0, 1), member("b", 2), member("c"))
	s.shut(second, "a rebalance is under way")
	newcomer := member("c")
	newcomer.Topics, s.noOffsets = []string{"u"}, true
	s.says(input.StateStable, member("a", 0, 1), member("b", 2), newcomer)
	s.shut(second, "its offsets have yet to be read")
	s.logs, s.noOffsets = append(s.logs, log("u", 0, -1, 0)), false
	s.shut(second, "u-0 has no owner")
}

func TestMembersWithNoPartitionsAtAllDoNotPass(t *testing.T) {
	s := newScript(t, gate.Conditions{})
	s.logs = nil
	s.says(input.StateStable, member("a"))
	s.shut(time.Minute, "no member has a partition: the topics may not exist")
}

func TestRebalanceBetweenTwoChecksRestartsTheCount(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 5 * second})
	s.shut(4*second, "stable for 3s of 5s")
	members := s.poll.Members
	s.says(input.StatePreparing, members...)
	s.round()
	s.says(input.StateStable, members...)
	s.shut(step, "stable for 0s of 5s, since a rebalance")
	s.opens(5*second-step, "2 members, stable for 5s, lag 0")
}

func TestStaticMembersRestartRestartsTheCount(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 5 * second})
	s.poll.Members[0].InstanceID = "a"
	s.shut(4*second, "stable for 3s of 5s")
	s.poll.Members[0].ID = "a-2"
	s.shut(step, "stable for 0s of 5s, since a member's restart")
}

func TestKIP848(t *testing.T) {
	s := newScript(t, gate.Conditions{Members: new(3)})
	s.kip848(2)
	s.shut(second, "2 members, want 3")

	s.says("Reconciling", member("a", 0), member("b", 2), member("c", 1))
	s.poll.Members[2].InstanceID = "c"
	s.kip848(3)
	s.poll.Members[0].Epoch, s.poll.Members[2].Assigned = 2, nil
	s.shut(3*second, "a rebalance is waiting for a")

	s.poll.Members[2].Assigned = input.Partitions{"t": {1}}
	s.kip848(3)
	s.poll.Members[2].Epoch = input.EpochAway
	s.shut(3*second, "c is away")

	s.poll.State, s.poll.Members[2].Epoch, s.poll.Members[2].ID = input.StateStable, 3, "c-2"
	s.opens(0, "3 members, lag 0")
}

func TestBlindSpellRestartsTheCount(t *testing.T) {
	trouble := func(offsets bool) func(*script) {
		return func(s *script) {
			s.feed(input.Timed{Input: &input.Trouble{Group: "g", Text: "refused", Offsets: offsets}})
		}
	}
	for name, blind := range map[string]func(*script){
		"a suspension":    func(s *script) { s.now += time.Minute },
		"a failed poll":   trouble(false),
		"failed offsets":  trouble(true),
		"a checked pause": func(s *script) { s.now += time.Minute; s.check(); s.want("the broker has not answered for 1m0s") },
		"checked trouble": func(s *script) { trouble(false)(s); s.check(); s.want("the group cannot be seen: refused") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, gate.Conditions{StableFor: 5 * second})
			s.shut(5*second, "stable for 4s of 5s")
			blind(s)
			s.shut(step, "stable for 0s of 5s, since a gap in the broker's replies")
			s.opens(5*second-step, "2 members, stable for 5s, lag 0")
		})
	}
}

func TestTimeAloneDoesNotAdvanceTheCount(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 2 * second})
	s.shut(2*second, "stable for 1s of 2s")
	s.now += 2 * second
	s.check()
	s.want("stable for 1s of 2s")
}

func TestKilledMemberHoldsTheGateUntilItIsDropped(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 30 * second})
	s.rate = 5
	s.shut(20*second, "stable for 19s of 30s")
	s.dead["b"] = true
	s.shut(12*second, "no commit from b for 11s, while records wait")
	s.shut(33*second, "b is silent: dead, restarting or hung")
	s.says(input.StateStable, member("a", 0, 1, 2))
	s.opens(30*second, "1 member, stable for 30s, lag 15")
}

func TestMembersKilledBeforeTheFirstLook(t *testing.T) {
	for _, dead := range []map[string]bool{{"b": true}, {"a": true, "b": true}} {
		s := newScript(t, gate.Conditions{StableFor: 10 * second})
		s.rate, s.dead = 5, dead
		for s.now < 45*second {
			if s.round(); s.check() {
				t.Fatalf("with %v dead it opened at %s", dead, s.now)
			}
		}
	}
}

func TestSlowLeaderDoesNotExcuseADeadMember(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 15 * second})
	s.rate, s.dead["b"] = 5, true
	s.shut(12*second, "stable for 11s of 15s")
	s.logs[2].End.Known = false
	s.round()
	s.logs[2].End.Known = true
	s.shut(4*second, "no commit from b for 16s, while records wait")
}

func TestSlowCommitterDelaysTheGateByOneCommit(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 10 * second})
	s.rate, s.commitEvery = 5, 40*second
	s.opens(40*second-step, "2 members, stable for 39s, lag 0")
}

func TestGroupThatNeverCommitsPasses(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 3 * time.Minute})
	s.rate, s.dead = 5, map[string]bool{"a": true, "b": true}
	for i := range s.logs {
		s.logs[i].Committed = input.Offset{}
	}
	s.opens(3*time.Minute, "2 members, stable for 3m0s")
}

func TestLag(t *testing.T) {
	noLeader, deleted := log("t", 2, 5, -1), log("t", 3, 5, -1)
	noLeader.Problem, deleted.Problem = "no leader", input.ProblemNoPartition
	for want, last := range map[string][]input.PartitionOffsets{
		"2 members, lag 10":                     {log("t", 2, 0, 4)},
		"lag 11, want at most 10":               {log("t", 2, 0, 5)},
		"2 members, lag 6":                      {log("t", 2, 50, 4), deleted},
		"the lag of t-2 is unknown (no leader)": {noLeader},
		"2 members, lag at most 10":             {log("t", 2, -1, 4)},
		"lag at least 26, want at most 10":      {log("t", 2, 0, 20), log("u", 0, -1, 4)},
		"lag between 6 and 11 (some partitions have no commit), want at most 10": {log("t", 2, -1, 5)},
		"2 members, lag 6 (the lag leaves out v, which no member reads)":         {log("t", 2, -1, 0), log("v", 0, 1, 500)},
	} {
		t.Run(want, func(t *testing.T) {
			s := newScript(t, gate.Conditions{MaxLag: new(int64(10))})
			if s.logs = slices.Concat([]input.PartitionOffsets{log("t", 0, 4, 10), log("t", 1, 0, 0)}, last); s.logs[len(s.logs)-1].Topic == "u" {
				s.poll.Members[1].Assigned["u"] = []int32{0}
			}
			s.round()
			s.check()
			s.want(want)
		})
	}
}

func TestLagDoesNotRestartTheCount(t *testing.T) {
	s := newScript(t, gate.Conditions{StableFor: 2 * second, MaxLag: new(int64(0))})
	s.rate = 1
	s.shut(4*second, "lag 24, want at most 0")
	s.opens(step, "2 members, stable for 4s, lag 0")
}

func TestOldCommitsOfAGroupWithAPattern(t *testing.T) {
	s := newScript(t, gate.Conditions{})
	for i := range s.poll.Members {
		s.poll.Members[i].Topics, s.poll.Members[i].Pattern = nil, "t.*"
	}
	s.kip848(2)
	s.logs = append(s.logs, log("v", 0, 1, 500))
	s.opens(0, "2 members, lag 0")
}

func TestShareGroup(t *testing.T) {
	s := newScript(t, gate.Conditions{MaxLag: new(int64(10))})
	s.says(input.StateStable, member("a", 0, 1), member("b", 0, 1))
	s.kip848(2)
	s.poll.Protocol, s.poll.ProtocolType = "", input.TypeShare
	for i := range s.logs {
		s.poll.Members[i%2].Target = nil
		s.logs[i].Committed, s.logs[i].Share = input.Known(60), input.ShareOffsets{Listed: true, Lag: input.Known(2)}
	}
	s.logs[2].Share.Lag = input.Offset{}
	s.shut(second, "t-2 has no owner; lag between 4 and 44 (the broker gives none for some partitions), want at most 10")
	s.poll.Members[1].Assigned, s.logs[2].Share.Lag = input.Partitions{"t": {0, 1, 2}}, input.Known(2)
	s.opens(0, "2 members, lag 6")
}

func TestStreamsGroupThatWarmsUpHasNotSettled(t *testing.T) {
	s := newScript(t, gate.Conditions{})
	tasks := func(partitions ...int32) input.Partitions { return input.Partitions{"0": partitions} }
	describe := func(epoch int32, a, b input.Tasks) {
		s.says(input.StateStable, member("a", a.Active["0"]...), member("b", b.Active["0"]...))
		s.kip848(epoch)
		s.poll.Protocol, s.poll.ProtocolType = "", input.TypeStreams
		s.poll.Members[0].Thread, s.poll.Members[1].Thread = &input.Thread{Tasks: a, Target: a}, &input.Thread{Tasks: b, Target: b}
	}
	describe(2, input.Tasks{Active: tasks(0, 1, 2)}, input.Tasks{Warmup: tasks(2)})
	s.shut(time.Minute, "b is warming up tasks")
	describe(3, input.Tasks{Active: tasks(0, 1)}, input.Tasks{Active: tasks(2)})
	s.opens(0, "2 members, lag 0")
}

func TestGroupOfAnotherApplication(t *testing.T) {
	for want, conditions := range map[string]gate.Conditions{
		"1 member": {},
		"the lag is unknown: the group has no partitions and no commits": {MaxLag: new(int64(10))},
	} {
		s := newScript(t, conditions)
		s.poll.ProtocolType, s.poll.Assignor, s.logs = "connect", "sessioned", nil
		s.says(input.StateStable, input.PolledMember{ID: "worker"})
		s.round()
		s.check()
		s.want(want)
	}
}

func TestProgressTellsChangesAndThenReminds(t *testing.T) {
	s := newScript(t, gate.Conditions{Members: new(3), StableFor: time.Minute})
	var progress gate.Progress
	var told []string
	for s.now < 25*second {
		if s.now == 12*second {
			s.says(input.StateStable, member("a", 0), member("b", 2), member("c", 1))
		}
		if s.round(); !s.check() && progress.Due(s.status, s.now) {
			told = append(told, s.status.String())
		}
	}
	if want := []string{
		"stable for 0s of 1m0s; 2 members, want 3", "stable for 10s of 1m0s; 2 members, want 3",
		"stable for 0s of 1m0s, since a rebalance", "stable for 10s of 1m0s, since a rebalance",
	}; !slices.Equal(told, want) {
		t.Errorf("got %q, want %q", told, want)
	}
}
