package group_test

import (
	"fmt"
	"slices"
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// What is left of a deleted topic is its commits, with gaps between them.
func TestDescriptionFindsOwnersAmongPartitionsWithGaps(t *testing.T) {
	d := group.Description{Poll: input.Poll{State: input.StateStable, Protocol: input.Classic, Members: []input.PolledMember{
		{ID: "m", Assigned: input.Partitions{"a": {1}, "b": {-9, 1, 2, 3}, "c": {3}}},
	}}}
	var rows []input.PartitionOffsets
	for _, tp := range (input.Partitions{"a": {0, 1}, "b": {2, 5}, "c": {0, 3}}).Sorted() {
		rows = append(rows, input.PartitionOffsets{TopicPartition: tp})
	}
	d.SetOffsets(rows)
	var got []string
	for _, p := range d.Partitions {
		got = append(got, fmt.Sprintf("%s%d %t", p.Topic, p.Partition, p.Owner != nil))
	}
	if want := []string{"a0 false", "a1 true", "b-9 true", "b1 true", "b2 true", "b3 true", "b5 false", "c0 false", "c3 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
