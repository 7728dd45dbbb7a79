package gate_test

import (
	"testing"
	"time"

	"partiscope/kafka/gate"
	"partiscope/kafka/input"
)

func TestIdleGroupTakesASession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.shut(step, "needs a new commit from a and b, or 47s more if idle (the assumed session of 45s, plus 2s)")
	s.opens(47*second-step, "2 members, stable for 47s, lag 0")
}

func TestSessionCountsFromTheEndOfStableFor(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{StableFor: 15 * second})
	s.gate.Sessions.Stated = 10 * second
	s.shut(20*second+step, "needs a new commit from a and b, or 7s more if idle (the session of 10s, plus 2s)")
	s.opens(7*second-step, "2 members, stable for 27s, lag 0")
}

func TestConfigFileOnlyLengthensTheSession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.gate.Sessions.Configured = 10 * second
	s.shut(step, "needs a new commit from a and b, or 47s more if idle (the assumed session of 45s, plus 2s)")
	s.gate.Sessions.Configured = 2 * time.Minute
	s.opens(122*second-step, "2 members, stable for 2m2s, lag 0")
}

func TestBrokersSessionIsNotThatOfAClassicMember(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.gate.Sessions.ByProtocol = map[input.Protocol]time.Duration{input.Consumer: 6 * second}
	s.kip848(2)
	s.poll.Members[1].Protocol = input.Classic
	s.shut(10*second+step, "needs a new commit from b, or 37s more if idle (the assumed session of 45s, plus 2s)")
}

func TestNewCoordinatorGivesANewSession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.shut(40*second+step, "needs a new commit from a and b, or 7s more if idle (the assumed session of 45s, plus 2s)")
	s.gate.CoordinatorMoved()
	s.opens(47*second, "2 members, stable for 47s, lag 0")
}

func TestBusyGroupTakesOneCommit(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.rate = 1
	s.opens(5*second-step, "2 members, stable for 4s, lag 0")
}

func TestGrowingLagOutweighsAnAssumedSession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.rate, s.commitEvery = 1, 2*time.Minute
	s.shut(50*second+step, "no commit from a and b for 50s, while records wait; the session may be longer than assumed (see --session-timeout)")
	s.gate.Sessions.Stated = 45 * second
	s.opens(0, "2 members, stable for 50s, lag 306")
}

func TestTransactionMarkerIsNoGrowingLag(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.logs[2].End.N++
	s.opens(47*second, "2 members, stable for 47s, lag 1")
}

func TestStaticMemberWithAnyWorkMustCommit(t *testing.T) {
	for name, giveWork := range map[string]func(*script){
		"a backlog that stands": func(s *script) { s.logs[2].End.N++ },
		"no commit ever":        func(s *script) { s.rate, s.dead["b"], s.logs[2].Committed = 1, true, input.Offset{} },
	} {
		s := newStrictScript(t, gate.Conditions{})
		s.poll.Members[1].InstanceID = "b"
		for giveWork(s); s.now < 2*time.Minute; {
			if s.round(); s.check() {
				t.Fatalf("with %s it opened at %s", name, s.now)
			}
		}
	}
}

func TestMemberBehindAnOpenTransactionIsIdle(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.rate, s.commitEvery = 1, time.Hour
	s.shut(10*second+step, "no commit from a and b for 10s, while records wait")
	for _, p := range s.logs {
		s.stable = append(s.stable, input.Position{TopicPartition: p.TopicPartition, Offset: p.Committed.N})
	}
	s.opens(37*second-step, "2 members, stable for 47s, lag 285")
}

func TestStoppedStaticMembersAreExplained(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{Members: new(0)})
	s.poll.Members[1].InstanceID = "b"
	s.shut(second, "2 members, want 0 (a static member that has stopped stays listed until its session ends)")
}

// The member that showed life early has died while another was being waited for.
func TestSignOfLifeGoesStale(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.rate = 1
	s.says(input.StateStable, member("a", 0, 1), member("b", 2), member("idle"))
	s.shut(30*second+step, "needs a new commit from idle, or 17s more if idle (the assumed session of 45s, plus 2s)")
	s.dead["b"] = true
	s.shut(18*second, "no commit from b for 18s, while records wait")
}

func TestClassicRebalanceShowsThatDynamicMembersAreAlive(t *testing.T) {
	join := func(static string, rebalance time.Duration) *script {
		s := newStrictScript(t, gate.Conditions{Members: new(3)})
		s.poll.Members[1].InstanceID = static
		b := s.poll.Members[1]
		s.shut(second, "2 members, want 3")
		if rebalance > 0 {
			s.says(input.StatePreparing, member("a", 0, 1), b, member("c"))
			for end := s.now + rebalance; s.now < end; s.check() {
				s.round()
			}
		}
		s.says(input.StateStable, member("a", 0), b, member("c", 1))
		return s
	}
	join("", 3*second).opens(0, "3 members, lag 0")
	join("", 0).opens(0, "3 members, lag 0")
	join("b", 3*second).shut(step, "needs a new commit from b, or 47s more if idle (the assumed session of 45s, plus 2s)")
	// The coordinator keeps a member that is killed while it waits for the others.
	join("", 30*second).shut(step, "needs a new commit from a, b and c, or 47s more if idle (the assumed session of 45s, plus 2s)")
}

func TestRebalanceThatBeganBeforeTheWaitShowsNothing(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	members := s.poll.Members
	s.says(input.StatePreparing, members...)
	s.shut(second, "a rebalance is under way")
	s.says(input.StateStable, members...)
	s.opens(47*second, "2 members, stable for 47s, lag 0")
}

func TestNewEpochShowsThatAMemberIsAlive(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{Members: new(3)})
	s.kip848(2)
	s.shut(second, "2 members, want 3")
	s.says(input.StateStable, member("a", 0), member("b", 2), member("c", 1))
	s.kip848(3)
	s.opens(0, "3 members, lag 0")
}

func TestConversionToKIP848ShowsNothing(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{Members: new(3)})
	s.shut(second, "2 members, want 3")
	s.says(input.StateStable, member("a", 0, 1), member("b", 2), member("c"))
	s.kip848(3)
	s.shut(step, "needs a new commit from a and b, or 47s more if idle (the assumed session of 45s, plus 2s)")
}

func TestJoinDoesNotCoverStableFor(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{Members: new(3), StableFor: 5 * second})
	s.shut(step, "stable for 0s of 5s; 2 members, want 3")
	s.says(input.StateStable, member("a", 0), member("b", 2), member("c", 1))
	s.opens(52*second, "3 members, stable for 52s, lag 0")
}

func TestLastOwnersCommitIsNotTheNewOwners(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{StableFor: time.Millisecond})
	s.rate, s.commitEvery, s.dead["b"] = 1, step, true
	s.says(input.StateStable, member("a", 0, 1, 2))
	s.round()
	s.check()
	s.says(input.StateStable, member("a", 0, 1), member("b", 2))
	s.logs[2].Committed.N++
	s.shut(2*second, "needs a new commit from b, or 45s more if idle (the assumed session of 45s, plus 2s)")
}
