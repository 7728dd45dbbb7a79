package session

import (
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func TestClockCountsSleepAndNeverGoesBack(t *testing.T) {
	var monotonic, wall, want time.Duration
	s := New(nil)
	defer s.Close()
	s.clock.read = func() (time.Duration, time.Duration) { return monotonic, wall }
	for _, step := range []struct {
		what                     string
		monotonic, wall, counted time.Duration
	}{
		{"awake", time.Minute, time.Minute, time.Minute},
		{"asleep", time.Second, time.Hour, time.Hour},
		{"awake again", time.Second, time.Second, time.Second},
		{"a small correction", time.Second, 1200 * time.Millisecond, time.Second},
		{"the clock set back", time.Second, -24 * time.Hour, time.Second},
		{"asleep after that", 0, 30 * time.Second, 30 * time.Second},
	} {
		monotonic, wall, want = monotonic+step.monotonic, wall+step.wall, want+step.counted
		s.Feed(&input.Notice{Text: step.what})
		s.Sync()
		s.Read(func(state *group.State) {
			if state.NoticeAt != want || s.Now() != want {
				t.Errorf("%s: stamped %v at %v, want %v", step.what, state.NoticeAt, s.Now(), want)
			}
		})
	}
}
