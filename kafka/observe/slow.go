package observe

import (
	"sync"
	"time"

	"partiscope/kafka/connect"
)

// slowNotice tells that a poll is held up by a slow broker, long before its
// request times out.
type slowNotice struct {
	tell func(text string)

	mu sync.Mutex
	// began is zero between polls, and once a poll has been told of.
	began time.Time
	// usual is how long the last good poll took. A broker that is always slow
	// is told of once, not at each poll.
	usual time.Duration
}

// during runs one poll.
func (n *slowNotice) during(poll func() error) error {
	began := time.Now()
	n.mu.Lock()
	n.began = began
	n.mu.Unlock()
	err := poll()
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.began = (time.Time{}); err == nil {
		n.usual = time.Since(began)
	}
	return err
}

// hear passes over a request that an earlier poll stopped waiting for.
func (n *slowNotice) hear(slow connect.Slow) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.began.IsZero() && slow.Waited <= time.Since(n.began) && slow.Waited > 2*n.usual {
		n.began = time.Time{}
		n.tell(slow.String())
	}
}
