package verdict

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/internal/prose"
)

// This file tells of a whole group that stops at once. Whatever its members then
// do, such as miss commits, hold up a rebalance or drop out, says nothing of them.

type outage struct {
	// since is when it began, or zero. told is how it was last told.
	since time.Duration
	told  Finding
	// easing is set by the first commit.
	easing              bool
	easedAt, easedClock time.Duration
}

// allQuiet reports whether several members have work, and none commits.
func (r *review) allQuiet() bool {
	sure, quiet := 0, 0
	for _, m := range r.members {
		half := r.patience(m) / 2
		// A record or two cannot accuse an owner, but they can excuse the others.
		behind := func(p *partition) bool {
			return p.reachesEnd && p.lag() > 0 && p.behindAt >= r.committedAt && r.now-p.behindAt >= half
		}
		switch {
		case r.clock-r.committedClock < half:
		case r.quietFor(m) >= half:
			sure, quiet = sure+1, quiet+1
		case slices.ContainsFunc(r.held[m.Key], behind):
			quiet++
		}
	}
	return sure > 0 && quiet > 1
}

// noteOutage takes a standstill of the whole group for an outage, unless some
// partition had stopped well before the rest.
func (r *review) noteOutage(f *Finding, standing []*partition) {
	earlier := func(p *partition) bool { return len(p.failures) > 0 && p.wait.at < r.committedAt-leastPatience/2 }
	if f.Severity > Info && !slices.ContainsFunc(r.partitions, earlier) {
		r.outage = outage{since: max(f.Onset, 1), told: *f}
		for _, p := range standing {
			r.outage.told.Affected = append(r.outage.told.Affected, p.TP)
		}
	}
}

// followOutage reports whether an outage accounts for all that stands.
func (r *review) followOutage() bool {
	o := &r.outage
	if o.since == 0 {
		return false
	}
	if !o.easing && r.committedAt == r.now {
		o.easing, o.easedAt, o.easedClock = true, r.now, r.clock
		r.startAfresh()
	}
	standing := where(r.partitions, func(p *partition) bool { return p.waiting() && !p.Unsubscribed && (!o.easing || p.wait.at < o.easedAt) })
	// The others' commits follow the first within their usual interval.
	if len(standing) == 0 || o.easing && r.clock-o.easedClock >= max(strangerPatience, 2*r.usual) {
		*o = outage{}
		return false
	}
	if !o.easing {
		r.wordOutage(standing)
	}
	r.found = append(r.found, o.told)
	for _, p := range r.partitions {
		r.explained[p] = true
	}
	return true
}

func (r *review) wordOutage(standing []*partition) {
	f, dropped := &r.outage.told, 0
	for i := range r.exits {
		if e := &r.exits[i]; e.at >= r.outage.since {
			if e.victim = true; e.dropped {
				dropped++
			}
		}
	}
	f.Affected = nil
	for _, p := range standing {
		f.Affected = append(f.Affected, p.TP)
	}
	f.Evidence = fmt.Sprintf("Nothing has been committed for %s, and %s.", prose.Length(r.now-r.committedAt), waitingThere(standing))
	if r.now-r.outage.since >= gravelySilent {
		f.Severity = Critical
	}
	if dropped > 0 {
		f.step, f.Evidence = 1, f.Evidence+" The broker has since dropped "+prose.Count(dropped, "silent member")+"."
		f.Advice = "Look for something that the members share: a database that kept them waiting beyond max.poll.interval.ms, " +
			"or a host or a network that they have all lost."
	}
}

// startAfresh holds nothing that happened in an outage against anyone.
func (r *review) startAfresh() {
	for _, p := range r.partitions {
		p.failures, p.wait.clock = nil, r.clock
	}
	for _, m := range r.members {
		m.silent, m.named, m.committedClock = false, false, r.clock
	}
}
