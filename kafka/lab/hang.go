package lab

import (
	"time"

	"partiscope/kafka/input"
)

// hangReasons is a set of reasons for which a member's application does not poll.
type hangReasons int

const (
	frozen      hangReasons = 1 << iota
	stuck                   // on a poison message
	overrunning             // on a message that takes longer than the poll interval

	onMessage = stuck | overrunning
)

// hangState says whether a member's application has stopped polling. The worker's lock guards it.
type hangState struct {
	reasons hangReasons
	// resumed is open while there are reasons, and nil otherwise.
	resumed chan struct{}
	// began is sent to when the member stops polling.
	began chan struct{}
	// since is when it last stopped polling, and until when it will be done with the message that it hangs on.
	since, until time.Time
}

func (h *hangState) active() bool { return h.reasons != 0 }

func (h *hangState) has(reasons hangReasons) bool { return h.reasons&reasons != 0 }

// set is the one place where a member stops or resumes polling.
func (h *hangState) set(reasons hangReasons) {
	switch {
	case reasons != 0 && !h.active():
		h.resumed, h.since = make(chan struct{}), time.Now()
		select {
		case h.began <- struct{}{}:
		default:
		}
	case reasons == 0 && h.active():
		close(h.resumed)
		h.resumed = nil
	}
	h.reasons = reasons
}

// hangOn makes the member hang on a message for that long. It needs the lock.
func (w *worker) hangOn(t *task, reason hangReasons, length time.Duration) {
	if w.halted {
		return // it is stopping, which ends any hang
	}
	w.inHand, w.hang.until = t, time.Now().Add(length)
	if reason == stuck {
		w.report(t.report(input.ReportStuck))
	} else {
		w.report(input.Report{Kind: input.ReportOverrunning})
	}
	w.hang.set(w.hang.reasons | reason)
}

// release ends a hang on a message.
func (w *worker) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hang.has(onMessage) {
		w.report(input.Report{Kind: input.ReportReleased})
		w.hang.set(w.hang.reasons &^ onMessage)
	}
}

func (w *worker) setFrozen(on bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch was := w.hang.has(frozen); {
	case on && !was:
		w.report(input.Report{Kind: input.ReportFrozen})
		w.hang.set(w.hang.reasons | frozen)
	case was && !on:
		w.report(input.Report{Kind: input.ReportThawed})
		w.hang.set(w.hang.reasons &^ frozen)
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
	if w.hang.resumed == nil {
		return alreadyClosed
	}
	return w.hang.resumed
}

var alreadyClosed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()
