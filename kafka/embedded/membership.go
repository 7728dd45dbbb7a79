package embedded

import (
	"context"
	"sync"
	"time"
)

// maxMembershipLock frees the lock of a client that is gone before its answer.
const maxMembershipLock = 250 * time.Millisecond

// membershipLock keeps joins and leaves back while the broker makes a leave and a join of
// its own. One that came in between would have kfake assign without that member. It is a
// channel, so that closing the broker need not wait in line behind hundreds of members.
type membershipLock struct {
	held    chan struct{}
	closing <-chan struct{}
}

func newMembershipLock(ctx context.Context) membershipLock {
	return membershipLock{held: make(chan struct{}, 1), closing: ctx.Done()}
}

func (m membershipLock) lock() (unlock func()) {
	select {
	case m.held <- struct{}{}:
	case <-m.closing:
		return func() {}
	}
	release := sync.OnceFunc(func() { <-m.held })
	timer := time.AfterFunc(maxMembershipLock, release)
	return func() {
		timer.Stop()
		release()
	}
}
