package group_test

import "testing"

func overloaded(t *testing.T, pods int, rates ...int64) *stock {
	s := newStock(t, pods, len(rates))
	for i, rate := range rates {
		s.logs[i].rate = rate
	}
	for _, p := range s.pods {
		p.speed = 80
	}
	s.run(90)
	return s
}

func TestGrowingLagGetsItsCause(t *testing.T) {
	s := overloaded(t, 3, 2, 2, 120, 2, 2, 2)
	s.wantVerdicts("hot", "1 info lag_growing/hot_partition 2 3", "1 warning lag_growing/hot_partition 2 3")
	s.wantText(s.Main().Findings[0].Advice, "More members cannot help")
	for _, name := range []string{"d", "e", "f"} {
		s.start(name)
	}
	s.run(90)
	s.wantVerdicts("with more members", "1 warning lag_growing/hot_partition 2")
	s.logs[2].rate = 2
	s.run(60)
	s.wantVerdicts("once it cools", "1 cleared")

	s = overloaded(t, 2, 50, 50, 50, 50, 50, 50)
	s.want("even", s.Main().Findings[0].Cause, "too_few_members")
	s.wantText(s.Main().Findings[0].Advice, "at least 4")

	s = newStock(t, 1, 24)
	s.pod("a").speed, s.inTurns = 80, true
	s.run(90)
	s.want("many partitions to a member", s.Main().Findings[0].Cause, "too_few_members")

	s = overloaded(t, 2, 100, 100)
	s.want("a member each", s.Main().Findings[0].Cause, "too_few_partitions")
}

func TestOneLaggingMemberIsNotToldToGetCompany(t *testing.T) {
	s := newStock(t, 2, 4)
	s.pod("b").speed = 5
	s.run(90)
	s.wantVerdicts("findings", "1 info lag_growing/ 2 3", "1 warning lag_growing/ 2 3")
}
