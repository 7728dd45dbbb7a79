package verdict

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of a share group. The broker does not say which holder acknowledged a
// record, so these findings name no member, and no cause that would take one. A Reading's
// Committed is how many offsets are done with: the end less the broker's lag.

const (
	// shareStallAfter is the longest lock that a stock broker allows on a record, and half
	// as much again. By then a dead holder's records have gone to another.
	shareStallAfter = 90 * time.Second
	floorGap        = 10 * time.Second
)

// floors has the least total lag in each floorGap of the last minute, the newest first.
type floors struct {
	lags [1 + overloadAfter/floorGap]int64
	// done has how many records had been finished with by the end of each.
	done  [1 + overloadAfter/floorGap]int64
	count int
	// least is that of the stretch that began at from and is not over.
	least int64
	from  time.Duration
	// partitions is how many the totals are of, and risingSince when they began to rise.
	partitions  int
	risingSince time.Duration
}

func (f *floors) note(now time.Duration, partitions []*partition) {
	lag := totalLag(partitions)
	if len(partitions) != f.partitions || now-f.from > 3*floorGap {
		*f = floors{least: lag, from: now, partitions: len(partitions)}
	}
	if f.least = min(f.least, lag); now-f.from >= floorGap {
		copy(f.lags[1:], f.lags[:])
		copy(f.done[1:], f.done[:])
		f.done[0] = 0
		for _, p := range partitions {
			f.done[0] += p.position()
		}
		f.lags[0], f.count, f.least, f.from = f.least, min(f.count+1, len(f.lags)), lag, now
	}
}

// rising reports whether the lag has risen through each third of the minute, though work
// was done in each: without any it is a standstill, which is told in its time. Once it
// has, it takes half a minute with no rise to end that.
func (f *floors) rising(now time.Duration, noise int64) bool {
	rose := func(from, to int) bool { return f.lags[to]-f.lags[from] > noise && f.done[to] > f.done[from] }
	switch {
	case f.risingSince == 0 && f.count == len(f.lags) && rose(6, 4) && rose(4, 2) && rose(2, 0):
		f.risingSince = now - overloadAfter
	case f.lags[0] <= f.lags[3]:
		f.risingSince = 0
	}
	return f.risingSince != 0
}

func (r *review) diagnoseShare() {
	r.flapping()
	r.storm()
	r.orphans()
	r.abandonment()
	r.shareStandstills()
	r.shareGrowth()
}

func (r *review) shareStandstills() {
	standing := r.unexplained(func(p *partition) bool {
		return p.Owner != 0 && p.End != Unknown && p.pressing() && r.clock-max(p.wait.clock, p.heldClock) >= shareStallAfter
	})
	if len(standing) == 0 {
		return
	}
	since := earliestWait(standing)
	r.raise(Finding{
		Kind: Stalled, Severity: Warning, Onset: since,
		Title:    "Nothing gets acknowledged on " + partitionNames(standing),
		Evidence: fmt.Sprintf("No record there has been finished with for %s, and %s.", text.Length(r.now-since), waitingThere(standing)),
		Advice: "The holders may be hung, may not be polling, or may be busy with their other partitions. " +
			"Records that stay locked also stop the rest, once there are group.share.partition.max.record.locks of them.",
	}, standing)
}

func (r *review) shareGrowth() {
	held := where(r.partitions, func(p *partition) bool { return p.Owner != 0 && p.End != Unknown })
	// What an open transaction keeps from its readers is not their doing.
	if slices.ContainsFunc(held, func(p *partition) bool { return p.Stable != Unknown && p.blocked() }) {
		r.floors = floors{}
		return
	}
	r.floors.note(r.now, held)
	slack := noise(held, r.now)
	behind := where(held, func(p *partition) bool { return !r.explained[p] && p.lag() > noise([]*partition{p}, r.now) })
	if !r.floors.rising(r.now, slack) || len(behind) == 0 {
		return
	}
	r.raise(Finding{
		Kind: Growing, Severity: Warning, Onset: r.floors.risingSince,
		Title: "Lag keeps growing on " + partitionNames(behind),
		Evidence: fmt.Sprintf("About %.0f records a second arrive and %.0f are finished with. The lag has grown for %s, to %s.",
			totalRate(held, r.now), perSecond(r.floors.done[0]-r.floors.done[2], 2*floorGap),
			text.Length(r.now-r.floors.risingSince), text.Number(totalLag(held))),
		Advice: "Unless a holder is hung, add members, which may outnumber the partitions in a share group, or speed up processing. " +
			"If members stand idle meanwhile, look at group.share.partition.max.record.locks and max.poll.records.",
	}, behind)
}
