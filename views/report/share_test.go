package report_test

import (
	"testing"
	"time"

	"partiscope/kafka/input"
)

func TestAPlaygroundsSkipsAndResetsAreTold(t *testing.T) {
	s := newScript()
	s.feed(input.Timed{Input: &input.Setup{Embedded: true, Group: "nums", Topics: []string{"orders"}, Mode: input.ModeEager}})
	s.feed(input.Timed{Input: &input.Report{Group: "nums", Member: "A", Kind: input.ReportStarted}})
	s.feed(input.Timed{Input: &input.Poll{Group: "nums", State: input.StateEmpty}})
	s.now += time.Second
	s.feed(input.Timed{Input: &input.Report{Group: "nums", Member: "A", Kind: input.ReportSkipped, Partitions: input.Partitions{"orders": {0}}, Offset: 3}})
	s.now += time.Second
	s.feed(input.Timed{Input: &input.Reset{Group: "nums", Moves: []input.OffsetMove{
		{TopicPartition: input.TopicPartition{Topic: "orders"}, From: 4, To: 9}, {TopicPartition: input.TopicPartition{Topic: "payments"}, From: 2, To: 0},
	}}})
	says(t, s.markdown(t), "Its offsets were reset once. The group went past 6 messages that nobody processed.",
		"A skipped 1 message (committed before the work)", "offsets reset: orders", "skipped 5 messages (offsets reset)")
}
