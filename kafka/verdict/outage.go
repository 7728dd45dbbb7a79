package verdict

import (
	"slices"
	"time"
)

// This file follows times in which the whole group stops. What its members then do, such as miss
// commits, hold up a rebalance or drop out, says nothing of them.

// requestTimeout is for how long most clients wait on a broker that does not answer.
const requestTimeout = 30 * time.Second

// gap is the last time in which the brokers' answers failed.
type gap struct {
	// until is zero while it lasts.
	from, until time.Duration
	// coordinator means that the group could not even be described.
	coordinator bool
	// committed is the group's total at from, and rate how fast that had been growing.
	committed int64
	rate      float64
}

// noteTrouble takes a request that failed, or that is long overdue.
func (s *symptoms) noteTrouble(coordinator bool) {
	if s.gap.from == 0 || s.gap.until != 0 && !s.recovering() {
		s.gap = gap{from: max(s.readAt, 1), committed: s.committed, rate: s.outflow.rate(s.readAt, s.committed)}
	}
	s.gap.until, s.gap.coordinator = 0, s.gap.coordinator || coordinator
}

// noteUnreadable takes a time that has just ended, in which a partition's leader did not answer.
func (s *symptoms) noteUnreadable(from time.Duration) {
	if !s.recovering() {
		s.gap = gap{from: from}
	}
	s.gap.until = s.now
}

// recovering reports whether clients may still be getting over the gap. One that hung on the
// broker learns only from a timeout, and its session ends meanwhile.
func (s *symptoms) recovering() bool {
	g := &s.gap
	session, _ := s.timing.session()
	grace := max(session, requestTimeout) + leastPatience
	if !g.coordinator {
		grace = min(grace, 2*(g.until-g.from)) // a leader that is slow for a moment troubles nobody for long
	}
	return g.from != 0 && (g.until == 0 || s.now < g.until+grace)
}

// excused reports whether the brokers may be why a member has not committed.
func (s *symptoms) excused(m *member) bool {
	hitByGap := s.recovering() && m.arrivedAt <= max(s.gap.until, s.readAt) && (s.gap.until == 0 || m.committedAfter < s.gap.until)
	stoppedBefore := m.silent || m.quietSince != 0 && m.quietSince+s.timing.missedAfter() < s.gap.from
	return !stoppedBefore && (hitByGap || slices.ContainsFunc(m.work, (*partition).unreadable))
}

// stoppedWithCoordinator reports whether commits fell far short through a gap. If they went on, the
// fault was on this side.
func (s *symptoms) stoppedWithCoordinator() bool {
	g := &s.gap
	due := g.rate * (s.now - g.from - s.timing.pace()).Seconds()
	resumed := s.committedAt != 0 && s.committedAfter >= g.until
	// The same broker may lead partitions, and stay down after another has become the coordinator.
	stillDown := slices.ContainsFunc(s.noted, func(p *partition) bool { return p.unreadable() && p.logChange.unreadableAt <= g.until })
	done := float64(s.committed - g.committed)
	fellShort := s.now-g.from >= s.timing.patience() && due > 2*MarkerLag && done < due/2
	// With too little traffic to tell by, the same processes that have to join again tell it.
	expired := done <= g.rate*(s.now-g.from).Seconds()/2+MarkerLag && slices.ContainsFunc(s.exits, func(e *exit) bool {
		return e.excused && e.at > g.from && !e.committedOnClose && !e.restarted && e.lookalike()
	})
	return g.coordinator && (s.recovering() || stillDown) && !resumed && (fellShort || expired)
}

// outage is a time in which several members have had work, and none has committed.
type outage struct {
	// since is zero if there is none. dropped counts the silent members that the broker has removed.
	since   time.Duration
	dropped int
}

// endOutage gives everyone a fresh start at the first commit, which the others soon follow.
func (s *symptoms) endOutage() {
	if s.outage.since == 0 || s.committedAt != s.now {
		return
	}
	s.outage, s.trustedFrom = outage{}, s.now
	for _, p := range s.noted {
		if !p.overtaken {
			p.trials = trials{}
		}
	}
}

func (s *symptoms) followOutage() {
	if s.now-s.committedAt < s.timing.missedAfter() {
		return
	}
	silent := where(s.workers(), func(m *member) bool { return m.silent })
	late := where(s.workers(), func(m *member) bool { return m.quiet >= s.timing.missedAfter() })
	failed := where(s.exits, func(e *exit) bool {
		// One that the group went on without is a fault of its own.
		meanwhile := e.at > max(s.committedAt, s.trustedFrom) && !s.othersWorkedAfter(e.stoppedBy)
		return meanwhile && (e.dropped || !e.committedOnClose && (e.fled || e.judged && s.outage.since != 0))
	})
	dropped := where(failed, func(e *exit) bool { return e.dropped })
	slots := map[int]bool{}
	for _, m := range late {
		slots[m.slot] = true
	}
	for _, e := range failed {
		slots[e.slot] = true
	}
	overdue := len(silent) > 0 || (len(dropped) > 0 || len(failed) > 2) && s.now-s.committedAt >= min(s.timing.patience(), LongestDefaultSession)
	if s.outage.since == 0 && overdue && (len(slots) > 1 || slices.Contains(silent, s.anyone)) {
		s.outage.since = max(s.committedAt, s.firstRead)
	}
	s.outage.dropped = len(dropped)
	for _, e := range failed {
		e.excused = e.excused || len(slots) > 1 || s.outage.since != 0
	}
}
