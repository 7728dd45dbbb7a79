package group_test

import (
	"fmt"
	"testing"
	"time"

	"partiscope/kafka/group"
)

func TestPrologueKeepsEveryKindOfMemberAndTheRest(t *testing.T) {
	s := playing(t, group.ModeEager, "range")
	static := listed("B", 1)
	static.InstanceID = "b"
	s.report("A", group.ReportStarted)
	s.feed(group.Input{Report: &group.Report{Group: "g", Member: "B", Kind: group.ReportStarted, InstanceID: "b", Session: 6 * time.Second}})
	s.report("A", group.ReportAssigned, 0)
	s.report("B", group.ReportAssigned, 1)
	s.want("at rest in a rebalance", s.AtRest(), false)
	members := []group.PolledMember{listed("A", 0), static, listed("guest", 2)}
	s.after(time.Second).describe(group.StateStable, members...)
	s.report("A", group.ReportFrozen)
	s.report("B", group.ReportStopping)
	s.report("B", group.ReportRevoking, 1)
	s.report("B", group.ReportRevoked, 1)
	s.report("B", group.ReportStopped)
	s.describe(group.StateStable, members...)
	s.feed(group.Input{Reading: &group.Reading{Reader: "R", Positions: []group.Position{{TP: group.TP{Topic: "t"}, Offset: 7}}}})
	s.feed(group.Input{Cue: &group.Cue{Kind: group.CueSay, Caption: "Look."}})
	s.feed(group.Input{Offsets: &group.Offsets{Partitions: []group.PartitionOffsets{{End: group.Known(9)}}}})
	s.feed(group.Input{Trouble: &group.Trouble{Group: "g", Text: "no leader", Offsets: true}})
	s.want("at rest", s.AtRest(), true)

	var opened group.State
	for _, in := range s.Prologue() {
		opened.Apply(in)
	}
	picture := func(state *group.State) string {
		g := state.Main()
		text := fmt.Sprintln(state.Now, g.State, g.Trouble(), g.Open() == nil, len(g.Members), state.Reader("R").Next, state.Cue, state.Logs)
		for _, row := range g.Rows {
			text += fmt.Sprintln(row.TP, row.Holding, row.Owner.Label, row.Owner.Local, row.Owner.Status(), row.Owner.Deadline, row.End)
		}
		return text
	}
	s.want("picture", picture(&opened), picture(&s.State))
}
