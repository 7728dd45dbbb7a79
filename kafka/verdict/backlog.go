package verdict

import (
	"cmp"
	"slices"
	"time"
)

// This file has the measure of waiting. An offset beyond the commit need not be a record: it may
// be a transaction's marker, an aborted record or a hole, and many consumers never commit past
// those. So a backlog is kept as the arrivals that made it, each of which is some evidence that a
// record waits.

const (
	// MarkerLag is the lag that a consumer of transactions is usually left with. A lag beyond it
	// can add to other evidence, but proves nothing.
	MarkerLag = 3
	// sureWeight is the evidence that makes a record sure. An arrival on a transactional topic
	// weighs 1, since it may have been aborted.
	sureWeight = 8
	// restAfter is longer than an open transaction can go unseen.
	restAfter    = 12 * time.Second
	keptArrivals = 2 * (sureWeight + 1)
	fewTimes     = 3
)

// arrival is the offsets that became readable between two readings.
type arrival struct {
	at         time.Duration
	from, upTo int64
	// afterRest means that the log had stood still, and was all committed. No transaction was
	// open then, so the first of these offsets is no marker.
	afterRest bool
	// inherited means that they were there at the first look.
	inherited bool
	// delivered means that what came to another partition at the same time has been read, so that
	// its transaction was not aborted.
	delivered bool
}

// topic is what a topic has shown of its markers.
type topic struct {
	partitions int
	// readUncommitted means that a commit has gone into an open transaction.
	transactional, readUncommitted bool
	// atEnd counts the commits that took in all that had arrived, and short those that came to rest a
	// marker's worth before that.
	// Of the former, passed counts those that went right up to an open transaction.
	atEnd, short, passed int
	// opens counts the transactions that were seen open, and largestOpen is the most offsets that one had.
	opens, largestOpen int64
	// delivered has the last few times at which something arrived that a commit then ended in.
	delivered [sureWeight]time.Duration
}

// plain reports whether every offset gets committed: there are no markers, or the consumers pass them.
func (t *topic) plain() bool {
	if t.transactional {
		return t.passed >= fewTimes && t.short == 0 && !t.readUncommitted
	}
	return fewTimes*t.short <= t.atEnd
}

// spansTransactions reports whether an arrival is too large to be one transaction, or two.
func (t *topic) spansTransactions(a *arrival) bool {
	return t.opens >= fewTimes && a.upTo-a.from > 4*t.largestOpen
}

// markerless reports whether many commits have shown no sign of a transaction.
func (t *topic) markerless() bool { return !t.transactional && t.short == 0 && t.atEnd >= sureWeight }

// backlog is what waits on one partition.
type backlog struct {
	topic *topic
	// arrivals are those that are not all committed, oldest first.
	arrivals []arrival
	// next is the first offset that is not committed, and readable the first that cannot be read yet.
	next, readable int64
	grewAt         time.Duration
}

func (b *backlog) size() int64 { return max(0, b.readable-b.next) }

// inherited reports whether offsets from before the first look are still waiting.
func (b *backlog) inherited() bool { return len(b.arrivals) > 0 && b.arrivals[0].inherited }

// extend moves the end of what can be read. That goes back when a transaction turns out to be open.
// calm means that no rebalance can refuse the commit of what has come.
func (b *backlog) extend(now time.Duration, readable int64, calm bool) {
	if readable > b.readable {
		if len(b.arrivals) > 0 {
			b.noteRest(now, restAfter)
		}
		rested := calm && len(b.arrivals) == 0 && now-b.grewAt >= restAfter
		b.arrivals, b.grewAt = append(b.arrivals, arrival{at: now, from: b.readable, upTo: readable, afterRest: rested}), now
		b.thin()
	} else if readable < b.readable {
		b.arrivals = slices.DeleteFunc(b.arrivals, func(a arrival) bool { return max(a.from, b.next) >= readable })
		if n := len(b.arrivals); n > 0 {
			b.arrivals[n-1].upTo = readable
		}
	}
	b.readable = readable
}

// noteRest takes where the commit stands, if nothing has arrived for so long.
func (b *backlog) noteRest(now, rest time.Duration) {
	if len(b.arrivals) == 0 {
		b.topic.atEnd++
	} else if first := &b.arrivals[0]; now-b.grewAt >= rest && b.size() <= MarkerLag && (first.from < b.next || first.inherited) {
		b.topic.short++
	}
}

// thin merges the two closest arrivals, but for the oldest, which make the evidence.
func (b *backlog) thin() {
	if len(b.arrivals) <= keptArrivals {
		return
	}
	span := func(i int) time.Duration { return b.arrivals[i+1].at - b.arrivals[i-1].at }
	closest := sureWeight + 1
	for i := closest + 1; i < keptArrivals; i++ {
		if span(i) < span(closest) {
			closest = i
		}
	}
	b.arrivals[closest+1].from = b.arrivals[closest].from
	b.arrivals = slices.Delete(b.arrivals, closest, closest+1)
}

// advance moves past the offsets below next. It returns when the newest arrival that is now all
// done with came, or zero.
func (b *backlog) advance(next int64) (newest time.Duration) {
	done := 0
	for ; done < len(b.arrivals) && b.arrivals[done].upTo <= next; done++ {
		newest = b.arrivals[done].at
	}
	endedIn := newest
	if done < len(b.arrivals) && b.arrivals[done].from < next {
		endedIn = b.arrivals[done].at
	}
	if recent := b.topic.delivered[:]; next > b.next && !slices.Contains(recent, endedIn) {
		recent[slices.Index(recent, slices.Min(recent))] = endedIn
	}
	b.next, b.arrivals = next, slices.Delete(b.arrivals, 0, done)
	for i := 0; i < len(b.arrivals) && b.topic.transactional; i++ {
		a := &b.arrivals[i]
		a.delivered = a.delivered || slices.Contains(b.topic.delivered[:], a.at)
	}
	return newest
}

// weight is how much an arrival shows that a record waits.
func (b *backlog) weight(a *arrival) int {
	untouched, large := a.from >= b.next && !a.inherited, a.upTo-max(a.from, b.next) > MarkerLag
	switch plain := b.topic.plain(); {
	case untouched && plain && (a.afterRest || large):
		return sureWeight
	case untouched && plain:
		return sureWeight / 2
	case untouched && large && (a.delivered || b.topic.spansTransactions(a)):
		return sureWeight/2 - 1
	case untouched:
		return 1
	case plain && large && b.topic.atEnd > 0:
		return sureWeight
	}
	return 0
}

// oldest is when the oldest offset that is probably a record became readable.
func (b *backlog) oldest() (at time.Duration, found bool) {
	for i := range b.arrivals {
		if a := &b.arrivals[i]; b.weight(a) > 0 || a.upTo-b.next > MarkerLag {
			return a.at, true
		}
	}
	return 0, false
}

func (b *backlog) hasRecord() bool {
	_, found := b.oldest()
	return found
}

// waitedBy reports whether an offset that is still not committed was there by about then.
func (b *backlog) waitedBy(at time.Duration) bool {
	return len(b.arrivals) > 0 && (b.arrivals[0].inherited || b.arrivals[0].at <= at+time.Second)
}

// arrivedBy counts the waiting offsets that had arrived by then.
func (b *backlog) arrivedBy(at time.Duration) (n int64) {
	for _, a := range b.arrivals {
		if a.at <= at {
			n = a.upTo - b.next
		}
	}
	return n
}

// waitingSince returns since when a record has surely been waiting on any of the partitions. One
// record on each of many is as much as many on one. notBefore gives the time from which a
// partition counts.
func waitingSince(partitions []*partition, notBefore func(*partition) time.Duration) (since time.Duration, sure bool) {
	type evidence struct {
		counts, arrived time.Duration
		weight          int
	}
	all := make([]evidence, 0, 4*sureWeight)
	for _, p := range partitions {
		for i := range min(len(p.arrivals), sureWeight+1) {
			if a := &p.arrivals[i]; p.weight(a) > 0 {
				all = append(all, evidence{max(a.at, notBefore(p)), a.at, p.weight(a)})
			}
		}
	}
	slices.SortFunc(all, func(a, b evidence) int {
		return cmp.Or(cmp.Compare(a.counts, b.counts), cmp.Compare(a.arrived, b.arrived), b.weight-a.weight)
	})
	total := 0
	for i, e := range all {
		if i > 0 && e.arrived == all[i-1].arrived {
			continue // one transaction can reach every partition
		}
		total += e.weight
		if total >= sureWeight {
			return e.counts, true
		}
	}
	return 0, false
}

func sinceAssigned(p *partition) time.Duration { return p.tenure.at }
func sinceMoved(p *partition) time.Duration    { return p.movedAt }

// waits reports whether a record surely waits on any of the partitions.
func waits(partitions ...*partition) bool {
	_, sure := waitingSince(partitions, sinceMoved)
	return sure
}
