package group_test

import (
	"fmt"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func TestPrologueKeepsEveryKindOfMemberAndTheRest(t *testing.T) {
	s := playing(t, input.ModeEager, "range")
	static := listed("B", 1)
	static.InstanceID = "b"
	s.report("A", input.ReportStarted)
	s.feed(input.Timed{Input: &input.Report{Group: "g", Member: "B", Kind: input.ReportStarted, InstanceID: "b", Session: 6 * time.Second}})
	s.report("A", input.ReportAssigned, 0)
	s.report("B", input.ReportAssigned, 1)
	s.want("at rest in a rebalance", s.AtRest(), false)
	members := []input.PolledMember{listed("A", 0), static, listed("guest", 2)}
	s.after(time.Second).describe(input.StateStable, members...)
	s.report("A", input.ReportFrozen)
	s.report("B", input.ReportStopping)
	s.report("B", input.ReportRevoking, 1)
	s.report("B", input.ReportRevoked, 1)
	s.report("B", input.ReportStopped)
	s.describe(input.StateStable, members...)
	s.feed(input.Timed{Input: &input.Reading{Reader: "R", Positions: []input.Position{{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: 7}}}})
	s.feed(input.Timed{Input: &input.Cue{Kind: input.CueSay, Caption: "Look."}})
	s.feed(input.Timed{Input: &input.Offsets{Partitions: []input.PartitionOffsets{{End: input.Known(9)}}}})
	s.feed(input.Timed{Input: &input.Trouble{Group: "g", Text: "no leader", Offsets: true}})
	s.want("at rest", s.AtRest(), true)

	var opened group.State
	for _, in := range s.Prologue() {
		opened.Apply(in)
	}
	picture := func(state *group.State) string {
		g := state.Main()
		text := fmt.Sprintln(state.Now, g.State, g.Trouble(), g.Open() == nil, len(g.Members), state.Reader("R").Next, state.Lesson.Cue, state.Logs)
		for _, row := range g.Partitions {
			text += fmt.Sprintln(row.TopicPartition, row.Holding, row.Owner.Label, row.Owner.Local, row.Owner.Status(), row.Owner.Deadline, row.End)
		}
		return text
	}
	s.want("picture", picture(&opened), picture(&s.State))
}
