package lab

import (
	"context"
	"sync"
	"time"

	"partiscope/kafka/group"
)

// worker is the application inside a consumer, whichever client library runs
// it: it holds partitions, processes one message at a time, and reports both.
type worker struct {
	name     string
	group    string
	timing   timing
	reporter *reporter
	// alive ends when the member is killed.
	alive context.Context
	// revokeWait ends when the run does, and cuts the revoke time short.
	revokeWait     context.Context
	skipRevokeTime context.CancelFunc
	// busy is held while a message is processed.
	busy chan struct{}

	mu       sync.Mutex
	leases   map[group.TP]*lease
	memberID string
	slow     bool
	halted   bool
	// lastMessage, if set, is closed when one more message has been processed.
	lastMessage chan struct{}
	// thawed is open while the member is frozen, and nil otherwise.
	thawed chan struct{}
	// revoking is what the revoke callback under way is giving up.
	revoking   group.Partitions
	revokeEnds time.Time
}

// lease is the right to process a partition, for one assignment of it. A record
// fetched under an earlier lease is stale even if the partition has come back.
type lease struct {
	context.Context
	end context.CancelFunc
}

func (w *worker) report(r group.Report) {
	if w.alive.Err() == nil {
		r.Group, r.Member = w.group, w.name
		w.reporter.feed(group.Input{Report: &r})
	}
}

// assign takes on those of the partitions that are new.
func (w *worker) assign(partitions group.Partitions, memberID string, generation int32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	added := group.Partitions{}
	for _, tp := range partitions.Sorted() {
		if w.leases[tp] == nil {
			ctx, end := context.WithCancel(w.alive)
			w.leases[tp] = &lease{ctx, end}
			added.Add(tp)
		}
	}
	w.memberID = memberID
	w.report(group.Report{Kind: group.ReportAssigned, Partitions: added, MemberID: memberID, Generation: generation})
}

func (w *worker) lease(tp group.TP) *lease {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.leases[tp]
}

// endLeases stops the processing of the partitions that pick chooses.
func (w *worker) endLeases(pick func(group.TP) bool) group.Partitions {
	ended := group.Partitions{}
	for tp, l := range w.leases {
		if pick(tp) {
			l.end()
			delete(w.leases, tp)
			ended.Add(tp)
		}
	}
	return ended
}

func everything(group.TP) bool { return true }

// among returns a test for membership of partitions.
func among(partitions group.Partitions) func(group.TP) bool {
	set := make(map[group.TP]bool, partitions.Len())
	for _, tp := range partitions.Sorted() {
		set[tp] = true
	}
	return func(tp group.TP) bool { return set[tp] }
}

// beginRevoke enters the revoke callback. With nothing to give up there is no
// callback, as in Java's client.
func (w *worker) beginRevoke(pick func(group.TP) bool) {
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
	w.report(group.Report{Kind: group.ReportRevoking, Partitions: ended})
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
	w.spendRevokeTime()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.revoking != nil {
		w.report(group.Report{Kind: group.ReportRevoked, Partitions: w.revoking})
		w.revoking = nil
	}
}

// lose drops everything at once, on learning that the group has moved on.
func (w *worker) lose() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.memberID != "" {
		w.memberID = ""
		w.report(group.Report{Kind: group.ReportLost, Partitions: w.endLeases(everything)})
	}
}

// work processes one message and calls mark, or gives up when ctx ends. The
// context must end with the partition's lease.
func (w *worker) work(ctx context.Context, message group.Message, mark func()) {
	select {
	case w.busy <- struct{}{}:
		defer func() { <-w.busy }()
	case <-ctx.Done():
		return
	}
	sleep(ctx, w.workTime())
	// The check and the mark share the lock with revoking, so a message is
	// either processed and committed by this owner, or left for the next.
	for ctx.Err() == nil {
		w.mu.Lock()
		thawed, halted := w.thawed, w.halted
		if thawed == nil && !halted && ctx.Err() == nil {
			message.Group, message.Member = w.group, w.name
			w.reporter.addTraffic(func(t *group.Traffic) { t.Processed = append(t.Processed, message) })
			w.halted = w.lastMessage != nil
			if w.halted {
				close(w.lastMessage)
			} else {
				mark()
			}
			w.mu.Unlock()
			return
		}
		w.mu.Unlock()
		select {
		case <-thawed:
		case <-ctx.Done():
		}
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
		w.report(group.Report{Kind: group.ReportSlowed})
	} else {
		w.report(group.Report{Kind: group.ReportSpedUp})
	}
}

func (w *worker) setFrozen(frozen bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case frozen && w.thawed == nil:
		w.thawed = make(chan struct{})
		w.report(group.Report{Kind: group.ReportFrozen})
	case !frozen && w.thawed != nil:
		close(w.thawed)
		w.thawed = nil
		w.report(group.Report{Kind: group.ReportThawed})
	}
}

// awaitThaw blocks while the member is frozen. The client library's heartbeats
// go on meanwhile, as they do when a real application hangs.
func (w *worker) awaitThaw() {
	w.mu.Lock()
	thawed := w.thawed
	w.mu.Unlock()
	if thawed != nil {
		select {
		case <-thawed:
		case <-w.alive.Done():
		}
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
