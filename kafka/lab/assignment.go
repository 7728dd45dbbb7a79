package lab

import (
	"context"
	"time"

	"partiscope/kafka/input"
)

// This file is how a worker gains and gives up partitions.

// assignment is what a member holds in its group. The worker's lock guards it.
type assignment struct {
	// memberID is empty while it is not in the group.
	memberID   string
	generation int32
	leases     map[input.TopicPartition]*lease
	// revoking is what the revoke callback under way is giving up.
	revoking   input.Partitions
	revokeEnds time.Time
	// shrank means that its last assignment took partitions from it.
	shrank bool
}

// lease is the right to process a partition, for one assignment of it. A record
// fetched under an earlier lease is stale even if the partition has come back.
type lease struct {
	context.Context
	end context.CancelFunc
	// next is one past the last offset marked under it, or zero.
	next int64
}

// assign takes on those of the partitions that are new.
func (w *worker) assign(partitions input.Partitions, memberID string, generation int32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	added := input.Partitions{}
	for _, tp := range partitions.Sorted() {
		if w.assignment.leases[tp] == nil {
			ctx, end := context.WithCancel(w.alive)
			w.assignment.leases[tp] = &lease{Context: ctx, end: end}
			added.Add(tp)
		}
	}
	w.assignment.memberID, w.assignment.generation, w.assignment.shrank = memberID, generation, w.assignment.revoking != nil
	w.joined.Store(true)
	w.report(input.Report{Kind: input.ReportAssigned, Partitions: added, MemberID: memberID, Generation: generation})
}

func (w *worker) lease(tp input.TopicPartition) *lease {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.assignment.leases[tp]
}

// endLeases stops the processing of the partitions that pick chooses.
func (w *worker) endLeases(pick func(input.TopicPartition) bool) input.Partitions {
	ended := input.Partitions{}
	if t := w.inHand; t != nil && !t.sent && pick(t.TopicPartition) {
		w.inHand = nil // it is left for the next owner
	}
	for tp, l := range w.assignment.leases {
		if pick(tp) {
			l.end()
			delete(w.assignment.leases, tp)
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
	w.assignment.revoking, w.assignment.revokeEnds = ended, time.Now().Add(w.timing.revoke)
	if w.slow {
		w.assignment.revokeEnds = w.assignment.revokeEnds.Add(slowRevoke)
	}
	w.report(input.Report{Kind: input.ReportRevoking, Partitions: ended})
}

// spendRevokeTime returns when the revoke callback's time is up.
func (w *worker) spendRevokeTime() {
	w.mu.Lock()
	left := time.Until(w.assignment.revokeEnds)
	w.mu.Unlock()
	sleep(w.revokeWait, left)
}

// finishRevoke leaves the revoke callback, if one is under way.
func (w *worker) finishRevoke() {
	w.awaitCommitted()
	w.spendRevokeTime()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.assignment.revoking != nil {
		w.report(input.Report{Kind: input.ReportRevoked, Partitions: w.assignment.revoking})
		w.assignment.revoking = nil
	}
}

// betweenRounds reports whether a cooperative member has given partitions up, and has
// yet to finish the round that hands them on.
func (w *worker) betweenRounds() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mode == input.ModeCooperative && w.assignment.shrank && !w.hang.active()
}

// lose drops everything at once, on learning that the group has moved on.
func (w *worker) lose() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.assignment.memberID != "" {
		w.assignment.memberID = ""
		w.report(input.Report{Kind: input.ReportLost, Partitions: w.endLeases(everything)})
	}
}
