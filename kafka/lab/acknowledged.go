package lab

import "slices"

// maxGaps bounds the memory of a partition that another producer writes to all the time.
const maxGaps = 16

// offsetRange is the offsets from start up to, but not including, end.
type offsetRange struct{ start, end int64 }

// acknowledged is the offsets on one partition that the broker gave to the run's records.
// It may forget some, which only means that they are read to find out whose they are.
type acknowledged struct {
	// Every offset below next was acknowledged, but for those in gaps.
	next int64
	gaps []offsetRange
}

func (a *acknowledged) add(offset int64) {
	switch {
	case offset <= a.next:
	case len(a.gaps) == maxGaps:
		a.gaps[maxGaps-1].end = offset
	default:
		a.gaps = append(a.gaps, offsetRange{a.next, offset})
	}
	a.next = max(a.next, offset+1)
}

// missing returns the parts of a log that were not acknowledged, in order.
func (a *acknowledged) missing(log offsetRange) (missing []offsetRange) {
	for _, gap := range append(slices.Clone(a.gaps), offsetRange{a.next, log.end}) {
		if gap = (offsetRange{max(gap.start, log.start), min(gap.end, log.end)}); gap.start < gap.end {
			missing = append(missing, gap)
		}
	}
	return missing
}
