package session

import (
	"slices"
	"testing"
	"time"

	"partiscope/kafka/group"
)

func TestThinningLeavesCheckpointsEvenlySpread(t *testing.T) {
	const size, kept, all = recordingBudget / 100, 100, 1000
	h := &history{loading: &loading{checkpointSize: size}}
	for i := range all {
		h.segments = append(h.segments, segment{worked: time.Duration(i), start: &group.Checkpoint{}, startSize: size})
		h.thin()
	}
	left := slices.DeleteFunc(h.segments, func(s segment) bool { return s.start == nil })
	if len(left) != kept || left[0].worked != 0 || left[kept-1].worked != all-1 {
		t.Fatalf("%d are left, from %d to %d", len(left), left[0].worked, left[len(left)-1].worked)
	}
	for i := 1; i < kept; i++ {
		if gap := left[i].worked - left[i-1].worked; gap > 2*all/kept {
			t.Errorf("a gap of %d ends at %d", gap, left[i].worked)
		}
	}
}
