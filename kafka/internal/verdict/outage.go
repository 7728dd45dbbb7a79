package verdict

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/internal/prose"
)

// This file tells of a whole group that stops at once. Whatever its members then
// do, such as miss commits, hold up a rebalance or drop out, says nothing of them.

const (
	outageTitle  = "The whole group has stopped committing"
	outageAdvice = "Look for something that the members share, such as a database that is down, or commits that fail."
)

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

// beginOutage takes a standstill of the whole group for an outage, unless some
// partition had stopped well before the rest.
func (r *review) beginOutage(since time.Duration) bool {
	earlier := func(p *partition) bool { return len(p.failures) > 0 && p.wait.at < r.committedAt-leastPatience/2 }
	if slices.ContainsFunc(r.partitions, earlier) {
		return false
	}
	r.outage = outage{since: max(since, 1), told: Finding{Kind: Stalled, Severity: Warning, Onset: since, Title: outageTitle, Advice: outageAdvice}}
	return true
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
	r.found, r.churning = append(r.found, o.told), true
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
	f.Evidence = fmt.Sprintf("Its commits have stood for %s, and %s.", prose.Length(r.now-r.outage.since), waitingThere(standing))
	if r.now-r.outage.since >= gravelySilent {
		f.Severity = Critical
	}
	if r.group.Stage == Joining {
		f.Evidence += " A rebalance waits for its members too."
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
