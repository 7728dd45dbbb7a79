package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// Lag is judged for a member as a whole, since Java drains one partition while the
// next waits, and just after its commits, so that the sawtooth does not count.

const (
	// Lag that has risen for growingAfter may be a burst. After overloadAfter it is not.
	growingAfter  = 30 * time.Second
	overloadAfter = time.Minute

	troughGap   = 4 * time.Second
	keptTroughs = 32
)

// trough is a member's inflow and outflow just after a commit.
type trough struct {
	at              time.Duration
	inflow, outflow int64
	// coped is its inflow a second then, if it was keeping up.
	coped float64
	// busy means that the commit left a backlog.
	busy bool
}

func (t trough) lag() int64 { return t.inflow - t.outflow }

// growth is a partition's part in an owner's overload. It stays with the partition
// until an owner is seen to cope.
type growth struct {
	since    time.Duration
	severity Severity
	cause    Cause
	hot      bool
	// slowed means that its owner had kept up with as much.
	slowed bool
	// inflow is what its owner got a second, and capacity what it processed.
	inflow, capacity float64
}

// noise is how far a trough can be off because the reading came after the commit.
func noise(held []*partition, now time.Duration) int64 {
	return int64(2*totalRate(held, now)) + MarkerLag*int64(len(held))
}

func (r *review) noteTrough(m *member) {
	held, next := r.held[m.Key], trough{at: r.now, inflow: m.inflow, outflow: m.outflow, busy: m.busy}
	if !m.busy {
		next.coped = totalRate(held, r.now)
	}
	// What piles up while an eager group stands still is the rebalance's doing.
	if n := len(m.troughs); n > 0 && r.group.Eager && r.changedAt >= m.troughs[n-1].at {
		m.troughs = nil
	}
	if n := len(m.troughs); n >= 2 && m.troughs[n-1].at-m.troughs[n-2].at < troughGap {
		m.troughs = m.troughs[:n-1]
	}
	m.troughs = append(m.troughs[max(0, len(m.troughs)-keptTroughs+1):], next)

	stalled := slices.ContainsFunc(held, func(p *partition) bool { return len(p.failures) > 0 })
	if from, rising := m.rising(noise(held, r.now)); rising && m.busy && !stalled {
		r.noteGrowth(m, from)
		return
	}
	earlier := m.troughBefore(r.now - growingAfter)
	caughtUp := !m.busy && totalLag(held) <= 2*noise(held, r.now)
	for _, p := range held {
		if caughtUp || earlier.at >= p.tenure.at && earlier.at <= r.now-growingAfter && next.lag() <= earlier.lag() {
			p.growth = growth{}
		}
	}
}

// troughBefore is the last trough up to then, or else the first.
func (m *member) troughBefore(at time.Duration) trough {
	found := m.troughs[0]
	for _, t := range m.troughs {
		if t.at <= at {
			found = t
		}
	}
	return found
}

// rising reports whether the floor of the lag has risen through both halves of the
// time since it was last low, and still is rising. One step up is not growth, nor are two
// if the member had caught up just before.
func (m *member) rising(noise int64) (from trough, rising bool) {
	lowest := slices.MinFunc(m.troughs, func(a, b trough) int { return cmp.Compare(a.lag(), b.lag()) })
	for _, t := range m.troughs {
		if t.lag() <= lowest.lag()+noise/2 {
			from = t
		}
	}
	last := m.troughs[len(m.troughs)-1]
	middle, recent := m.troughBefore((from.at+last.at)/2+troughGap), m.troughBefore(last.at-2*troughGap)
	goesOn := recent.busy && last.lag() > recent.lag()
	return from, last.at-from.at >= growingAfter && middle.lag()-from.lag() > noise && last.lag()-middle.lag() > noise && goesOn
}

// noteGrowth marks the partitions of a member that has been falling behind.
func (r *review) noteGrowth(m *member, from trough) {
	held := r.held[m.Key]
	g := growth{since: from.at, inflow: totalRate(held, r.now), capacity: perSecond(m.outflow-from.outflow, r.now-from.at)}
	if g.inflow <= g.capacity {
		return // the burst is over
	}
	if before := m.troughBefore(from.at - rateWindow); before.at <= from.at-rateWindow {
		g.slowed = before.coped >= max(0.85*g.inflow, 1.2*g.capacity)
	}
	if r.now-from.at >= overloadAfter {
		g.severity = Warning
	}
	hot := where(held, func(p *partition) bool { return p.rate(r.now) > 0.8*g.capacity && r.standsOut(p) })
	fed := where(held, func(p *partition) bool { return p.rate(r.now) > g.inflow/float64(4*len(held)) })
	switch {
	case len(hot) > 0:
		g.cause = HotPartition
	case r.outdone(g):
	case len(fed) > 1:
		g.cause = TooFewMembers
	default:
		g.cause = TooFewPartitions
	}
	for _, p := range held {
		was := p.growth
		p.growth = g
		p.growth.hot, p.growth.severity = slices.Contains(hot, p), max(g.severity, was.severity)
		if was.since != 0 {
			p.growth.since, p.growth.slowed = was.since, was.slowed
		}
	}
}

// standsOut reports whether a partition gets far more than most in its topic.
func (r *review) standsOut(p *partition) bool {
	if r.rates == nil {
		r.rates = map[string][]float64{}
		for _, p := range r.partitions {
			r.rates[p.Topic] = append(r.rates[p.Topic], p.rate(r.now))
		}
		for _, rates := range r.rates {
			slices.Sort(rates)
		}
	}
	rates := r.rates[p.Topic]
	return len(rates) == 1 || p.rate(r.now) > 2.5*rates[(len(rates)-1)/2]
}

// outdone reports whether another member keeps up with as much, so that neither the
// load nor the number of members explains the growth.
func (r *review) outdone(g growth) bool {
	return slices.ContainsFunc(r.members, func(m *member) bool {
		held := r.held[m.Key]
		keepsUp := m.committed && !m.busy && r.clock-m.busyClock > growingAfter && !m.silent
		return keepsUp && totalRate(held, r.now) >= max(0.8*g.inflow, 1.3*g.capacity)
	})
}

func (r *review) growth() {
	behind := r.unexplained(func(p *partition) bool { return p.growth.since != 0 && !p.Unsubscribed })
	if len(behind) == 0 {
		return
	}
	// The hot ones come first.
	slices.SortStableFunc(behind, func(a, b *partition) int { return cmp.Compare(rank(b.growth.hot), rank(a.growth.hot)) })
	p, g := behind[0], behind[0].growth
	f := Finding{Kind: Growing, Cause: g.cause, Onset: r.now}
	for _, p := range behind {
		f.Severity, f.Onset = max(f.Severity, p.growth.severity), min(f.Onset, p.growth.since)
		if !g.hot && p.growth.cause == TooFewMembers {
			f.Cause = TooFewMembers
		}
	}
	lag := text.Number(totalLag(behind))
	f.Title = "Lag keeps growing on " + partitionNames(behind)
	f.Evidence = fmt.Sprintf("A member gets about %.0f messages a second and processes %.0f, so the lag has grown to %s.", g.inflow, g.capacity, lag)
	switch f.Cause {
	case HotPartition:
		hot := where(behind, func(p *partition) bool { return p.growth.hot })
		f.Title = partitionNames(hot) + text.Agree(len(hot), " is hot: it gets", " are hot: each gets") + " more than a member can process"
		f.Evidence = fmt.Sprintf("About %.0f messages a second arrive on %s, and its owner processes %.0f. Its lag has grown to %s.",
			p.rate(r.now), p.Name(), g.capacity, text.Number(p.lag()))
		if starved := behind[len(hot):]; len(starved) > 0 {
			f.Evidence += " " + partitionNames(starved) + text.Agree(len(starved), " waits", " wait") + " behind it."
		}
		f.Advice = "More members cannot help, as a partition has one owner. Look for a hot key and spread it, or speed up processing."
	case TooFewMembers:
		f.Title, f.Advice = "Lag keeps growing: the group has too few members", r.moreMembers(g.capacity)
	case TooFewPartitions:
		f.Title = "Lag keeps growing, and each of these partitions has a member to itself"
		f.Advice = "More members cannot help. Speed up processing, or add partitions and then members."
	default:
		f.Evidence += " Another member keeps up with as much."
		f.Advice = "Either that member is slower than the rest, or these partitions' messages take longer. See whether the lag follows them when they move."
	}
	if g.slowed && f.Cause != "" {
		f.Title = "Lag keeps growing: processing has become slower"
		f.Evidence += " It kept up with as much before."
		f.Advice = "First find what has slowed it, such as a database, which more members would only load further. Failing that: " + f.Advice
	}
	r.raise(f, behind)
}

func (r *review) moreMembers(capacity float64) string {
	read := where(r.partitions, func(p *partition) bool { return !p.Unsubscribed })
	needed := max(len(r.members)+1, int(math.Ceil(totalRate(read, r.now)/max(capacity, 0.01))))
	what := "members"
	if r.streams() {
		what = "instances or num.stream.threads"
	}
	if needed > len(read) {
		return fmt.Sprintf("Add %s, up to one for each of the %d partitions. That will not be enough, so speed up processing too.", what, len(read))
	}
	return fmt.Sprintf("Add %s, or speed up processing. It takes at least %d to keep up, and there are %d partitions.", what, needed, len(read))
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}
