package observe

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// shortestSuspension is the least stop that could time a healthy request out.
	shortestSuspension = leaderPatience
	suspensionTick     = shortestSuspension / 3
	// wakingTime is how long failures are put down to a network that is coming
	// back with the machine.
	wakingTime = 5 * time.Second
)

// errSuspended drops a poll that the process was stopped in. Its failure is not
// the broker's, and its reply may be old.
var errSuspended = errors.New("the process was suspended")

// suspensions notices that the process did not run for a while, as after SIGSTOP
// or a laptop's sleep, by gaps between its looks at the sink's clock.
type suspensions struct {
	now func() time.Duration

	mu                  sync.Mutex
	lookedAt, resumedAt time.Duration
}

// run looks at the clock often enough that any gap is a suspension.
func (s *suspensions) run(ctx context.Context) {
	for sleep(ctx, suspensionTick) {
		s.look()
	}
}

// look returns the time, and when the last suspension ended, or 0.
func (s *suspensions) look() (now, resumedAt time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now = s.now()
	if now-s.lookedAt >= shortestSuspension {
		s.resumedAt = now
	}
	s.lookedAt = now
	return now, s.resumedAt
}

// since reports whether there was a suspension after a time that look gave.
func (s *suspensions) since(then time.Duration) bool {
	_, resumedAt := s.look()
	return resumedAt > then
}
