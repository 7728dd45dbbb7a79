package group

import (
	"math"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

// This file adds up the time that partitions spend unread in a rebalance. An
// in-process member's callbacks give it exactly. For the others, polls give a window
// for each stop and each resumption, and commits narrow those.

// Pause is partition time spent unread: a best estimate, and bounds on the truth.
type Pause struct{ Likely, Min, Max time.Duration }

// Add sums two pauses.
func (p Pause) Add(other Pause) Pause {
	return Pause{p.Likely + other.Likely, p.Min + other.Min, p.Max + other.Max}
}

// Wide reports whether the bounds are too far apart for the estimate to stand alone.
func (p Pause) Wide() bool { return text.Wide(p.Likely, p.Min, p.Max) }

// Range writes the bounds in partition-seconds, rounded outwards, such as "3 to 41".
func (p Pause) Range() string { return text.Bounds(p.Min, p.Max) }

const (
	// usualCallback is taken for a revoke callback that no commit has dated.
	usualCallback = 200 * time.Millisecond
	// A member runs its callback when it next polls. These are how long after the
	// broker's answer that may be: a KIP-848 member may first finish a fetch.
	classicDelay = 400 * time.Millisecond
	kip848Delay  = 1200 * time.Millisecond
	// The stock heartbeat.interval.ms, and the stock session with a heartbeat to spare.
	stockHeartbeat = 3 * time.Second
	stockSession   = 50 * time.Second

	keptPauses = 50_000
)

// moment is a time that is known to lie between early and late.
type moment struct{ early, likely, late time.Duration }

func exactly(at time.Duration) moment { return moment{at, at, at} }

// pauseKind is how a partition came to stop.
type pauseKind int

const (
	measured   pauseKind = iota
	atBarrier            // its eager owner heard of a rebalance
	handedOver           // its owner was asked for it
	leftBehind           // its owner left the group
	silenced             // its owner had fallen silent before leaving
)

// pause is one partition's time unread or, with no row, that of several which may
// never have stopped.
type pause struct {
	row          *Partition
	member       *Member
	partitions   int
	kind         pauseKind
	stop, resume moment
	// pending is set until a reply shows that the owner has let go.
	pending bool
	// unwanted means that nobody was left to read it.
	unwanted bool
	// seenAt is when the stop was noted, and endedAt the resumption.
	seenAt, endedAt time.Duration
	// heldFrom is the earliest that the owner can have been given the partition.
	heldFrom time.Duration
	// commit is the owner's last.
	commit commitTrace
}

// stopped narrows the stop's window by what the owner's last commit shows.
func (p *pause) stopped(now time.Duration) moment {
	stop, c := p.stop, p.commit
	if p.pending {
		stop.late = now
	}
	if p.kind == measured || p.kind == silenced {
		return stop
	}
	if p.kind == atBarrier {
		// Members hear at their next heartbeat, and the last rebalance put those in step.
		if stop.likely = stop.late - min(usualCallback, (stop.late-stop.early)/2); stop.late-stop.early > 2*stockHeartbeat {
			stop.likely = stop.early + stockHeartbeat/2
		}
	}
	// A member commits as it lets go, which dates that if it was within the window.
	final := c.by > stop.early && (p.kind == atBarrier || stop.late-c.by < 2*time.Second)
	if final && p.kind == atBarrier {
		stop.late = min(stop.late, max(c.by, stop.early+stockHeartbeat)+usualCommit)
	}
	if c.by != 0 && c.activeAfter < stop.late {
		stop.early = max(stop.early, c.activeAfter)
	}
	if final {
		stop.likely = (max(c.after, stop.early) + min(c.by, stop.late)) / 2
		// librdkafka commits after its callback, but not what came in meanwhile.
		if c.unreadBy > stop.early && c.unreadBy <= c.after {
			stop.likely = (stop.early + c.unreadBy) / 2
		}
	}
	stop.likely = min(max(stop.likely, stop.early), stop.late)
	return stop
}

// length is the pause until resume.
func (p *pause) length(resume moment) Pause {
	stop := p.stopped(resume.likely)
	if p.kind == atBarrier && !p.pending && stop.likely >= resume.likely {
		stop.likely = resume.likely - usualCallback // both fell between the same two polls
	}
	length := Pause{Likely: max(0, resume.likely-stop.likely), Min: max(0, resume.early-stop.late), Max: max(0, resume.late-stop.early)}
	if length.Likely = min(length.Likely, length.Max); p.unwanted && p.kind != silenced {
		length.Likely, length.Min = 0, 0
	}
	if p.row == nil {
		return Pause{Likely: time.Duration(p.partitions) * length.Likely, Max: time.Duration(p.partitions) * length.Max}
	}
	return length
}

// Paused adds up the time that partitions spent unread on account of the
// rebalance, including the wait for a dead member's session to end.
func (r *Rebalance) Paused(now time.Duration) time.Duration { return r.Pause(now).Likely }

// Pause is Paused with its bounds, which differ from it only if r is Estimated.
func (r *Rebalance) Pause(now time.Duration) Pause {
	sum := r.paused.Add(r.hidden.length(exactly(now)))
	for i := range r.ended {
		sum = sum.Add(r.ended[i].length(r.ended[i].resume))
	}
	for _, p := range r.stopped {
		sum = sum.Add(p.length(exactly(now)))
	}
	return sum
}

// pause starts the clock on a row, before the row itself is changed.
func (g *Group) pause(r *Rebalance, row *Partition, kind pauseKind) {
	r.touch(row)
	if _, ok := r.stopped[row]; ok {
		return
	}
	m, now := row.Owner, g.now()
	p := pause{row: row, member: m, stop: exactly(now), seenAt: now, heldFrom: row.Since - kip848Delay}
	if row.Adopted {
		p.heldFrom = math.MinInt64
	}
	switch {
	case row.Holding == Silent:
		if p.stop = exactly(row.stoppedAt); !m.Local {
			p.stop.early -= kip848Delay
		}
	case m.Hung():
		p.stop = exactly(max(row.stoppedAt, r.Start))
	case m.Local:
	case !m.listed:
		p.kind, p.commit = leftBehind, row.commit
		p.stop = moment{max(g.askedBefore-stockSession, p.heldFrom), now - usualCallback, now}
	case kind == atBarrier:
		p.kind, p.stop.early, p.pending = atBarrier, g.askedBefore, g.State == input.StatePreparing
	case g.Protocol.HandsOver():
		p.kind, p.commit, p.pending = handedOver, row.commit, m.Behind
		p.stop = moment{max(r.earliest, row.Since-kip848Delay), now - usualCallback, now}
	default:
		// A cooperative member lets go when it learns its assignment.
		p.kind, p.commit = handedOver, row.commit
		p.stop = g.sinceLastPoll(m)
	}
	r.End, r.stopped[row] = now, p
}

// sinceLastPoll is when a member acts on what the broker told it between two polls.
func (g *Group) sinceLastPoll(m *Member) moment {
	delay, usual := classicDelay, 20*time.Millisecond
	if g.Protocol.HasEpochs() {
		delay, usual = kip848Delay, 100*time.Millisecond
	}
	if pace, busy := g.judge.Pace(m.key()); busy && !g.Eager() {
		delay += pace // it has a batch to finish first
	}
	return moment{g.askedBefore, (g.askedBefore+g.now())/2 + usual, g.now() + delay}
}

// resume stops the clock on a row that is being assigned to m.
func (g *Group) resume(r *Rebalance, row *Partition, m *Member) {
	r.Assigned++
	if row.Holding == Silent {
		g.pause(r, row, measured) // its clock has been running unseen
	}
	r.touch(row)
	if m.Local {
		r.unpause(row, exactly(g.now()), g.now())
		return
	}
	if p, ok := r.stopped[row]; ok && p.kind == handedOver && p.seenAt == g.now() && g.Protocol == input.Classic {
		// No poll caught the first round's end. The second waits for a heartbeat.
		p.stop = moment{r.earliest, max(r.earliest, g.now()-stockHeartbeat), g.now()}
		if !g.KnownAssignor() {
			p.stop.likely = g.now() // the rebalance's hidden pause has the rest
		}
		r.stopped[row] = p
	}
	r.unpause(row, g.sinceLastPoll(m), g.now())
}

func (r *Rebalance) unpause(row *Partition, resume moment, now time.Duration) {
	p, ok := r.stopped[row]
	if !ok {
		return
	}
	delete(r.stopped, row)
	r.end(p, resume, now)
}

// end keeps a pause until the next commits are read, if those may say more of it.
func (r *Rebalance) end(p pause, resume moment, now time.Duration) {
	if p.pending {
		p.stop.late, p.pending = now, false
	}
	if p.resume, p.endedAt = resume, now; p.kind == measured || p.row == nil || !p.row.End.Known || len(r.ended) >= keptPauses {
		r.paused = r.paused.Add(p.length(resume))
	} else {
		r.ended = append(r.ended, p)
	}
}

// released notes that a KIP-848 member has let go of what it was asked for.
func (r *Rebalance) released(row *Partition, now time.Duration) {
	if p := r.stopped[row]; p.pending && p.kind == handedOver {
		p.stop.late, p.pending = now, false
		r.stopped[row] = p
	}
}

// followRounds keeps the pauses of a classic group in step with its barrier.
func (g *Group) followRounds(p *input.Poll) {
	r := g.Open()
	if r == nil {
		return
	}
	for row, stopped := range r.stopped {
		switch {
		case stopped.kind != atBarrier || !stopped.pending:
			continue
		case !stopped.member.listed: // it may never have heard of the round
			stopped.stop = moment{min(stopped.stop.early, g.askedBefore-stockSession), stopped.stopped(g.now()).likely, g.now()}
			stopped.kind, stopped.pending, stopped.commit = leftBehind, false, row.commit
		case p.State != input.StatePreparing:
			stopped.stop.late, stopped.pending = g.now(), false
		}
		r.stopped[row] = stopped
	}
	switch hidden := &r.hidden; {
	case hidden.partitions == 0 && p.Protocol == input.Classic && !p.Quiet() && g.Assignor != "" && !g.KnownAssignor():
		// Most custom assignors are eager, but nothing shows whether this one is.
		*hidden = pause{partitions: g.ownedByOutsiders(), kind: atBarrier, stop: exactly(g.askedBefore), pending: true}
	case hidden.partitions > 0 && (p.Quiet() || p.Protocol != input.Classic):
		r.end(*hidden, g.sinceLastPoll(nil), g.now())
		*hidden = pause{}
	}
}

func (g *Group) ownedByOutsiders() (owned int) {
	for _, m := range g.Members {
		if !m.Local {
			owned += m.Owned()
		}
	}
	return owned
}

// allowFor widens the bounds by partitions that may have stopped since then, though
// nothing shows it.
func (g *Group) allowFor(r *Rebalance, partitions int, since time.Duration) {
	r.end(pause{partitions: partitions, stop: moment{since, g.now(), g.now()}}, g.sinceLastPoll(nil), g.now())
}

// noteSilence backdates the stop of the partitions that a silent member left behind.
func (r *Rebalance) noteSilence(m *Member, why CauseKind, silence verdict.Silence) {
	for i, c := range r.Causes {
		if c.Kind == CauseVanished && c.Name == m.Label {
			r.Causes[i].Kind = why
		}
	}
	r.eachPause(func(p *pause) {
		if p.member != m || p.kind == measured || p.endedAt != 0 && p.endedAt < silence.Until {
			return
		}
		early := silence.Likely - 2*usualCommit
		if p.commit.by > 0 && p.commit.by <= silence.Latest {
			early = min(p.commit.activeAfter, silence.Likely-time.Second)
		}
		early = min(max(early, p.heldFrom), silence.Likely)
		// Only a crash shows that it read nothing: a slow member works as it hangs.
		p.kind, p.pending, p.stop = silenced, false, moment{early, silence.Likely, silence.Until}
		if silence.Crashed {
			p.stop.late = silence.Latest
		}
	})
}

func (r *Rebalance) eachPause(change func(*pause)) {
	for i := range r.ended {
		change(&r.ended[i])
	}
	for row, p := range r.stopped {
		change(&p)
		r.stopped[row] = p
	}
}

// noteCommits gives the pauses the commits of a reading that was asked for then,
// and adds up those that no later one can say more of.
func (r *Rebalance) noteCommits(asked, now time.Duration) {
	// A member that stops altogether stops on all its partitions at once.
	latest := map[*Member]commitTrace{}
	r.eachPause(func(p *pause) {
		// The others had long been waiting then, so a commit now is one after resuming.
		resumed := p.kind == atBarrier && p.commit.by != 0 && p.seenAt < r.droppedAt
		if p.kind != measured && p.row.commit.by == now && !resumed {
			p.commit = p.row.commit
		}
		if p.kind == atBarrier || p.kind == leftBehind {
			latest[p.member] = latest[p.member].merge(p.commit)
		}
	})
	r.eachPause(func(p *pause) {
		if (p.kind == atBarrier || p.kind == leftBehind) && p.endedAt == 0 || p.endedAt > p.seenAt && p.kind != handedOver {
			p.commit = p.commit.merge(latest[p.member])
		}
	})
	r.foldPauses(func(p *pause) bool { return p.endedAt <= asked })
}

func (r *Rebalance) foldPauses(final func(*pause) bool) {
	var kept []pause
	for _, p := range r.ended {
		if final(&p) {
			r.paused = r.paused.Add(p.length(p.resume))
		} else {
			kept = append(kept, p)
		}
	}
	r.ended = kept
}
