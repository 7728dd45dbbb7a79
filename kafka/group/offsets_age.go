package group

import (
	"time"

	"partiscope/kafka/input"
)

// recordDate is the timestamp of the record that a partition's commit points at.
type recordDate struct {
	written time.Duration
	known   bool
}

// written returns when the oldest uncommitted record was written, if its timestamp has been found.
// The time is negative if that was before the run.
func (p *Partition) written() (at time.Duration, known bool) { return p.date.written, p.date.known }

// expireDate takes a partition's new offsets, before the partition itself is changed. It forgets
// the date once the commit moves, or the log is cut back to it.
func (p *Partition) expireDate(next *input.PartitionOffsets) {
	if next.Committed != p.Committed || next.End.Known && next.End.N <= next.Committed.N {
		p.date = recordDate{}
	}
}

// applyAges dates the commits that have not moved since the search for them began.
func (ot *offsetTracker) applyAges(ages *input.Ages) {
	for _, r := range ages.Records {
		if p := ot.partitions.byName[r.TopicPartition]; p != nil && p.Committed == input.Known(r.Offset) {
			p.date = recordDate{written: min(r.Written, ot.status.now()), known: true}
		}
	}
}

// agesPrologue returns the input that restores the dates, if there are any.
func (ot *offsetTracker) agesPrologue() []input.Timed {
	ages := &input.Ages{Group: ot.status.Name}
	for _, p := range ot.partitions.Partitions {
		if at, known := p.written(); known {
			ages.Records = append(ages.Records, input.RecordTime{Position: input.Position{TopicPartition: p.TopicPartition, Offset: p.Committed.N}, Written: at})
		}
	}
	if len(ages.Records) == 0 {
		return nil
	}
	return []input.Timed{{Input: ages}}
}
