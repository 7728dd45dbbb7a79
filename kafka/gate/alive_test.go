package gate_test

import (
	"testing"
	"time"

	"partiscope/kafka/gate"
	"partiscope/kafka/input"
)

func TestIdleGroupTakesASession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.shut(step, "no commit yet from a and b; an idle member must stay listed 47s more, to outlast an assumed session of 45s")
	s.opens(47*second-step, "2 members, stable for 47s, lag 0")
}

func TestSessionCountsFromTheEndOfStableFor(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{StableFor: 15 * second})
	s.gate.Sessions.Stated = 10 * second
	s.shut(20*second+step, "no commit yet from a and b; an idle member must stay listed 7s more, to outlast a session of 10s")
	s.opens(7*second-step, "2 members, stable for 27s, lag 0")
}

func TestConfigFileOnlyLengthensTheSession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.gate.Sessions.Configured = 10 * second
	s.shut(step, "no commit yet from a and b; an idle member must stay listed 47s more, to outlast an assumed session of 45s")
	s.gate.Sessions.Configured = 2 * time.Minute
	s.opens(122*second-step, "2 members, stable for 2m2s, lag 0")
}

func TestBrokersSessionIsNotThatOfAClassicMember(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.gate.Sessions.ByProtocol = map[input.Protocol]time.Duration{input.Consumer: 6 * second}
	s.kip848(2)
	s.poll.Members[1].Protocol = input.Classic
	s.shut(10*second+step, "no commit yet from b; an idle member must stay listed 37s more, to outlast an assumed session of 45s")
}

func TestNewCoordinatorGivesANewSession(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.shut(40*second+step, "no commit yet from a and b; an idle member must stay listed 7s more, to outlast an assumed session of 45s")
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
	s.shut(50*second+step, "no commit from a and b for 50s, while the lag grows; the session may be longer than assumed (see --session-timeout)")
	s.gate.Sessions.Stated = 45 * second
	s.opens(0, "2 members, stable for 50s, lag 306")
}

func TestTransactionMarkerIsNoGrowingLag(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.logs[2].End.N++
	s.opens(47*second, "2 members, stable for 47s, lag 1")
}

// The member that showed life early has died while another was being waited for.
func TestSignOfLifeGoesStale(t *testing.T) {
	s := newStrictScript(t, gate.Conditions{})
	s.rate = 1
	s.says(input.StateStable, member("a", 0, 1), member("b", 2), member("idle"))
	s.shut(30*second+step, "no commit yet from idle; an idle member must stay listed 17s more, to outlast an assumed session of 45s")
	s.dead["b"] = true
	s.shut(18*second, "no commit from b for 18s, while the lag grows")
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
	join("b", 3*second).shut(step, "no commit yet from b; an idle member must stay listed 47s more, to outlast an assumed session of 45s")
	// The coordinator keeps a member that is killed while it waits for the others.
	join("", 30*second).shut(step, "no commit yet from a, b and c; an idle member must stay listed 47s more, to outlast an assumed session of 45s")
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
	s.shut(step, "no commit yet from a and b; an idle member must stay listed 47s more, to outlast an assumed session of 45s")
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
	s.shut(2*second, "no commit yet from b; an idle member must stay listed 45s more, to outlast an assumed session of 45s")
}
