package verdict

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	// The stock session.timeout.ms, and the stock heartbeat of each protocol.
	stockSession     = 45 * time.Second
	classicHeartbeat = 3 * time.Second
	kip848Heartbeat  = 5 * time.Second
	// stockCommit is the stock auto.commit.interval.ms.
	stockCommit = 5 * time.Second
	// readingDelay is how much later than it was made a commit may be seen.
	readingDelay = 2 * time.Second

	fleetingLife = 20 * time.Second

	keptExits = 2000
)

// exit is a member leaving the group, or a static one coming back as a new process.
type exit struct {
	member
	at        time.Duration
	restarted bool
	// afterGap means that it came with the end of a gap in the replies.
	afterGap bool
	// spent is what the group had spent before it.
	spent Cost

	// held were its partitions, and waiting those that it had work on. Neither list
	// is changed once made.
	held, waiting []input.TopicPartition
	// unseen means that it was never seen to hold any, and waiting is a guess.
	unseen bool
	// quiet is how long it had had work and committed nothing, and quietAt since when.
	quiet, quietAt time.Duration
	// headStart estimates how long that had gone on before the first look. Its
	// partitions had not stopped together if it is staggered.
	headStart time.Duration
	staggered bool
	// inherited means that one of them had stood since well before it was given it, or last committed.
	inherited bool
	// heldUp is how long a rebalance had waited for it, and round how long a classic
	// round had lasted that may have.
	heldUp, round time.Duration

	// judged is set by the first reading that would show a last commit.
	judged bool
	// dropped means that it had stopped working well before: at about stoppedAt, and
	// no later than stoppedBy.
	dropped, crashed     bool
	stoppedAt, stoppedBy time.Duration
	// resolvedAt is when all that it left waiting had moved on, or zero.
	resolvedAt time.Duration
	// victim means that a stuck message brought it down, and deployed that it was
	// replaced with all the others.
	victim, deployed bool

	// succeeded means that another member has its seat. It returned if that is
	// known to be the same process, and is a lookalike if it may be.
	succeeded, returned, lookalike bool
	succeededAt                    time.Duration
	// survived means that it came back under its member id, which ends with a process.
	survived bool
	// successor is who took the instance id over in a restart.
	successor [3]string
}

// fleeting reports whether it left too soon after joining for that to have been meant.
func (e *exit) fleeting() bool { return !e.adopted && e.at-e.arrivedAt < fleetingLife }

// noteExits finds the members that g lacks, or that it has under a new id.
func (j *Judge) noteExits(g, before Group) {
	listed := make(map[int]*Member, len(g.Members))
	for i := range g.Members {
		listed[g.Members[i].Key] = &g.Members[i]
	}
	leaving := where(j.members, func(m *member) bool {
		next := listed[m.Key]
		return next == nil || next.ID != m.ID || m.Away && !next.Away
	})
	if len(leaving) == 0 {
		return
	}
	var keys []int
	for _, m := range leaving {
		keys = append(keys, m.Key)
	}
	held, holdouts := j.lastHeld(), j.Holdouts(j.now, keys, before.StateSince)
	for _, m := range leaving {
		e := j.newExit(m, held[m.Key])
		e.afterGap = j.resumedAt != 0 && j.now-j.resumedAt < cohortGap
		if before.Stage == Joining && len(g.Members) > 0 && slices.Contains(holdouts, m.Key) {
			e.round = j.now - max(before.StateSince, m.arrivedAt)
		}
		if next := listed[m.Key]; next != nil {
			e.restarted, e.succeeded, e.returned, e.succeededAt, e.successor = true, true, true, j.now, next.identity()
			j.rejuvenate(m, held[m.Key])
		} else {
			delete(j.byKey, m.Key)
		}
		j.exits = append(j.exits, e)
	}
	j.members = where(j.members, func(m *member) bool { return listed[m.Key] != nil })
	j.exits = j.exits[max(0, len(j.exits)-keptExits):]
}

// holding is a partition with the tenure of one of its owners.
type holding struct {
	*partition
	tenure
}

// lastHeld lists what each member held before the description that is being taken.
func (j *Judge) lastHeld() map[int][]holding {
	held := map[int][]holding{}
	for _, p := range j.partitions {
		t := p.tenure
		if t.at > j.describedAt { // an in-process member's callback comes before the poll
			t = p.lastTenure
		}
		held[t.member] = append(held[t.member], holding{p, t})
	}
	return held
}

func (j *Judge) newExit(m *member, held []holding) exit {
	e := exit{member: *m, at: j.now, spent: j.group.Spent, heldUp: m.Awaited, quietAt: j.now}
	e.troughs = nil
	from := j.clock
	var headStarts []time.Duration
	for _, h := range held {
		e.held = append(e.held, h.TopicPartition)
		if !h.pressing() {
			continue
		}
		e.waiting = append(e.waiting, h.TopicPartition)
		e.inherited = e.inherited || max(h.at, m.committedAt) > j.firstLook && max(h.at, m.committedAt)-h.wait.at+h.headStart() >= leastPatience
		from, e.quietAt = min(from, max(h.wait.clock, h.clock)), min(e.quietAt, max(h.wait.at, h.at))
		if m.adopted && !m.committed && h.at <= j.firstLook {
			headStarts = append(headStarts, h.headStart())
		}
	}
	if len(headStarts) > 0 {
		e.headStart = median(headStarts)
		longest := slices.Max(headStarts)
		e.staggered = longest-slices.Min(headStarts) > standingMargin(0, longest)
	}
	// Polls can miss a short time as an owner. It may have had whatever nobody else has.
	if e.unseen = len(held) == 0 && (m.adopted || e.fleeting()) && !m.Idle && !j.group.Share; e.unseen {
		for _, p := range j.partitions {
			if p.pressing() && !p.Unsubscribed && (j.byKey[p.tenure.member] == nil || p.tenure.at == j.now) {
				e.waiting = append(e.waiting, p.TopicPartition)
			}
		}
	}
	e.quiet, e.quietAt = j.clock-max(from, m.committedClock), max(e.quietAt, m.committedAt)
	return e
}

// rejuvenate makes a static member that has restarted a newcomer in its old seat.
func (j *Judge) rejuvenate(m *member, held []holding) {
	m.arrivedAt, m.cohort, m.adopted, m.founder, m.spentBefore = j.now, j.now, false, false, j.group.Spent
	m.silent, m.committed, m.committedClock = false, false, j.clock
	m.pace.interrupt()
	for _, h := range held {
		if h.partition.tenure.member == m.Key {
			h.partition.tenure = tenure{m.Key, j.now, j.clock}
		}
	}
}

// undecided reports whether an exit waits for the reading that will tell how it went.
func (j *Judge) undecided() bool {
	return slices.ContainsFunc(j.exits, func(e exit) bool { return !e.judged })
}

// judgeExits tells a member that left with a last commit from one that had long
// been silent, and follows what became of the partitions that it left waiting.
func (r *review) judgeExits(asked time.Duration, out *Outcome) {
	j := r.Judge
	j.exits = slices.DeleteFunc(j.exits, func(e exit) bool { return j.now-e.at > memory && e.resolvedAt != 0 })
	for i := range j.exits {
		e := &j.exits[i]
		// A round that ends just as a member is dropped was waiting for that member. A
		// poll can fall between the two.
		if sameRound := j.group.Stage == Joining && j.group.StateSince < e.at; !e.judged && e.round > 0 {
			if !sameRound || e.named {
				e.heldUp = e.round
			} else if j.now-e.at < time.Second {
				continue
			}
		}
		// Members that died together are dropped within a heartbeat of each other.
		inOutage := !e.judged && r.inOutage(e)
		if !e.judged && asked >= e.at && (!inOutage || !j.group.Rebalancing || j.now-e.at > kip848Heartbeat+time.Second) {
			j.judgeExit(e, inOutage, out)
		} else if e.judged && e.adopted && !e.committed && j.now-j.firstLook < 2*rateWindow {
			j.noteEarlyFailures(e)
		}
		if e.judged && e.resolvedAt == 0 && len(j.leftWaiting(e)) == 0 {
			e.resolvedAt = j.now
		}
	}
}

// inOutage reports whether the others stopped committing when a member did, and
// are still there. Its silence then says nothing of how it left.
func (r *review) inOutage(e *exit) bool {
	if e.heldUp >= stuckAfter || r.committedAt >= e.quietAt+leastPatience/2 {
		return false
	}
	return slices.ContainsFunc(r.members, func(m *member) bool {
		return m.Key != e.Key && r.clock-m.committedClock >= r.patience(m)/2 && slices.ContainsFunc(r.held[m.Key], (*partition).pressing)
	})
}

// leftWaiting lists the partitions that have not moved since an exit.
func (j *Judge) leftWaiting(e *exit) (standing []*partition) {
	for _, tp := range e.waiting {
		if p := j.byTP[tp]; p != nil && p.wait.at <= e.at && p.waiting() && !p.Unsubscribed {
			standing = append(standing, p)
		}
	}
	return standing
}

// noteEarlyFailures counts a member that left just after the first look among the owners
// under which a commit stood. How long that was is known only once the inflow is.
func (j *Judge) noteEarlyFailures(e *exit) {
	for _, tp := range e.held {
		if p := j.byTP[tp]; p != nil && len(p.failures) == 0 && p.pressing() && p.headStart() > 0 && e.at-p.wait.at+p.headStart() >= leastPatience {
			p.fail(&e.member, true, true)
		}
	}
}

func (j *Judge) judgeExit(e *exit, inOutage bool, out *Outcome) {
	e.judged = true
	groupUsual, _, _ := j.groupPace()
	usual := cmp.Or(e.pace.usual(), groupUsual)
	goodbye := j.saidGoodbye(e, usual)
	e.dropped = !inOutage && !goodbye && e.wasSilent(usual)
	for _, p := range j.leftWaiting(e) {
		// An owner that dies on a message at once never gets to be silent.
		switch stood := e.at-p.wait.at+p.headStart() >= max(leastPatience, 2*usual); {
		case e.unseen && stood && !e.adopted && len(j.members) == 0:
			p.fail(&e.member, true, j.committedAt < e.arrivedAt)
		case !e.unseen && (stood || e.dropped):
			p.fail(&e.member, !e.dropped, e.dropped || !goodbye && e.committedAt <= max(p.wait.at, p.lastTenure.at))
		}
	}
	if e.stoppedAt, e.stoppedBy = e.quietAt, e.at; e.restarted && e.quietAt-e.committedAt <= max(usual, stockCommit) {
		e.stoppedAt = max(e.committedAt, e.arrivedAt) // it committed as it closed
	}
	if !e.dropped {
		return
	}
	// It stopped after its last commit, and before the next one fell due.
	earliest, latest := e.aliveAt, min(e.quietAt+cmp.Or(usual, stockSession), e.at)
	if e.adopted && !e.committed {
		earliest = e.arrivedAt - readingDelay - e.headStart*5/4
	}
	if e.headStart > 0 {
		latest = min(latest, e.quietAt-e.headStart*3/4+cmp.Or(usual, stockCommit))
	}
	heartbeat := classicHeartbeat
	if j.group.KIP848 {
		heartbeat = kip848Heartbeat
	}
	if e.heldUp > 0 {
		latest = min(latest, e.at-e.heldUp+heartbeat)
	}
	// A session runs from the last heartbeat.
	lastHeard := e.at - stockSession
	fitsSession := e.heardAt <= lastHeard+time.Second && earliest <= lastHeard+heartbeat && lastHeard-time.Second <= latest
	sessionEnded := fitsSession && !e.survived && !e.restarted && !e.Away && !e.staggered
	e.crashed = sessionEnded && j.outage.since == 0
	e.stoppedAt, e.stoppedBy = min(e.stoppedAt, latest), latest
	if e.crashed {
		e.stoppedAt = min(max(lastHeard+heartbeat/2, e.committedAt-time.Second), latest)
		if !e.committed {
			e.stoppedAt = min(lastHeard+heartbeat/2, latest)
		}
	}
	j.findHeir(e)
	out.Silences = append(out.Silences, Silence{
		Member: e.Key, Crashed: e.crashed, Closed: sessionEnded && (j.staysAfterClosing() || j.closesUnseen(&e.Member)),
		Away: e.Away, Restarted: e.restarted,
		Likely: e.stoppedAt, Latest: latest, Until: e.at, Partitions: e.held,
	})
}

// closesUnseen reports whether a member is static and classic, and so sends nothing as it closes.
func (j *Judge) closesUnseen(m *Member) bool { return m.InstanceID != "" && !j.group.KIP848 }

// findHeir gives a dead member's seat to a lookalike that joined while the broker
// was still waiting for it.
func (j *Judge) findHeir(e *exit) {
	for _, m := range j.members {
		if !e.succeeded && m.identity() == e.identity() && m.arrivedAt > e.stoppedAt && m.arrivedAt > e.arrivedAt {
			m.seat, e.succeeded, e.lookalike, e.succeededAt = e.seat, true, true, e.at
		}
	}
}

// saidGoodbye reports whether a member committed on its way out.
func (j *Judge) saidGoodbye(e *exit, usual time.Duration) bool {
	// After a long silence, a commit under the next owner is that owner's.
	overdue := e.silent && usual > 0 || e.heldUp >= stuckAfter
	return slices.ContainsFunc(e.held, func(tp input.TopicPartition) bool {
		p := j.byTP[tp]
		if p == nil || p.movedAt < e.at {
			return false
		}
		handedOn := p.tenure.at >= e.at && p.tenure.at < p.movedAt
		return !handedOn || !overdue
	})
}

// wasSilent reports whether it had missed a commit or ignored a rebalance.
func (e *exit) wasSilent(usual time.Duration) bool {
	const missed, ignored = 8 * time.Second, 5 * time.Second
	const session = stockSession - kip848Heartbeat
	limit := max(missed, usual*3/2)
	if usual == 0 || limit > session {
		limit = session // those that commit rarely still do so on closing
	}
	if e.heldUp >= ignored && e.at-e.quietAt >= missed || e.heldUp >= stuckAfter {
		return true
	}
	return e.quiet >= limit || e.quiet >= missed && e.quiet+e.headStart >= session
}
