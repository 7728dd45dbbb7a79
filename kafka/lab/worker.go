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
	// hung is sent to when the member stops polling.
	hung chan struct{}
	// joined is set by its first assignment.
	joined atomic.Bool

	mu         sync.Mutex
	leases     map[input.TopicPartition]*lease
	memberID   string
	generation int32
	inHand     *task
	slow       bool
	halted     bool
	// lastMessage, if set, is closed when one more message has been processed.
	lastMessage chan struct{}
	// resumed is open while there are hangs, and nil otherwise.
	hangs   hang
	resumed chan struct{}
	// hungSince is when it last stopped polling, and hangEnds when it will be done
	// with the message that it hangs on.
	hungSince, hangEnds time.Time
	// revoking is what the revoke callback under way is giving up.
	revoking   input.Partitions
	revokeEnds time.Time
	// revoked means that its last assignment took partitions from it.
	revoked bool
}

// lease is the right to process a partition, for one assignment of it. A record
// fetched under an earlier lease is stale even if the partition has come back.
type lease struct {
	context.Context
	end context.CancelFunc
	// next is one past the last offset marked under it, or zero.
	next int64
}

func (w *worker) report(r input.Report) {
	if w.alive.Err() == nil {
		r.Group, r.Member = w.group, w.name
		w.reporter.feed(&r)
	}
}

// assign takes on those of the partitions that are new.
func (w *worker) assign(partitions input.Partitions, memberID string, generation int32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	added := input.Partitions{}
	for _, tp := range partitions.Sorted() {
		if w.leases[tp] == nil {
			ctx, end := context.WithCancel(w.alive)
			w.leases[tp] = &lease{Context: ctx, end: end}
			added.Add(tp)
		}
	}
	w.memberID, w.generation, w.revoked = memberID, generation, w.revoking != nil
	w.joined.Store(true)
	w.report(input.Report{Kind: input.ReportAssigned, Partitions: added, MemberID: memberID, Generation: generation})
}

func (w *worker) lease(tp input.TopicPartition) *lease {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.leases[tp]
}

// endLeases stops the processing of the partitions that pick chooses.
func (w *worker) endLeases(pick func(input.TopicPartition) bool) input.Partitions {
	ended := input.Partitions{}
	if t := w.inHand; t != nil && !t.sent && pick(t.TopicPartition) {
		w.inHand = nil // it is left for the next owner
	}
	for tp, l := range w.leases {
		if pick(tp) {
			l.end()
			delete(w.leases, tp)
			ended.Add(tp)
		}
	}
	return ended
}

func everything(input.TopicPartition) bool { return true }

// among returns a test for membership of partitions.
func among(partitions input.Partitions) func(input.TopicPartition) bool {
	set := make(map[input.TopicPartition]bool, partitions.Len())
	for _, tp := range partitions.Sorted() {
		set[tp] = true
	}
	return func(tp input.TopicPartition) bool { return set[tp] }
}

// beginRevoke enters the revoke callback. With nothing to give up there is no
// callback, as in Java's client.
func (w *worker) beginRevoke(pick func(input.TopicPartition) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	ended := w.endLeases(pick)
	if ended.Len() == 0 {
		return
	}
	w.revoking, w.revokeEnds = ended, time.Now().Add(w.timing.revoke)
	if w.slow {
		w.revokeEnds = w.revokeEnds.Add(slowRevoke)
	}
	w.report(input.Report{Kind: input.ReportRevoking, Partitions: ended})
}

// spendRevokeTime returns when the revoke callback's time is up.
func (w *worker) spendRevokeTime() {
	w.mu.Lock()
	left := time.Until(w.revokeEnds)
	w.mu.Unlock()
	sleep(w.revokeWait, left)
}

// finishRevoke leaves the revoke callback, if one is under way.
func (w *worker) finishRevoke() {
	w.awaitCommitted()
	w.spendRevokeTime()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.revoking != nil {
		w.report(input.Report{Kind: input.ReportRevoked, Partitions: w.revoking})
		w.revoking = nil
	}
}

// betweenRounds reports whether a cooperative member has given partitions up, and has
// yet to finish the round that hands them on.
func (w *worker) betweenRounds() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mode == input.ModeCooperative && w.revoked && w.hangs == 0
}

// lose drops everything at once, on learning that the group has moved on.
func (w *worker) lose() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.memberID != "" {
		w.memberID = ""
		w.report(input.Report{Kind: input.ReportLost, Partitions: w.endLeases(everything)})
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
	if w.lastMessage == nil {
		w.lastMessage = make(chan struct{})
	}
	return w.lastMessage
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

func (w *worker) setFrozen(on bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch was := w.hangs&frozen != 0; {
	case on && !was:
		w.report(input.Report{Kind: input.ReportFrozen})
		w.setHangs(w.hangs | frozen)
	case was && !on:
		w.report(input.Report{Kind: input.ReportThawed})
		w.setHangs(w.hangs &^ frozen)
	}
}

// awaitPolling blocks while the member is hung. The client library's heartbeats
// go on meanwhile, as they do when a real application hangs.
func (w *worker) awaitPolling() {
	select {
	case <-w.polling():
	case <-w.alive.Done():
	}
}

// polling returns a channel that is closed once the member is not hung.
func (w *worker) polling() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.resumed == nil {
		return alreadyClosed
	}
	return w.resumed
}

var alreadyClosed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
}
