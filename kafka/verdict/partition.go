package verdict

import (
	"slices"
	"time"
)

const (
	// MarkerLag is the most lag that transaction markers at the tail are taken to
	// explain. Many clients never commit past them.
	MarkerLag = 3
	// abortedLag is the same for aborted records, while nothing follows them.
	abortedLag = 100
	// rateWindow is half the longest time over which the present inflow is taken.
	rateWindow = 10 * time.Second
)

// partition holds the symptoms of one partition.
type partition struct {
	Reading
	read bool
	// arrived and advanced are how far the end and the commit moved in the newest
	// reading, and waited how long that commit was in coming.
	arrived, advanced int64
	moved             bool
	waited            time.Duration
	// released is how many more records became readable, which they are up to releasedTo.
	released, releasedTo int64

	// tenure outlasts the moment of an eager rebalance in which nobody holds it.
	tenure, lastTenure tenure
	// ownedAt is when it was last seen with an owner, or first seen at all.
	ownedAt  time.Duration
	orphaned bool
	// heldClock is when it was last seen with none.
	heldClock time.Duration

	wait    wait
	movedAt time.Duration
	commits int
	// midway means that its last commit stopped well short of the end.
	midway bool
	// longestWait is the longest that it has stood, and then moved under the same owner.
	longestWait time.Duration
	// reachesEnd means that its consumers have been seen to commit past everything.
	reachesEnd bool
	// behindAt is when its commit last moved, or was at the end.
	behindAt time.Duration
	grewAt   time.Duration
	marks    [2]mark
	arrivals arrivals

	// failures are the owners under which the present commit has stood.
	failures []failure
	role     role

	// blockedAt is since when an open transaction has held it back, and unblocked
	// means that a long one has just ended.
	blockedAt time.Duration
	unblocked bool
	growth    growth
	retention retention
	// subscribed is set once a member was seen to read its topic, and deserted is
	// the moment since which none has.
	subscribed bool
	deserted   mark
}

// tenure is a member's time as a partition's owner.
type tenure struct {
	member    int
	at, clock time.Duration
}

// wait is the time for which a commit has stood with messages beyond it.
type wait struct {
	at, clock time.Duration
	// earlier is the backlog that it began with, if it began before the first look.
	earlier int64
	// fed means that messages went on arriving.
	fed bool
}

// mark is where a log ended at one moment.
type mark struct {
	at  time.Duration
	end int64
}

// position is the next offset that the group has to read.
func (r *Reading) position() int64 {
	if r.Committed != Unknown {
		return r.Committed
	}
	return max(r.Start, 0)
}

// lag counts the records beyond the commit, or all of them if there is none.
func (r *Reading) lag() int64 { return max(0, r.End-r.position()) }

// readable is the end, short of what an open transaction keeps from its consumers.
func (r *Reading) readable() int64 {
	if r.Stable >= r.position() {
		return r.Stable
	}
	return r.End
}

func (r *Reading) backlog() int64 { return max(0, r.readable()-r.position()) }

func (r *Reading) waiting() bool { return r.backlog() > MarkerLag }

func (r *Reading) blocked() bool { return !r.waiting() && r.lag() > MarkerLag }

// doubtful reports whether a healthy consumer could leave the backlog standing:
// it began at the end and has had nothing to commit, or the records are aborted.
func (p *partition) doubtful() bool {
	return !p.wait.fed && (p.Committed == Unknown || !p.reachesEnd && p.backlog() <= abortedLag)
}

// pressing reports whether the owner surely has something to commit.
func (p *partition) pressing() bool { return p.waiting() && !p.doubtful() }

// restart forgets how the commit has moved, since somebody has set it.
func (p *partition) restart() {
	p.read, p.failures, p.growth, p.retention = false, nil, growth{}, retention{}
}

func (p *partition) record(next Reading, now, clock time.Duration) {
	last := p.Reading
	p.arrived, p.released, p.advanced, p.moved, p.unblocked = 0, 0, 0, false, false
	if next.Owner != 0 || next.Unsubscribed {
		p.ownedAt, p.orphaned = now, false
	}
	if next.Owner == 0 {
		p.heldClock = clock
	}
	if next.End == Unknown {
		// With no leader, nothing can be read from it either.
		p.Owner, p.Sharers, p.Unsubscribed = next.Owner, next.Sharers, next.Unsubscribed
		p.wait.clock = clock
		return
	}
	p.Reading = next
	if next.End < last.End || next.Committed < last.Committed {
		p.restart() // the topic is a new one, or its commits were deleted
	}
	if !p.read {
		p.read, p.grewAt, p.blockedAt, p.marks = true, now, now, [2]mark{{now, next.End}, {now, next.End}}
		p.wait, p.releasedTo = wait{at: now, clock: clock}, next.readable()
		if last.End == Unknown && next.Committed != Unknown {
			p.wait.earlier = next.backlog()
		}
		last = next
	}
	p.arrived, p.moved = next.End-last.End, next.Committed > last.Committed
	p.released = max(0, next.readable()-p.releasedTo)
	p.releasedTo += p.released
	p.unblocked = p.released > 0 && now-p.blockedAt >= leastPatience
	if p.moved && last.Committed != Unknown {
		p.advanced = next.Committed - last.Committed
	}
	p.recordWait(&last, now, clock)
	p.retention.record(&last, &next, now)

	p.reachesEnd = p.reachesEnd || next.End > 0 && next.Committed == next.End
	if p.moved || last.lag() == 0 {
		p.behindAt = now
	}
	if p.moved || !next.blocked() {
		p.blockedAt = now
	}
	if !next.Unsubscribed || p.moved || p.deserted.at == 0 {
		p.subscribed, p.deserted = p.subscribed || next.Owner != 0, mark{now, next.End}
	}
	if now-p.marks[1].at >= rateWindow {
		p.arrivals.add(perSecond(next.End-p.marks[1].end, now-p.marks[1].at) * rateWindow.Seconds())
		p.marks = [2]mark{p.marks[1], {now, next.End}}
	}
}

func (p *partition) recordWait(last *Reading, now, clock time.Duration) {
	const sameBatch, lull = 3 * time.Second, 15 * time.Second
	switch {
	case p.moved:
		p.waited = clock - max(p.wait.clock, p.tenure.clock)
		p.movedAt, p.commits, p.failures = now, p.commits+1, nil
		p.wait = wait{at: now, clock: clock}
	case !last.waiting():
		p.wait, p.failures = wait{at: now, clock: clock}, nil
	case p.arrived > 0 && now-p.wait.at >= sameBatch && !p.wait.fed:
		if now-p.grewAt >= lull && p.doubtful() {
			p.wait = wait{at: now, clock: clock} // only now is there surely work
		}
		p.wait.fed = true
	}
	if p.arrived > 0 {
		p.grewAt = now
	}
}

// rate is the inflow over the last few seconds.
func (p *partition) rate(now time.Duration) float64 {
	return perSecond(p.End-p.marks[0].end, now-p.marks[0].at)
}

func perSecond(n int64, over time.Duration) float64 {
	if over <= 0 {
		return 0
	}
	return float64(n) / over.Seconds()
}

// secondsOf is how long n messages take at a rate, and at most a day.
func secondsOf(n int64, rate float64) time.Duration {
	if rate <= 0 {
		return 0
	}
	return time.Duration(min(float64(n)/rate, 86400) * float64(time.Second))
}

// headStart estimates how long the commit had stood before the first look.
func (p *partition) headStart() time.Duration { return secondsOf(p.wait.earlier, p.Inflow) }

// heldWaiting is when, on the clock, its present owner first had work here.
func (p *partition) heldWaiting() time.Duration { return max(p.wait.clock, p.tenure.clock) }

// failure is an owner under which a commit stood.
type failure struct {
	key, seat int
	id, label string
	identity  [3]string
	arrivedAt time.Duration
	// brief means that the owner left too soon for much to be made of it, and hung
	// that it committed nothing else either.
	brief, hung bool
}

const keptFailures = 8

func (p *partition) fail(m *member, brief, hung bool) {
	f := failure{m.Key, m.seat, m.ID, m.Label, m.identity(), m.arrivedAt, brief, hung}
	if at := slices.IndexFunc(p.failures, func(old failure) bool { return old.key == f.key && old.id == f.id }); at >= 0 {
		p.failures[at].brief, p.failures[at].hung = p.failures[at].brief && brief, p.failures[at].hung || hung
		return
	}
	if len(p.failures) == keptFailures {
		p.failures = slices.Delete(p.failures, 1, 2) // the first tells where it began
	}
	p.failures = append(p.failures, f)
}

// total reports whether the owner's other partitions stopped too.
func (f failure) total() bool { return f.hung || f.brief }

// independent reports whether two failures cannot both be put down to one process
// that is sick.
func (f failure) independent(other failure) bool {
	return f.seat != other.seat || f.identity != other.identity || !f.hung && !other.hung && f.id != other.id
}

// stuck reports whether the commit has stood under a second owner too. An owner that left
// at once counts as half, so it takes four of those.
func (p *partition) stuck() bool {
	halves, second := 0, false
	for _, f := range p.failures {
		if halves++; !f.brief {
			halves++
		}
		second = second || slices.ContainsFunc(p.failures, f.independent)
	}
	return second && halves >= 4
}
