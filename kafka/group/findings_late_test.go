package group_test

import (
	"fmt"
	"slices"
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// slowTraffic is a group whose members have had no chance to show how fast they are.
func slowTraffic(t *testing.T) *stock {
	s := newStock(t, 2, 4)
	for _, log := range s.logs {
		log.rate = 2
	}
	return s
}

func TestAStandstillFromBeforeTheWatchIsToldEarly(t *testing.T) {
	s := slowTraffic(t)
	s.pod("b").hung = true
	s.pass(200)
	s.run(22)
	s.wantVerdicts("at first", "1 info stalled/ 2 3")
	s.run(240)
	told := s.verdicts()
	s.want("once no batch explains it", told[len(told)-1], "1 critical stalled/member_silent b 2 3")
}

func TestALongBatchFromBeforeTheWatchIsNoWarning(t *testing.T) {
	s := slowTraffic(t)
	s.logs[2].end += 400
	s.pod("b").speed, s.pod("b").commitEvery = 8, 100
	s.run(110)
	s.wantVerdicts("findings", "1 info stalled/ 2 3", "1 cleared")
}

func TestAGroupThatCommitsEachMinuteIsNoStandstillAtTheFirstLook(t *testing.T) {
	for _, phase := range []int{1, 20, 39, 59} {
		s := slowTraffic(t)
		for _, p := range s.pods {
			p.commitEvery = 60
		}
		s.pass(phase)
		s.run(200)
		s.wantVerdicts("findings")
	}
}

// handedOver is a group in which b has hung on t-3 for a stock poll interval, and is gone.
func handedOver(t *testing.T) *stock {
	s := slowTraffic(t)
	s.run(30)
	s.logs[3].poison = s.logs[3].end + 1
	s.run(300)
	s.remove("b")
	s.verdicts()
	return s
}

func TestTheSpeedShownJustAfterARebalanceCounts(t *testing.T) {
	s := handedOver(t)
	s.pod("a").hung = true // its first commit comes after the rebalance is seen
	s.run(1)
	s.want("title, until an event changes it", s.Main().Findings[0].Title, "b is probably alive, but stuck on t-2 and t-3")
	s.pod("a").hung, s.commitsEach, s.started = false, true, 1 // it gets through t-2 first
	s.run(30)
	s.want("verdict", s.wantOneFindingAndNoSuspect(), "1 critical stalled/stuck_message 3")
}

func TestAnHeirThatIsSlowIsToldOfAndNoMessageIsBlamed(t *testing.T) {
	s := handedOver(t)
	s.logs[3].poison, s.pod("a").commitEvery = 0, 100
	s.run(30)
	s.wantFinding("t-2 and t-3 have not moved under a second owner either")
	s.wantVerdicts("while nothing moves", "1 critical stalled/ 2 3")
	s.run(120)
	for _, e := range s.events {
		if e.Type == group.EventFinding && e.Cause == "stuck_message" {
			t.Error(e)
		}
	}
}

func TestOnlyASymptomAtTheFirstLookMayBeOlder(t *testing.T) {
	for calm, want := range map[int]bool{0: true, 20: false} {
		s := newStock(t, 2, 2)
		s.run(calm)
		s.pod("b").hung = true
		s.run(100)
		s.want("predates the watch", s.Main().Predates(s.Main().Findings[0]), want)
	}
}

func TestAPartitionThatWasNeverReadHasNoOpenTransaction(t *testing.T) {
	s := newStock(t, 1, 1)
	s.run(100)
	s.feed(input.Timed{Input: &input.Offsets{Group: "g", Asked: s.now, Partitions: []input.PartitionOffsets{
		{TopicPartition: input.TopicPartition{Topic: "t", Partition: 1}, Committed: input.Known(0)}, // its leader gave no end
	}}})
	s.wantVerdicts("findings")
}

func TestAStormCountsTheRebalanceUnderWay(t *testing.T) {
	s := newStock(t, 3, 6)
	for range 3 {
		s.run(20)
		s.remove("c")
		s.run(10)
		s.start("c")
	}
	s.run(5)
	s.wantFinding("That made 6 rebalances, and paused")
	s.state = input.StatePreparing
	s.run(2)
	s.wantFinding("That made 7 rebalances, and paused")
	s.wantFinding("before the one that is under way.")
}

// A classic coordinator lists no assignments during a round, so what the holdout held is not known.
func TestAHoldoutOfTheFirstRoundIsNamedOnlyOnceEverythingFlows(t *testing.T) {
	for _, poisoned := range []bool{true, false} {
		s := newStock(t, 3, 6)
		if s.pod("c").hung = true; poisoned {
			s.logs[5].poison = 105
		}
		s.pass(15)
		s.state = input.StatePreparing
		for _, p := range s.pods {
			p.Assigned = nil
		}
		s.run(18)
		s.state = ""
		s.remove("c")
		s.run(12)
		named := slices.ContainsFunc(s.events, func(e group.Event) bool { return e.Type == group.EventFinding && len(e.Suspects) > 0 })
		s.want(fmt.Sprint("named, with a poison message ", poisoned), named, !poisoned)
	}
}
