package observe

import (
	"testing"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/testwait"
)

func TestEndlessRebalancingIsHurriedAQuarterOfTheTime(t *testing.T) {
	testwait.Parallel(t)
	h, start := newHurry(time.Millisecond), time.Now()
	var perMinute [10]int
	for now, epoch := start, int32(0); now.Sub(start) < 10*time.Minute; epoch++ {
		h.beginReading(now, true)
		perMinute[now.Sub(start)/time.Minute]++
		h.sawPoll(now, &input.Poll{Epoch: epoch + 1}, &input.Poll{Epoch: epoch})
		now, _ = h.next(now)
	}
	if perMinute[0] != 600 || perMinute[2] != 150 || perMinute[9] != 150 {
		t.Errorf("readings in each minute: %v, want 600 in the first and then 150", perMinute)
	}
}
