package verdict

import (
	"slices"
	"time"
)

const (
	// leastPatience is three missed commits at the stock 5 s, and a little more.
	leastPatience = 20 * time.Second
	// strangerPatience is for an owner whose own pace is not known, and
	// unknownPatience for a group whose pace is not. That is above a minute, the
	// slowest interval in common use.
	strangerPatience = 30 * time.Second
	unknownPatience  = 75 * time.Second
	// pollInterval is the stock max.poll.interval.ms, and pollRecords Java's
	// max.poll.records.
	pollInterval = 5 * time.Minute
	pollRecords  = 500
	// memory is how long a long wait or an exit counts for something.
	memory = 30 * time.Minute
)

// member holds the symptoms of one member.
type member struct {
	Member
	// seat is shared with the member whose place it took, which need not have been
	// the same process.
	seat      int
	arrivedAt time.Duration
	// heardAt is a time after which the broker surely started its session anew.
	heardAt time.Duration
	// adopted means that it was there at the first look.
	adopted bool
	// cohort is when the run of arrivals that it was a part of began, and founder
	// means that the run filled an empty group.
	cohort  time.Duration
	founder bool
	// spentBefore is what the group had spent when it arrived.
	spentBefore Cost

	pace                        pace
	committed                   bool
	committedAt, committedClock time.Duration
	// aliveAt is a time after which it made its last commit.
	aliveAt time.Duration
	// busy means that its last commit left a backlog, as did one at busyClock.
	busy      bool
	busyClock time.Duration
	// batch is what it had to work on when its next commit fell due.
	batch int64
	// silent is set until it commits again, and named while a finding says so.
	silent, named bool
	silentSince   time.Duration

	// inflow and outflow add up the messages that came to its partitions, and
	// that it committed.
	inflow, outflow int64
	troughs         []trough
}

// pace is how a member commits when it is left alone.
type pace struct {
	gaps  [5]time.Duration
	sizes [5]int64
	n     int
	// last is the time of its last commit, unless a rebalance forced that.
	last  time.Duration
	timed bool
	// sprint is the speed of a commit that a rebalance kept out of the gaps, when n was sprintN.
	sprint  float64
	sprintN int
	// longest is its longest recent wait that ended well.
	longest, longestAt time.Duration
}

func (p *pace) interrupt() { p.timed = false }

func (p *pace) note(now time.Duration, size int64) {
	if p.timed {
		p.gaps[p.n%len(p.gaps)], p.sizes[p.n%len(p.gaps)] = now-p.last, size
		p.n++
	}
	p.last, p.timed = now, true
}

// sprinted takes a commit that says nothing of the usual interval. It may still say
// the most about speed, since it is after a rebalance that a member has a backlog.
func (p *pace) sprinted(size int64, over time.Duration) {
	if speed := perSecond(size, max(over, time.Second)); speed > p.lastSprint() {
		p.sprint, p.sprintN = speed, p.n
	}
}

// lastSprint counts for as long as the speed of any other commit.
func (p *pace) lastSprint() float64 {
	if p.n-p.sprintN >= len(p.gaps) {
		return 0
	}
	return p.sprint
}

func (p *pace) endured(now, wait time.Duration) {
	if wait >= p.longest || now-p.longestAt > memory {
		p.longest, p.longestAt = wait, now
	}
}

// usual is the median time between commits, or zero.
func (p *pace) usual() time.Duration {
	gaps := p.gaps
	return median(gaps[:min(p.n, len(gaps))])
}

// irregular reports whether commits follow the work, a few jobs at a time, and no timer.
func (p *pace) irregular() bool {
	const few = 5
	n := min(p.n, len(p.gaps))
	return n > 2 && (slices.Max(p.sizes[:n]) <= few || slices.Max(p.gaps[:n]) > 3*slices.Min(p.gaps[:n]))
}

// speed is the most messages a second that it has lately shown it can process.
func (p *pace) speed() (speed float64) {
	for i := range min(p.n, len(p.gaps)) {
		speed = max(speed, perSecond(p.sizes[i], max(p.gaps[i], time.Second)))
	}
	return speed
}

// median sorts values, and returns the upper middle one or else zero.
func median[T time.Duration | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (j *Judge) admit(described Member, adopted bool) {
	m := &member{
		Member: described, arrivedAt: j.now, adopted: adopted, spentBefore: j.group.Spent,
		cohort: j.now, founder: adopted || len(j.members) == 0, committedClock: j.clock,
	}
	if m.heardAt = j.group.Unchanged; adopted {
		m.heardAt = j.now - pollInterval
	}
	m.aliveAt = m.heardAt
	if n := len(j.members); n > 0 && j.now-j.members[n-1].arrivedAt <= cohortGap {
		last := j.members[n-1]
		if !last.adopted {
			m.cohort, m.founder = last.cohort, last.founder
		}
	}
	if before := j.predecessor(m); before != nil {
		m.seat, before.succeededAt, before.succeeded = before.seat, j.now, true
		before.returned = before.Label == m.Label || before.ID == m.ID
		before.survived = before.ID == m.ID
		before.lookalike = before.identity() == m.identity()
		// To be back just after being dropped is more like the end of a hang.
		before.crashed = before.crashed && (!before.lookalike || before.resolvedAt != 0)
	} else {
		j.seats++
		m.seat = j.seats
	}
	j.members, j.byKey[m.Key], j.arrivedAt = append(j.members, m), m, j.now
}

// predecessor finds the exit whose empty seat a newcomer takes: that of the same
// process if there is one, and otherwise the most recent.
func (j *Judge) predecessor(m *member) *exit {
	var best *exit
	likeness := func(e *exit) int {
		switch {
		case e.ID == m.ID:
			return 2
		case e.identity() == m.identity():
			return 1
		}
		return 0
	}
	for i := range j.exits {
		e := &j.exits[i]
		if !e.succeeded && (likeness(e) > 0 || j.now-e.at < stormWindow) && (best == nil || likeness(e) >= likeness(best)) {
			best = e
		}
	}
	return best
}
