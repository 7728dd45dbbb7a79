package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func TestSlowPollNeverUndoesACallback(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	asked := s.now
	s.after(ms).report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, 0, 1, 2)
	s.report("A", input.ReportRevoked, 0, 1, 2)
	s.report("A", input.ReportAssigned, 0, 1)
	s.report("B", input.ReportAssigned, 2)
	s.events = nil
	s.after(time.Second).describeAsked(asked, input.StateStable, listed("A", 0, 1, 2))
	s.want("events", s.told(append(ownership, group.EventLeft)...), []string{})
	s.want("owner of 2", s.Main().Partitions[2].Owner.Label, "B")
}

func TestWhatTheBrokerGivesADeadMemberIsShownAndBilledOnce(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.report("B", input.ReportStarted)
	s.report("A", input.ReportRevoking, 0, 1, 2)
	s.describe(input.StatePreparing, listed("A"), listed("B"))
	s.report("B", input.ReportKilled)
	s.after(time.Second).report("A", input.ReportRevoked, 0, 1, 2)
	s.report("A", input.ReportAssigned, 0, 1)
	s.describe(input.StateStable, listed("A", 0, 1), listed("B", 2))
	g := s.Main()
	s.want("partition 2, and whether a rebalance is open", []any{g.Partitions[2].Owner.Label, g.Partitions[2].Holding, g.Open() != nil}, []any{"B", group.Silent, false})

	s.after(6*time.Second).describe(input.StatePreparing, listed("A"))
	s.report("A", input.ReportRevoking, 0, 1)
	s.report("A", input.ReportRevoked, 0, 1)
	s.report("A", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("A", 0, 1, 2))
	s.want("paused", []time.Duration{g.Rebalances[1].Paused(s.now), g.Rebalances[2].Paused(s.now)}, []time.Duration{3 * time.Second, 6 * time.Second})
}
