package grouptest

import (
	"sort"
	"time"

	"partiscope/kafka/input"
)

// none stands for no offset.
const none = -1

// partition is a log, and where the group stands on it.
type partition struct {
	input.TopicPartition
	start, end int64
	// runs cover the log from the commit on. Offsets between two runs are a compacted hole.
	runs []run
	// open has the first offset of each transaction that is open here.
	open          []openTransaction
	readCommitted bool
	poison        int64

	committed int64
	// holder is the member that the coordinator has it down for, since heldSince.
	holder    *member
	heldSince time.Duration
	// reader is the process that last took it up, and position the offset after the last record
	// that the reader has processed.
	reader   *process
	position int64
	// polled is the position at the reader's last poll.
	polled int64
	// fetchedAt is when the reader has looked up the commit, and has its first records.
	fetchedAt time.Duration
}

// run is consecutive offsets that were written in one tick.
type run struct {
	first, end  int64
	written     time.Duration
	marker      bool
	transaction *transaction
}

type transaction struct {
	aborted bool
	touched []*partition
}

type openTransaction struct {
	*transaction
	first int64
}

func (p *partition) write(now time.Duration, records int64, t *transaction) {
	if t != nil && !p.isOpen(t) {
		p.open, t.touched = append(p.open, openTransaction{t, p.end}), append(t.touched, p)
	}
	p.runs = append(p.runs, run{first: p.end, end: p.end + records, written: now, transaction: t})
	p.end += records
}

func (p *partition) isOpen(t *transaction) bool {
	for _, open := range p.open {
		if open.transaction == t {
			return true
		}
	}
	return false
}

// finish ends a transaction, with a marker in each partition that it wrote to.
func (t *transaction) finish(now time.Duration) {
	for _, p := range t.touched {
		still := p.open[:0]
		for _, open := range p.open {
			if open.transaction != t {
				still = append(still, open)
			}
		}
		p.open, p.runs = still, append(p.runs, run{first: p.end, end: p.end + 1, written: now, marker: true})
		p.end++
	}
}

// stable is the last stable offset.
func (p *partition) stable() int64 {
	if len(p.open) > 0 {
		return p.open[0].first
	}
	return p.end
}

// fetchable is the offset at which the group's fetches stop.
func (p *partition) fetchable() int64 {
	if p.readCommitted {
		return p.stable()
	}
	return p.end
}

// runsFrom returns the runs that end after an offset.
func (p *partition) runsFrom(offset int64) []run {
	return p.runs[sort.Search(len(p.runs), func(i int) bool { return p.runs[i].end > offset }):]
}

// delivers reports whether the application gets the run's offsets as records.
func (p *partition) delivers(r *run) bool {
	return !r.marker && (!p.readCommitted || r.transaction == nil || !r.transaction.aborted)
}

// read passes over up to most records, from one offset and short of another. It returns how many
// there were, and the offset after the last.
func (p *partition) read(from, limit, most int64) (records, after int64) {
	after = from
	if from >= limit {
		return 0, after
	}
	runs := p.runsFrom(from)
	for i := 0; i < len(runs) && runs[i].first < limit && records < most; i++ {
		if r := &runs[i]; p.delivers(r) {
			first := max(r.first, from)
			n := min(min(r.end, limit)-first, most-records)
			records, after = records+n, first+n
		}
	}
	return records, after
}

// nextRecord is the offset of the first record that can be fetched from an offset on. With none,
// it is where fetches stop.
func (p *partition) nextRecord(from int64) (offset int64, exists bool) {
	if records, after := p.read(from, p.fetchable(), 1); records > 0 {
		return after - 1, true
	}
	return max(from, p.fetchable()), false
}

// writtenAt is the timestamp of whatever comes first from an offset on, even a marker.
func (p *partition) writtenAt(offset int64) (at time.Duration, exists bool) {
	if runs := p.runsFrom(offset); len(runs) > 0 {
		return runs[0].written, true
	}
	return 0, false
}

func (p *partition) commit(offset int64) {
	p.committed = offset
	// A commit may be ahead of the position, by markers or the record in hand.
	if done := p.runsFrom(min(offset, p.position)); len(done) > 0 {
		p.runs = done
	} else {
		p.runs = p.runs[:0]
	}
}

// deleteBefore applies retention, and reports whether that took unread records. A reader whose
// position is gone resets it to the earliest offset.
func (p *partition) deleteBefore(written time.Duration) (lost bool) {
	for len(p.runs) > 0 && p.runs[0].written < written {
		p.start, p.runs = p.runs[0].end, p.runs[1:]
	}
	lost = p.position < p.start
	p.position = max(p.position, p.start)
	return lost
}
