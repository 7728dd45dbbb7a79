package lab

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"partiscope/kafka/input"
)

// worker is the application inside a consumer, whichever client library runs
// it: it holds partitions, processes one message at a time, and reports both.
type worker struct {
	name   string
	group  string
	timing timing
	build
	commitFirst bool
	reporter    *reporter
	// alive ends when the member is killed.
	alive context.Context
	// revokeWait ends when the run does, and cuts the revoke time short.
	revokeWait     context.Context
	skipRevokeTime context.CancelFunc
	// busy is held while a message is processed.
	busy chan struct{}
	// joined is set by its first assignment.
	joined atomic.Bool

	mu         sync.Mutex
	assignment assignment
	hang       hangState
	inHand     *task
	slow       bool
	// halted means that it takes on no more messages, as it is about to stop or to be killed.
	halted bool
	// crashPoint is set by a Crash, and closed when one more message has been processed.
	crashPoint chan struct{}
}

func (w *worker) report(r input.Report) {
	if w.alive.Err() == nil {
		r.Group, r.Member = w.group, w.name
		w.reporter.feed(&r)
	}
}

// halt ends processing for good, ahead of a clean stop.
func (w *worker) halt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.halted = true
}

// haltAfterNext ends processing after one more message, which is not marked.
func (w *worker) haltAfterNext() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.crashPoint == nil {
		w.crashPoint = make(chan struct{})
	}
	return w.crashPoint
}

func (w *worker) turnSlow(turn Turn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if turn.apply(w.slow) == w.slow {
		return
	}
	w.slow = !w.slow
	if w.slow {
		w.report(input.Report{Kind: input.ReportSlowed})
	} else {
		w.report(input.Report{Kind: input.ReportSpedUp})
	}
}

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
}
