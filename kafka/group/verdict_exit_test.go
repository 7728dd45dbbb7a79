package group_test

import (
	"testing"

	"partiscope/kafka/group"
)

func TestAStreamsProcessThatStopsIsNotSaidToHaveCrashed(t *testing.T) {
	s := newStock(t, 3, 6)
	s.assignor = "stream"
	s.run(22)
	s.crash("c")
	s.run(10)
	s.wantVerdicts("findings", "1 info stalled/member_silent c 4 5", "1 info stalled/member_silent c 4 5", "1 cleared")
	s.want("trigger", s.last(group.EventRebalance).Trigger, "c closed or crashed")
}

func TestASilenceShorterThanASessionIsNoCrash(t *testing.T) {
	s := newStock(t, 3, 6)
	s.run(21)
	s.pod("c").hung = true
	s.run(39)
	s.remove("c")
	s.run(2)
	s.want("trigger", s.last(group.EventRebalance).Trigger, "c probably crashed or hung")
}

func TestARestartDoesNotExcuseWhatGoesOnStanding(t *testing.T) {
	s := newStock(t, 2, 2)
	p := s.pod("b")
	p.InstanceID = "ledger-1"
	s.run(21)
	s.logs[1].skipped = true
	s.run(25)
	p.ID = "b-again"
	s.run(5)
	s.wantFinding("is back after a silence")
	s.run(60)
	now := s.Main().Findings
	s.want("a minute later", []any{len(now), now[0].ID, now[0].Severity}, []any{1, 1, group.SeverityCritical})
}
