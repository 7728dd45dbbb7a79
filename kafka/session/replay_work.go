package session

import (
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// segmentWork is about the longest that a seek takes, as it replays one segment.
const segmentWork = 15 * time.Millisecond

// replayWork estimates how long a segment takes to decode and apply. It is not
// timed, so that the same inputs always give the same history.
type replayWork struct {
	total, least time.Duration
	// opening is the part spent on each group's first poll and offsets, which
	// every segment must spell out again.
	opening time.Duration
	opened  map[inputStream]bool
}

// inputStream is one group's polls, or its offsets. Each line of one refers to the line before.
type inputStream struct {
	group   string
	offsets bool
}

func (w *replayWork) full() bool { return w.total >= max(segmentWork, w.least, 4*w.opening) }

func (w *replayWork) add(in input.Timed, bytes, events int, state *group.State) {
	// The figures are nanoseconds, from the benchmarks.
	decoding, applying := time.Duration(1000+20*bytes), 1500*events
	switch in := in.Input.(type) {
	case *input.Poll:
		w.open(inputStream{group: in.Group}, decoding)
		if g := state.Group(in.Group); g != nil {
			applying += 5 * len(g.Members)
			if !state.Setup.Watching() || g.Open() != nil || events > 0 { // the rest are repeats
				applying += 80*len(g.Partitions) + 500*len(g.Members)
			}
		}
	case *input.Offsets:
		w.open(inputStream{group: in.Group, offsets: true}, decoding)
		applying += 20_000 + 300*len(in.Partitions)
	case *input.Sweep:
		applying += 4000 * len(in.Groups)
	case *input.Wire:
		if g := state.Group(in.Group); g != nil {
			applying += 10 * len(g.Members)
		}
	case *input.Report:
		if g := state.Group(in.Group); g != nil {
			applying += 10*len(g.Partitions) + 30*len(g.Members) + 500*in.Partitions.Len()
		}
	}
	w.total += decoding + time.Duration(applying)
}

func (w *replayWork) open(kind inputStream, decoding time.Duration) {
	if w.opened == nil {
		w.opened = map[inputStream]bool{}
	}
	if !w.opened[kind] {
		w.opened[kind], w.opening = true, w.opening+decoding
	}
}
