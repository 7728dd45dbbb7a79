package views

import (
	"slices"
	"testing"
	"time"

	"partiscope/kafka/input"
)

func TestFleetRanksStoppedGroupsByWhenTheyStopped(t *testing.T) {
	// The names sort against the order that is wanted.
	stopped := map[string]time.Duration{"e minutes": 4 * time.Minute, "d longer": 40 * time.Minute, "b yesterday": 24 * time.Hour, "a last month": 720 * time.Hour}
	want := []string{"e minutes", "d longer", "c undated", "b yesterday", "a last month", "0 healthy and lagging"}
	s := &scene{}
	s.feed(0, input.Timed{Input: &input.Scope{Interval: 100 * ms, QuietInterval: time.Second}})
	s.feed(0, input.Timed{Input: &input.Roster{Added: want, Listed: true, OffsetsInterval: time.Second}})
	tp := input.TopicPartition{Topic: "t"}
	for second := range int64(100) {
		s.feed(time.Second, input.Timed{})
		for _, name := range want {
			poll := &input.Poll{Group: name, Asked: s.Now, State: input.StateEmpty, Protocol: input.Classic, ProtocolType: "consumer"}
			row := input.PartitionOffsets{TopicPartition: tp, Committed: input.Known(5), Start: input.Known(0), End: input.Known(5000 + 10*second)}
			if name == "0 healthy and lagging" {
				poll.State, poll.Members = input.StateStable, []input.PolledMember{{ID: "m", Topics: []string{"t"}, Assigned: input.Partitions{"t": {0}}}}
				row.Committed.N += 20 * second
			}
			s.feed(0, input.Timed{Input: poll})
			s.feed(0, input.Timed{Input: &input.Offsets{Group: name, Asked: s.Now, Partitions: []input.PartitionOffsets{row}}})
			if ago, dated := stopped[name]; dated && second == 1 {
				s.feed(0, input.Timed{Input: &input.Ages{Group: name, Records: []input.RecordTime{{Position: input.Position{TopicPartition: tp, Offset: 5}, Written: -ago}}}})
			}
		}
	}
	var got []string
	for _, g := range RankFleet(s.Fleet, s.Now, "", WorstFirst) {
		got = append(got, g.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if recent, old := rankOf(s.Fleet.State(want[0]).Main(), s.Now), rankOf(s.Fleet.State(want[4]).Main(), s.Now); recent > rankWarning || old != rankStopped {
		t.Errorf("the latest has rank %d, and last month's %d", recent, old)
	}
}
