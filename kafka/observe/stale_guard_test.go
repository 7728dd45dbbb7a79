package observe

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

func (f *feed) neverStale() {
	f.t.Helper()
	never(f, "a stale description", func(p *input.Poll) bool { return len(p.Members) != 2 || p.Members[0].ID != "a" })
	highest := map[string]int64{}
	never(f, "a stale commit", func(o *input.Offsets) bool {
		if len(o.Partitions) == 0 || o.Partitions[0].Committed.N < highest[o.Group] {
			return true
		}
		highest[o.Group] = o.Partitions[0].Committed.N
		return false
	})
}

func TestThawedCoordinatorIsNotBelieved(t *testing.T) {
	// From a freeze that is over before it is noticed, to one that outlasts the request timeout.
	for _, frozenFor := range []time.Duration{2 * time.Second, 3500 * time.Millisecond, 12 * time.Second, 50 * time.Second} {
		t.Run(frozenFor.String(), func(t *testing.T) {
			simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
				s.brokers[0].frozen = true
				s.pass(min(frozenFor, 9*time.Second))
				s.depose()
				if s.pass(max(0, frozenFor-9*time.Second)); frozenFor > 10*time.Second {
					f.current("g0") // from its successor, while it is still frozen
				}
				s.brokers[0].frozen = false
				s.pass(20 * time.Second) // in which it never learns
				f.neverStale()
				f.current("g0")
				equal(t, "trouble for a group on a sound broker", f.troubles("g1"), nil)
			})
		})
	}
}

// A member that it still lists would pass for alive.
func TestLateReplyOfAFormerCoordinatorIsNotFedEvenIfUnchanged(t *testing.T) {
	simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
		s.brokers[0].frozen = true
		s.pass(5500 * time.Millisecond)
		s.depose("a", "b")
		s.brokers[0].frozen, s.brokers[1].catchingUp = false, true
		thawed := f.Now()
		s.pass(10 * time.Second)
		equal(t, "descriptions", f.askedTimes("g0", thawed), nil)
		equal(t, "readings", f.readings("g0", thawed), nil)
	})
}

func TestCoordinatorThatIsCutOffFromItsClusterIsLeft(t *testing.T) {
	for name, members := range map[string][]string{"keeping its members": {"a", "b"}, "dropping one": {"a"}} {
		t.Run(name, func(t *testing.T) {
			simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
				s.depose(members...)
				s.pass(6500 * time.Millisecond)
				since := f.Now()
				s.pass(time.Minute)
				f.neverStale()
				f.current("g0")
				f.neverTrouble()
				equal(t, "the commit", f.readings("g0", since)[0].Partitions[0].Committed.N, 8)
			})
		})
	}
}

func TestTrueDepartureIsFedWhateverTheWitnesses(t *testing.T) {
	for name, test := range map[string]struct {
		fault func(others []*simBroker)
		delay time.Duration
	}{
		"sound":      {func([]*simBroker) {}, 0},
		"one frozen": {func(b []*simBroker) { b[0].frozen = true }, slowBrokerTimeout},
		"all frozen": {func(b []*simBroker) { b[0].frozen, b[1].frozen = true, true }, 2 * slowBrokerTimeout},
		"all down":   {func(b []*simBroker) { b[0].down, b[1].down = true, true }, 2 * simLatency},
	} {
		t.Run(name, func(t *testing.T) {
			simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
				test.fault(s.brokers[1:])
				// By the second departure it knows which witnesses answer.
				for i, delay := range []time.Duration{test.delay, 0} {
					left := f.Now()
					s.change("g0", func(g *simGroup) { g.members = []string{fmt.Sprint("successor-", i)} })
					s.pass(10 * time.Second)
					at := slices.IndexFunc(f.all(), func(in input.Timed) bool {
						return in.At > left && input.Is[*input.Poll](in) && input.As[*input.Poll](in).Members[0].ID == s.groups["g0"].members[0]
					})
					asked := input.As[*input.Poll](f.all()[at]).Asked
					between(t, "when it was asked", asked, left-simLatency, left+time.Second)
					between(t, "the time to its being fed", f.all()[at].At-asked, simLatency, delay+2*simLatency)
				}
				equal(t, "trouble", f.troubles("g0"), nil)
			})
		})
	}
}

func TestRestartedCoordinatorIsNotBelievedUntilItHasCaughtUp(t *testing.T) {
	simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
		b := s.brokers[0]
		b.down = true
		s.pass(3 * time.Second)
		equal(t, "trouble", f.troubles("g0"), []string{"cannot reach broker-0"})
		b.down, b.catchingUp = false, true
		b.delusion = map[string]simGroup{"g0": {state: input.StateStable, members: []string{"long gone"}, topic: "t", committed: 1}}
		s.pass(time.Minute)
		equal(t, "its replicas are blamed", strings.HasSuffix(f.troubles("g0")[2], "waiting for its replicas"), true)
		b.catchingUp, b.delusion = false, nil
		s.pass(10 * time.Second)
		f.neverStale()
		f.current("g0")
	})
}

func TestGroupLostInAnOutageIsBelievedAtOnce(t *testing.T) {
	simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
		s.brokers[0].down = true
		s.pass(2 * time.Second)
		delete(s.groups, "g0")
		s.brokers[0].down = false
		s.pass(time.Second)
		equal(t, "members", f.members("g0"), nil)
	})
}

func TestMovedCoordinatorIsFollowedQuietlyAndToldToWait(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		config, changes := oneWatched, 0
		config.coordinatorChanged = func() { changes++ }
		f := s.poll(config)
		s.pass(time.Minute)
		equal(t, "changes at first", changes, 0)
		for i, to := range []int{1, 2, 0, 2} {
			s.change("g0", func(g *simGroup) { g.coordinator = to })
			s.pass(time.Second)
			equal(t, "changes", changes, i+1)
		}
		times := f.askedTimes("g0", 0)
		for i := 1; i < len(times); i++ {
			between(t, "the time between polls", times[i]-times[i-1], 0, 350*time.Millisecond)
		}
		f.neverTrouble()
	})
}

func TestTwoBrokersThatEachNameThemselvesAreAskedSlowly(t *testing.T) {
	simulate(t, 1, func(t *testing.T, s *simulation) {
		s.brokers = s.brokers[:2]
		f := s.poll(oneWatched)
		s.pass(time.Second)
		s.depose()
		between(t, "lookups", s.pass(time.Minute)["lookup"], 10, 60)
		s.brokers[0].delusion = nil
		s.pass(5 * time.Second)
		f.neverStale()
		f.current("g0")
	})
}

func TestLoadingCoordinatorIsToldOfOnlyIfItLasts(t *testing.T) {
	simulateBoth(t, func(t *testing.T, s *simulation, f *feed) {
		for troubles, lasts := range []time.Duration{1500 * time.Millisecond, 4 * time.Second} {
			s.change("g0", func(g *simGroup) { g.refusal = sarama.ErrOffsetsLoadInProgress })
			s.pass(lasts)
			s.change("g0", func(g *simGroup) { g.refusal = sarama.ErrNoError })
			s.pass(2 * time.Second)
			equal(t, "troubles", len(f.troubles("g0")), troubles)
			f.current("g0")
		}
	})
}
