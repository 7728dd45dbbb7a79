package lab

import (
	"testing"
	"time"
)

func TestTheProducerMakesUpForAStallButNotForAnOutage(t *testing.T) {
	for _, test := range []struct {
		rate    int64
		elapsed time.Duration
		want    float64
	}{{20, 100 * time.Millisecond, 2}, {20, time.Second, 20}, {20, time.Hour, 40}, {MaxRate, time.Second, 2500}} {
		if got := messagesDue(test.rate, test.elapsed); got != test.want {
			t.Errorf("%d a second for %s: got %g, want %g", test.rate, test.elapsed, got, test.want)
		}
	}
}
