package group_test

import "testing"

// slowTraffic is a group whose members have had no chance to show how fast they are.
func slowTraffic(t *testing.T) *stock {
	s := newStock(t, 2, 4)
	for _, log := range s.logs {
		log.rate = 2
	}
	return s
}

func TestAStandstillFromBeforeTheWatchIsToldEarly(t *testing.T) {
	for hungFor, toldBy := range map[int]int{150: 22, 40: 32} {
		s := slowTraffic(t)
		s.pod("b").hung = true
		s.pass(hungFor)
		s.run(toldBy)
		s.wantVerdicts("at first", "1 info stalled/ 2 3")
		s.run(180)
		s.wantVerdicts("once no batch explains it", "1 critical stalled/member_silent b 2 3")
	}
}

func TestALongBatchFromBeforeTheWatchIsNoWarning(t *testing.T) {
	s := slowTraffic(t)
	s.logs[2].end += 400
	s.pod("b").speed, s.pod("b").commitEvery = 8, 100
	s.run(110)
	s.wantVerdicts("findings", "1 info stalled/ 2", "1 cleared")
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
