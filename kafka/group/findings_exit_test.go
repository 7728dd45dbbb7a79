package group_test

import (
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

func TestAStreamsProcessThatStopsIsNotSaidToHaveCrashed(t *testing.T) {
	s := newStock(t, 3, 6)
	s.assignor = "stream"
	s.run(22)
	s.crash("c")
	s.run(10)
	s.wantVerdicts("findings", "1 info stalled/member_silent c 4 5", "1 cleared")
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
	s.want("a minute later", []any{len(now), now[0].ID, now[0].Severity}, []any{1, 1, verdict.Critical})
}

func TestAStaticMemberThatStopsIsNotSaidToHaveCrashed(t *testing.T) {
	s := newStock(t, 3, 6)
	s.pod("c").InstanceID = "c"
	s.run(22)
	s.crash("c")
	s.run(10)
	s.want("trigger", s.last(group.EventRebalance).Trigger, "c closed or crashed")
	s.want("finding", s.last(group.EventFinding).Title, "c closed without leaving, or crashed")
}

func TestStaticMembersThatAllStopAreNotSaidToHaveCrashed(t *testing.T) {
	s := newStock(t, 2, 4)
	for _, p := range s.pods {
		p.InstanceID = p.ClientID
	}
	s.run(22)
	for _, p := range s.pods {
		p.hung = true
	}
	s.run(44)
	s.remove("a")
	s.remove("b")
	s.run(30)
	s.want("reason", s.last(group.EventSilence).Reason, "closed or crashed")
	s.wantFinding("Nobody is left in the group")
	s.wantText(s.Main().Findings[0].Advice, "whether the members are running")
}

func TestAShutdownNeitherRevivesAStormNorHidesBehindOne(t *testing.T) {
	for _, calm := range []int{10, 140} {
		s := newStock(t, 3, 3)
		for range 3 {
			s.run(20)
			s.remove("c")
			s.run(10)
			s.start("c")
		}
		s.run(5)
		s.wantVerdicts("the storm", "1 warning storm/crash_loop c")
		s.run(calm)
		for _, name := range []string{"a", "b", "c"} {
			s.remove(name)
		}
		s.run(20)
		s.wantVerdicts("the shutdown", "1 cleared", "2 info no_owner/no_members 0 1 2")
	}
}

func TestAMemberThatSaidItWasAwayIsNotSaidToHaveCrashed(t *testing.T) {
	s := newStock(t, 3, 6)
	s.protocol = input.Consumer
	c := s.pod("c")
	c.InstanceID = "c"
	s.run(22)
	c.Epoch = input.EpochAway
	s.crash("c")
	s.run(10)
	s.want("reason", s.last(group.EventSilence).Reason, "timed out")
	s.want("finding", s.last(group.EventFinding).Title, "c did not come back")
}
