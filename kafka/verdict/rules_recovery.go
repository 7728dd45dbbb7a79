package verdict

import (
	"slices"
	"time"
)

// This file has the signs of recovery. A rule often falls silent only because its evidence has gone,
// as when a silent member is dropped, and its finding then stands until one of these shows.

// commitsResume is given the partitions that have not moved since the rule last held.
func commitsResume(s *symptoms, unmoved []*partition) bool {
	unreadable := func(p *partition) bool { return p.logChange.unreadableAt != 0 }
	read := where(unmoved, func(p *partition) bool { return !p.Unsubscribed })
	return !waits(read...) && !slices.ContainsFunc(read, unreadable)
}

// rebalanceEnds waits also for the verdict on a member that the rebalance has dropped.
func rebalanceEnds(s *symptoms, _ []*partition) bool {
	return !s.group.Rebalancing && !slices.ContainsFunc(s.exits, func(e *exit) bool { return e.dropped && !e.excused && e.resolvedAt == 0 })
}

func getsOwners(s *symptoms, unmoved []*partition) bool {
	orphan := func(p *partition) bool { return p.Owner == 0 && !p.Unsubscribed && (s.vacancy.occupied || p.lag() > 0) }
	return s.selfAssigned() || !slices.ContainsFunc(unmoved, orphan)
}

func ownersCope(s *symptoms, affected []*partition) bool {
	return len(s.workers()) == 0 || !slices.ContainsFunc(affected, func(p *partition) bool {
		m := s.worker(p)
		return !p.Unsubscribed && (m == nil || !m.flow.copes) && waits(p)
	})
}

func settles(s *symptoms, _ []*partition) bool { return s.settledFor(faultAfter) }

func balances(s *symptoms, _ []*partition) bool {
	return len(s.members) == 0 || s.settledFor(balanceAfter) && !s.wave.replacing(s.now)
}

func (s *symptoms) settledFor(length time.Duration) bool {
	return !s.group.Rebalancing && (s.changedAt <= s.firstLook || s.now-s.changedAt >= length)
}
