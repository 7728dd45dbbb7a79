package observe

import (
	"context"
	"slices"
	"sync"
	"time"

	"partiscope/kafka/input"
)

const (
	// fastestReadings is the least time from one reading's start to the next.
	fastestReadings = 100 * time.Millisecond
	// hurryAfterChange outlasts a heartbeat of either protocol, by which time
	// every live member has heard of a change. After it the rebalance is stuck.
	hurryAfterChange = 6 * time.Second
	// A group can be read in a hurry for hurryBurst at a stretch, and in the long
	// run for one part in hurryShare of the time.
	hurryBurst = time.Minute
	hurryShare = 4
)

// rebalancingStates are those of both protocols.
var rebalancingStates = []string{input.StatePreparing, "CompletingRebalance", "Assigning", "Reconciling"}

// hurry brings readings of offsets forward during a rebalance, when commits date
// each member's stop and start. The polls tell it what they see.
type hurry struct {
	pace time.Duration
	wake chan struct{}

	mu          sync.Mutex
	changedAt   time.Time
	rebalancing bool
	// unread means that no reading has begun since the last change.
	unread bool
	// repaidAt is when the hurried readings so far will have been made up for.
	repaidAt time.Time
}

func newHurry(pollInterval time.Duration) *hurry {
	return &hurry{pace: max(pollInterval, fastestReadings), wake: make(chan struct{}, 1)}
}

// sawPoll takes each poll, with the one before it or nil.
func (h *hurry) sawPoll(now time.Time, poll, before *input.Poll) {
	rebalancing := slices.Contains(rebalancingStates, poll.State)
	if before == nil && !rebalancing || before != nil && poll.Same(before) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changedAt, h.rebalancing, h.unread = now, rebalancing, true
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// next is when to read again after a reading that began then, if early at all.
func (h *hurry) next(began time.Time) (at time.Time, wanted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unread {
		at, wanted = began.Add(fastestReadings), true
	} else {
		at = began.Add(h.pace)
		wanted = h.rebalancing && at.Sub(h.changedAt) <= hurryAfterChange
	}
	return latest(at, h.repaidAt.Add(-(hurryShare-1)*hurryBurst)), wanted
}

// beginReading notes that a reading begins.
func (h *hurry) beginReading(now time.Time, hurried bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unread = false
	if hurried {
		h.repaidAt = latest(h.repaidAt, now).Add(hurryShare * h.pace)
	}
}

// wait sleeps until the next reading is due, and reports whether that is early.
func (h *hurry) wait(ctx context.Context, r rest) (hurried bool) {
	for {
		at, wanted := h.next(r.began)
		at = latest(at, r.earliest)
		hurried = wanted && at.Before(r.usual)
		if !hurried {
			at = r.usual
		}
		select {
		case <-ctx.Done():
			return false
		case <-h.wake:
		case <-time.After(time.Until(at)):
			return hurried
		}
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
