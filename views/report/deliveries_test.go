package report_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
)

func TestAPlaygroundsSkipsAndResetsAreTold(t *testing.T) {
	s := newScript()
	s.feed(group.Input{Setup: &group.Setup{Embedded: true, Group: "nums", Topics: []string{"orders"}, Mode: group.ModeEager}})
	s.feed(group.Input{Report: &group.Report{Group: "nums", Member: "A", Kind: group.ReportStarted}})
	s.feed(group.Input{Poll: &group.Poll{Group: "nums", State: group.StateEmpty}})
	s.now += time.Second
	s.feed(group.Input{Report: &group.Report{Group: "nums", Member: "A", Kind: group.ReportSkipped, Partitions: group.Partitions{"orders": {0}}, Offset: 3}})
	s.now += time.Second
	s.feed(group.Input{Reset: &group.Reset{Group: "nums", Moves: []group.OffsetMove{
		{TP: group.TP{Topic: "orders"}, From: 4, To: 9}, {TP: group.TP{Topic: "payments"}, From: 2, To: 0},
	}}})
	says(t, s.markdown(t), "Its offsets were reset once. The group went past 6 messages that nobody processed.",
		"A skipped 1 message (committed before the work)", "offsets reset: orders", "skipped 5 messages (offsets reset)")
}
