package verdict

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Growth is judged for a member as a whole, since Java drains one partition while the next waits,
// and just after its commits, so that the sawtooth does not count.

const (
	// Lag that has risen for growingAfter may be a burst. After overloadAfter it is not.
	growingAfter  = 30 * time.Second
	overloadAfter = time.Minute

	troughGap   = 4 * time.Second
	keptTroughs = 40
)

// flow compares what comes to a member's partitions with what it commits.
type flow struct {
	// arrived counts the offsets added to its logs, and done those that it committed. pulse measures arrived.
	arrived, done int64
	pulse         meter
	samples       []trough
	burst         int64

	// behind is set from when its lag is seen to rise until it is seen to cope. It rose from since
	// to until, and inflow and capacity are the rates in that time.
	behind, copes    bool
	since, until     time.Duration
	inflow, capacity float64
	// keptUp is the rate that it last sustained with no rise, or zero.
	keptUp float64
}

// trough is a member's flow just after a commit.
type trough struct {
	at            time.Duration
	arrived, done int64
	// burst is the most that arrived at once since the trough before.
	burst int64
	// caughtUp means that all its lag was new, or could not be read.
	caughtUp bool
}

func (t trough) lag() int64 { return t.arrived - t.done }

func (s *symptoms) noteFlow(m *member, t tally) {
	f := &m.flow
	f.done += t.records
	last := trough{s.now, f.arrived, f.done, f.burst, !slices.ContainsFunc(m.work, func(p *partition) bool {
		oldest, found := p.oldest()
		return found && oldest < s.now && (p.topic.plain() || p.size() > MarkerLag)
	})}
	f.burst = 0
	// What piles up in a rebalance or an outage is not the member's doing.
	if n := len(f.samples); n > 0 && max(s.roundEnded, s.trustedFrom) >= f.samples[n-1].at || m.silent {
		f.samples = f.samples[:0]
	} else if n >= 2 && f.samples[n-1].at-f.samples[n-2].at < troughGap {
		last.burst, last.caughtUp = max(last.burst, f.samples[n-1].burst), last.caughtUp || f.samples[n-1].caughtUp
		f.samples = f.samples[:n-1]
	} else if n == keptTroughs {
		f.samples = slices.Delete(f.samples, 0, 1)
	}
	f.samples = append(f.samples, last)

	// A reading comes a little after the commit, and several consumers may be out of step.
	slack := readingDelay + s.now - s.readAt
	if m == s.anyone {
		slack += s.timing.pace()
	}
	noise := int64(f.pulse.rate(s.now, f.arrived) * slack.Seconds())
	for _, earlier := range f.samples {
		noise = max(noise, earlier.burst)
	}
	first, from := f.samples[0], f.lastLow(noise/2)
	if began := max(m.arrivedAt, s.firstRead); s.now-began < keptTroughs*troughGap && s.roundEnded <= began {
		first = trough{at: began}
	}
	upToDate := t.oldestLeft == 0 || s.now-t.oldestLeft < slack || len(f.samples) > 2
	arrived, done := last.arrived-first.arrived, last.done-first.done
	if from == last && upToDate && !m.busy() && last.at-first.at >= classicHeartbeat && 5*done >= 4*arrived {
		f.keptUp = perSecond(min(arrived, done), last.at-first.at)
	}
	if m.busy() && f.rising(from, noise) {
		if !f.behind {
			f.behind, f.copes, f.since = true, false, from.at
		}
		f.until, f.inflow, f.capacity = s.now, perSecond(last.arrived-from.arrived, s.now-from.at), perSecond(last.done-from.done, s.now-from.at)
	} else if !m.busy() && (!f.behind || from == last) || f.falling(noise) {
		f.behind, f.copes = false, true
	}
}

// noteLongerBatch finds a rise between two commits. A member that falls behind takes ever larger
// batches, so its troughs come too seldom to show one.
func (s *symptoms) noteLongerBatch(m *member) {
	f, inflow := &m.flow, m.flow.pulse.rate(s.now, m.flow.arrived)
	slowBefore := m.busy() && m.committedBefore != 0 && m.batch > 0
	slowerNow := s.now-max(m.committedAt, s.roundEnded) > max(m.lastWait, 2*s.timing.commitInterval(), leastPatience) && !m.silent
	if !slowBefore || !slowerNow || inflow < m.speed*3/2 {
		return
	}
	if !f.behind {
		f.behind, f.copes, f.since = true, false, m.committedBefore
	}
	f.until, f.inflow, f.capacity = s.now, inflow, m.speed
}

// lastLow returns the last trough that was about as low as any.
func (f *flow) lastLow(margin int64) (low trough) {
	lowest := slices.MinFunc(f.samples, func(a, b trough) int { return cmp.Compare(a.lag(), b.lag()) })
	for _, t := range f.samples {
		if t.lag() <= lowest.lag()+margin || t.caughtUp {
			low = t
		}
	}
	return low
}

// before returns the last trough up to then, or else the first.
func (f *flow) before(at time.Duration) trough {
	found := f.samples[0]
	for _, t := range f.samples {
		if t.at <= at {
			found = t
		}
	}
	return found
}

// rising reports whether the lag has risen through both halves of the time since from, by more than
// chance explains, and still is rising. One step up is a burst.
func (f *flow) rising(from trough, noise int64) bool {
	last := f.samples[len(f.samples)-1]
	middle, recent := f.before((from.at+last.at)/2+troughGap), f.before(last.at-2*troughGap)
	steady := middle.lag()-from.lag() > noise && last.lag()-middle.lag() > noise && last.lag() > recent.lag()
	return last.at-from.at >= growingAfter && steady && float64(last.lag()-from.lag()) > chance(last.arrived-from.arrived)
}

// falling reports whether the lag has come down from its peak, or has not risen for long.
func (f *flow) falling(noise int64) bool {
	first, last := f.samples[0], f.samples[len(f.samples)-1]
	peak := slices.MaxFunc(f.samples, func(a, b trough) int { return cmp.Compare(a.lag(), b.lag()) })
	fell := float64(peak.lag()-last.lag()) > float64(noise)+chance(last.arrived-peak.arrived)
	level := last.at-first.at >= 2*overloadAfter && last.lag() <= f.before(last.at-2*overloadAfter).lag() && last.lag() <= first.lag()+noise
	return fell && last.at-peak.at >= growingAfter/2 || level
}

// chance is how far a count of random arrivals is seldom off.
func chance(n int64) float64 { return 2.5 * math.Sqrt(float64(max(n, 0))) }
