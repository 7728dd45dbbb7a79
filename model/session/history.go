package session

import (
	"slices"
	"sort"
	"sync"
	"time"

	"partiscope/kafka/group"
	"partiscope/model/record"
)

// The segments of a large group are longer, or their checkpoints would take all
// the memory: they take at least so long to replay for each byte of one.
const (
	liveWork         = 2 * segmentWork // fewer checkpoints leave room for a longer history
	liveWorkPerByte  = 40 * time.Nanosecond
	wholeWorkPerByte = 8 * time.Nanosecond
)

// A live history drops its start to stay within its budget. A whole recording
// drops checkpoints instead, and its seeks get slower.
const (
	liveBudget          = 8 << 20
	liveBudgetPerRow    = 12 << 10
	wholeBudget         = 256 << 20
	wholeBudgetPerEvent = 256
)

// history is the inputs of a run, with checkpoints to replay them from. A
// position in it is a number of inputs applied. One goroutine adds to it, and any
// may read.
type history struct {
	// loading is set for a recording, of which no input is dropped.
	loading *loading

	mu       sync.Mutex
	segments []segment
	end      int
	from, to time.Duration
	stops    stops
	// abandoned means that nothing is kept any more.
	abandoned bool

	// These belong to the goroutine that adds.
	encoder record.Encoder
	work    replayWork
	events  int
	// wire is the size of the open segment's messages, which checkpoints keep alive.
	wire int
	// thinned is how often half of the checkpoints have been dropped.
	thinned int
}

// add appends an input, given the State after it and how many events it gave.
func (h *history) add(in group.Input, events int, state *group.State) {
	if in == (group.Input{At: in.At}) {
		in.Traffic = &group.Traffic{} // it too only moves the clock, and can be encoded
	}
	h.mu.Lock()
	if h.end == 0 {
		h.segments, h.from = []segment{{start: &group.State{}}}, state.Now
	}
	open := &h.segments[len(h.segments)-1]
	before := len(open.lines)
	open.lines = must(h.encoder.Append(open.lines, in))
	h.end, h.to = h.end+1, state.Now
	worthAStop := events
	if c := in.Cue; c != nil && (c.Kind == group.CueMet || c.Kind == group.CueUnmet) {
		worthAStop-- // an expectation is for the scenario's author
	}
	h.stops.note(h.end, worthAStop, state)
	h.mu.Unlock()

	h.events += events
	if in.Wire != nil {
		h.wire += inputSize(in)
	}
	if h.work.add(in, len(open.lines)-before, events, state); h.work.full() {
		h.checkpoint(state)
	}
}

// checkpoint ends the open segment, and starts the next at state.
func (h *history) checkpoint(state *group.State) {
	last := len(h.segments) - 1
	lines, size := h.segments[last].lines, state.CheckpointSize()
	packed, next := pack(lines), segment{first: h.end, from: state.Now}
	if h.keepsStart(last + 1) {
		next.start, next.startSize = state.Checkpoint(), size+h.wire
	}
	h.wire = 0

	h.mu.Lock()
	defer h.mu.Unlock()
	full := &h.segments[last]
	full.lines, full.packed, full.length = nil, packed, len(lines)
	h.segments = append(h.segments, next)
	least := max(liveWork, time.Duration(size)*liveWorkPerByte)
	if h.loading != nil {
		least = time.Duration(size) * wholeWorkPerByte
		h.thin()
	} else {
		h.trim(state)
	}
	h.encoder, h.work = record.Encoder{}, replayWork{least: least}
}

func (h *history) keepsStart(segment int) bool { return segment%(1<<h.thinned) == 0 }

func (h *history) thin() {
	size := 0
	for _, s := range h.segments {
		size += s.startSize
	}
	if size <= wholeBudget+wholeBudgetPerEvent*h.events {
		return
	}
	h.thinned++
	for i := range h.segments {
		if !h.keepsStart(i) {
			h.segments[i].start, h.segments[i].startSize = nil, 0
		}
	}
}

func (h *history) trim(state *group.State) {
	excess := h.stops.size() - liveBudget
	for _, g := range state.AllGroups() {
		excess -= liveBudgetPerRow * len(g.Rows)
	}
	for _, s := range h.segments {
		excess += s.size()
	}
	// The last segment has nothing in it yet.
	for excess > 0 && len(h.segments) > 2 {
		excess -= h.segments[0].size()
		h.segments = slices.Delete(h.segments, 0, 1)
		h.from = h.segments[0].from
	}
	h.stops.dropUpTo(h.segments[0].first)
	h.stops.dropGroupsUpTo(h.segments[0].first, state.Fleet)
}

func (h *history) span() (from, to time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.from, h.to
}

// holding returns the segment that has the input after a position, if any does.
func (h *history) holding(position int) (segment, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := sort.Search(len(h.segments), func(i int) bool { return h.segments[i].first > position }) - 1
	if at < 0 || position >= h.end {
		return segment{}, false
	}
	return h.segments[at], true
}

// route returns the last checkpoint that is not beyond a goal, or else the oldest,
// and how many checkpoints lie between position and the goal. That is negative if
// position has been dropped. The segment has no start if nothing is held.
func (h *history) route(position int, beyond func(segment) bool) (best segment, passed int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, s := range h.segments {
		if i > 0 && beyond(s) {
			break
		}
		if s.start != nil {
			if best = s; s.first > position {
				passed++
			}
		}
	}
	if len(h.segments) > 0 && position < h.segments[0].first {
		return best, -1
	}
	return best, passed
}
