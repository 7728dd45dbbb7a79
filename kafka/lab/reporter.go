package lab

import (
	"fmt"
	"sync"
	"time"

	"partiscope/kafka/input"
)

const (
	// trafficInterval is how long messages are gathered into one input.
	trafficInterval = 40 * time.Millisecond
	// keptBytes is how much of a key or a value is kept for display.
	keptBytes = 200
)

// reporter feeds the sink. It batches traffic, and sends what it has batched
// ahead of anything else, so that the order of things is kept.
type reporter struct {
	sink input.Sink

	mu      sync.Mutex
	traffic *input.Traffic
	muted   bool
}

func (r *reporter) feed(in input.Input) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flushLocked()
	if !r.muted {
		r.sink.Feed(in)
	}
}

func (r *reporter) notice(format string, args ...any) {
	r.feed(&input.Notice{Text: fmt.Sprintf(format, args...)})
}

func (r *reporter) addTraffic(add func(*input.Traffic)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.traffic == nil {
		r.traffic = &input.Traffic{}
		time.AfterFunc(trafficInterval, r.flush)
	}
	add(r.traffic)
}

func (r *reporter) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flushLocked()
}

func (r *reporter) flushLocked() {
	if r.traffic != nil && !r.muted {
		r.sink.Feed(r.traffic)
	}
	r.traffic = nil
}

// mute ends the reporting, so that shutting down is not told as a rebalance.
func (r *reporter) mute() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flushLocked()
	r.muted = true
}

func truncate(data []byte) string { return string(data[:min(len(data), keptBytes)]) }
