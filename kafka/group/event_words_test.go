package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/text"
)

func TestFormats(t *testing.T) {
	for got, want := range map[string]string{
		text.PartitionList([]int32{0, 1, 2}):                    "[0, 1, 2]",
		text.PartitionList([]int32{0, 2, 3, 4, 5, 6, 7, 8, 11}): "[0, 2-8, 11]",
		text.Seconds(4 * time.Millisecond).String():             "4 ms",
		text.Seconds(630 * time.Millisecond).String():           "0.6 s",
		text.Seconds(125 * time.Second).String():                "2 min 5 s",
		text.Names([]string{"A", "B", "C"}, "members"):          "A, B and C",
		text.Names([]string{"A", "B", "C", "D"}, "members"):     "4 members",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
