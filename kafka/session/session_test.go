package session_test

import (
	"strconv"
	"sync"
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/session"
)

// With the output stuck, feeding still returns and the State still moves; once it
// is free, every event comes, in the order fed.
func TestStuckOutputHoldsNothingUpAndLosesNothing(t *testing.T) {
	const feeders, each = 4, 2000
	unstick := make(chan struct{})
	var events []group.Event
	s := session.New(func(batch []group.Event) {
		<-unstick
		events = append(events, batch...)
	})
	var feeding sync.WaitGroup
	for feeder := range feeders {
		feeding.Go(func() {
			for i := range each {
				s.Feed(&input.Notice{Text: strconv.Itoa(feeder*each + i)})
			}
		})
	}
	feeding.Wait()
	for reduced := 0; reduced < feeders*each; {
		<-s.Changed()
		s.Read(func(state *group.State) { reduced = state.EventCount })
	}
	close(unstick)
	s.Close()

	if len(events) != feeders*each {
		t.Fatalf("got %d events, want %d", len(events), feeders*each)
	}
	var next [feeders]int
	for i, e := range events {
		n, _ := strconv.Atoi(e.Text)
		if n%each != next[n/each] || i > 0 && e.At < events[i-1].At {
			t.Fatalf("event %d is out of order: %v at %v", i, e, e.At)
		}
		next[n/each]++
	}
}
