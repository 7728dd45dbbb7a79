package session

import "time"

// A recording keeps all its inputs, and as many checkpoints as its budget allows. So its
// seeks get slower as it gets longer, and the checkpoints must be evenly spread.

const (
	wholeBudget         = 80 << 20
	wholeBudgetPerEvent = 256
	// A large group may pass the budget to have leastCheckpoints, up to largestBudget.
	leastCheckpoints = 18
	largestBudget    = 320 << 20
	// Checkpoints closer than this, for each byte of one, would save less than they take to copy.
	wholeWorkPerByte = 2 * time.Nanosecond
)

func (h *history) budget() int {
	return max(wholeBudget+wholeBudgetPerEvent*h.events, min(leastCheckpoints*h.loading.checkpointSize, largestBudget))
}

// checkpointIsDue spaces the checkpoints so that they fill the budget just as the file ends.
func (h *history) checkpointIsDue() bool {
	l, worked := h.loading, h.worked+h.work.total
	whole := worked
	if share, known := l.reader.Progress(); known {
		whole = time.Duration(float64(worked) / share)
	}
	gaps := 1 + h.budget()/max(1, l.checkpointSize)
	return worked-l.checkpointAt >= max(whole/time.Duration(gaps), time.Duration(l.checkpointSize)*wholeWorkPerByte)
}

// thin drops checkpoints until they fit the budget: each time the one whose neighbours are closest.
func (h *history) thin() {
	for {
		var kept []*segment
		size := 0
		for i := range h.segments {
			if s := &h.segments[i]; s.start != nil {
				kept, size = append(kept, s), size+s.startSize
			}
		}
		if size <= h.budget() || len(kept) < 3 {
			return
		}
		gapWithout := func(i int) time.Duration { return kept[i+1].worked - kept[i-1].worked }
		least := 1
		for i := 2; i < len(kept)-1; i++ {
			if gapWithout(i) < gapWithout(least) {
				least = i
			}
		}
		kept[least].start, kept[least].startSize = nil, 0
	}
}
