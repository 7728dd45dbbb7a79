package lab

import (
	"context"
	"time"

	"partiscope/kafka/input"
)

// This file is what a worker does with one message.

// delivery is a fetched message, with its library's two ways to commit it.
type delivery struct {
	input.Message
	// poison numbers a poison message from 1, and is zero for any other.
	poison int
	// mark leaves the message for the next periodic commit. commit sends one now.
	mark   func()
	commit func() error
}

// task is the message that a worker has in hand.
type task struct {
	delivery
	// A member that commits first has sent this one's commit, and maybe had it accepted.
	sent, committed bool
	// done is closed when work returns.
	done chan struct{}
}

func (t *task) report(kind input.ReportKind) input.Report {
	return input.Report{Kind: kind, Partitions: input.Partitions{t.Topic: {t.Partition}}, Offset: t.Offset, DeliveryCount: t.DeliveryCount}
}

// work processes one message, or gives up when ctx ends. The context must end with
// the partition's lease.
func (w *worker) work(ctx context.Context, d delivery) {
	select {
	case w.busy <- struct{}{}:
		defer func() { <-w.busy }()
	case <-ctx.Done():
		return
	}
	t := &task{delivery: d, done: make(chan struct{})}
	defer close(t.done)
	if w.commitFirst {
		if !w.commitBeforeWork(ctx, t) {
			return
		}
		ctx = w.alive // no other member will get it now
	} else if d.poison == 0 {
		w.pickUp(ctx, t)
	}
	if d.poison > 0 {
		w.oncePolling(ctx, t, func() { w.handlePoison(t) })
		// Only a stop ends the hang in this client, and then the message is left for the next.
		w.oncePolling(ctx, t, func() {})
		return
	}
	if took := w.workTime(); w.timing.poll == 0 || took < w.timing.poll {
		sleep(ctx, took)
	} else {
		w.oncePolling(ctx, t, func() { w.hangOn(t, overrunning, took) })
	}
	// The check and the mark share the lock with revoking, so a message is
	// either processed and committed by this owner, or left for the next.
	w.oncePolling(ctx, t, func() { w.finish(t) })
}

// pickUp notes the message that the member is on, unless it is hung on another.
func (w *worker) pickUp(ctx context.Context, t *task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() == nil && (w.inHand == nil || !w.hang.active()) {
		w.inHand = t
	}
}

// oncePolling calls do under the lock once the member is not hung. It reports false
// if ctx ends first. A member that has halted finishes only what it has committed.
func (w *worker) oncePolling(ctx context.Context, t *task, do func()) bool {
	for ctx.Err() == nil {
		w.mu.Lock()
		resumed := w.hang.resumed
		if resumed == nil && (!w.halted || t.committed) && ctx.Err() == nil {
			defer w.mu.Unlock()
			do()
			return true
		}
		w.mu.Unlock()
		select {
		case <-resumed:
		case <-ctx.Done():
		}
	}
	return false
}

// commitBeforeWork commits a message before the work, and reports whether to go on to that.
func (w *worker) commitBeforeWork(ctx context.Context, t *task) bool {
	for w.oncePolling(ctx, t, func() { w.inHand, t.sent = t, true }) {
		err := t.commit()
		w.mu.Lock()
		t.sent, t.committed = err == nil, err == nil
		crashing := t.committed && w.haltAtCrashPoint()
		w.mu.Unlock()
		if err == nil {
			return !crashing
		}
		sleep(ctx, retryBackoff) // a group that is rebalancing refuses commits
	}
	return false
}

// haltAtCrashPoint halts a member that a Crash is waiting for. It needs the lock.
func (w *worker) haltAtCrashPoint() bool {
	if w.crashPoint == nil || w.halted {
		return false
	}
	w.halted = true
	close(w.crashPoint)
	return true
}

// finish reports a message as processed. It needs the lock.
func (w *worker) finish(t *task) {
	w.inHand = nil
	message := t.Message
	message.Group, message.Member = w.group, w.name
	w.reporter.addTraffic(func(traffic *input.Traffic) { traffic.Processed = append(traffic.Processed, message) })
	if !t.committed && !w.haltAtCrashPoint() {
		w.markDone(t)
	}
}

func (w *worker) markDone(t *task) {
	t.mark()
	if l := w.assignment.leases[t.TopicPartition]; l != nil {
		l.next = t.Offset + 1
	}
}

// handlePoison hangs, unless the member's build has the fix. It needs the lock.
func (w *worker) handlePoison(t *task) {
	if t.poison > w.skipsPoisonUpTo {
		// The handler gives up by itself only after the deadline, which makes the loop.
		w.hangOn(t, stuck, w.timing.poll*3/2)
		return
	}
	w.inHand = nil
	w.report(t.report(input.ReportSkippedPoison))
	if !t.committed {
		w.markDone(t)
	}
}

// dropInHand gives up the message in hand for good. It needs the lock.
func (w *worker) dropInHand() {
	t := w.inHand
	w.inHand = nil
	switch {
	case t == nil:
	case t.committed:
		w.report(t.report(input.ReportSkipped))
	case t.sent:
		w.report(t.report(input.ReportDropped))
	}
}

// awaitCommitted returns once a committed message of a partition that is being revoked
// has been processed, so that the next owner's messages come after it.
func (w *worker) awaitCommitted() {
	w.mu.Lock()
	t := w.inHand
	owed := t != nil && t.sent && w.assignment.leases[t.TopicPartition] == nil
	w.mu.Unlock()
	if owed {
		<-t.done
	}
}

func (w *worker) workTime() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.slow {
		return slowFactor * max(w.timing.work, 10*time.Millisecond)
	}
	return w.timing.work
}
