package verdict

import (
	"slices"
	"time"
)

// This file follows how many members the group has, and above all the times when it has none.

// vacancy follows a group that has no members, or may soon have none again.
type vacancy struct {
	occupied, wasOccupied bool
	// since is when that last changed, and before when it did so before.
	since, before time.Duration
	// batch means that the last members did far more than arrived while they were there.
	batch bool
	// visitedAt is when a KIP-848 member may last have come and gone between two polls.
	visitedAt time.Duration
	// readings counts those in which commits advanced with no members, from a total of committed.
	readings  int
	committed int64
	// committedBefore is the total when the members came.
	committedBefore int64

	// runs counts the times in a row that members came, read all that waited and left, as a
	// scheduled job does. longestRest is the longest time between.
	runs        int
	longestRest time.Duration
	runJudged   bool
}

func (s *symptoms) noteOccupancy(first bool) {
	v, occupied := &s.vacancy, len(s.members) > 0
	switch {
	case first:
		v.occupied, v.wasOccupied, v.since = occupied, occupied, s.now
		return
	case occupied == v.occupied:
		return
	case occupied:
		v.committedBefore = s.committed
		v.longestRest = max(v.longestRest, s.now-v.since)
		if s.group.Share {
			s.unread.since = 0
		}
	default:
		v.before, v.runJudged, s.unread.since = v.since, false, s.now
	}
	v.occupied, v.wasOccupied, v.since, v.readings, v.committed = occupied, true, s.now, 0, s.committed
}

// settled reports whether the group is empty, and the last member's last commit has been seen.
func (v *vacancy) settled(readAt time.Duration) bool {
	return !v.occupied && (!v.wasOccupied || readAt > v.since+time.Second)
}

func (v *vacancy) visited(now time.Duration) bool {
	return v.visitedAt != 0 && now-v.visitedAt <= time.Minute
}

func (s *symptoms) followVacancy() {
	v := &s.vacancy
	if !v.settled(s.readAt) {
		v.committed = s.committed
	} else if s.committedAt == s.now {
		v.readings++
	}
	if v.occupied || !v.wasOccupied || v.runJudged || s.undecided() {
		return
	}
	run := where(s.exits, func(e *exit) bool { return e.at >= v.before })
	var arrived int64
	for _, e := range run {
		arrived += e.flow.arrived
	}
	v.batch = s.committed-v.committedBefore > 2*arrived+MarkerLag
	didNothing := s.committed == v.committedBefore && s.overdue(s.noted)
	failed := didNothing || slices.ContainsFunc(run, func(e *exit) bool { return e.dropped })
	v.runJudged, v.runs = true, v.runs+1
	if failed || len(run) == 0 || !run[len(run)-1].drained && !v.batch {
		v.runs, v.longestRest = 0, 0
		return
	}
	for _, e := range run {
		e.planned = true
	}
}

// resting reports whether the group is a scheduled job that is not late.
func (v *vacancy) resting(now time.Duration) bool {
	return v.runs >= 2 && now-v.since < 2*v.longestRest+leastPatience
}

// selfAssigned reports whether commits keep advancing although the group has no members. A reset by
// hand is one step, or a few small ones.
func (s *symptoms) selfAssigned() bool {
	const fewSteps, smallSteps = 3, 10
	v := &s.vacancy
	return !s.group.Share && !v.occupied && (v.readings > fewSteps || v.readings > 1 && s.committed-v.committed > smallSteps)
}

const (
	// A group has its size once it has kept it for settledSize. It is told of as smaller for smallerFor.
	settledSize = time.Minute
	smallerFor  = 10 * time.Minute
)

// headcount is the size that the group had, and since when it has had its present one.
type headcount struct {
	usual, current int
	since          time.Duration
}

func (h *headcount) note(now time.Duration, members int, first bool) {
	if members != h.current {
		h.current, h.since = members, now
	}
	if steady := now - h.since; first || members == 0 || members > h.usual && steady >= settledSize || steady >= smallerFor {
		h.usual = members
	}
}
