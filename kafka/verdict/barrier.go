package verdict

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// stuckAfter is three of the slowest stock heartbeats. A healthy rebalance needs one
// for each step.
const stuckAfter = 15 * time.Second

// stuckRebalance tells of a rebalance that waits too long, and reports whether the
// finding covers the members that are silent.
func (r *review) stuckRebalance() bool {
	since, holdouts := r.awaited()
	if r.now-since < stuckAfter {
		return false
	}
	if r.group.Stage == Joining && r.stoppedBefore(since) && r.beginOutage(r.committedAt) {
		return r.followOutage()
	}
	holdouts = where(holdouts, func(m *member) bool { return r.excused[m.seat] || !r.inherited(m) })
	if r.churning && len(holdouts) == 0 || r.holds(Stalled, StuckMessage) && (len(holdouts) == 0 || r.excused[holdouts[0].seat]) {
		return true // it waits for a victim
	}
	if len(holdouts) > 0 && !slices.ContainsFunc(holdouts, func(m *member) bool { return !r.excused[m.seat] }) {
		return true
	}
	// The one that it waited for has just answered or gone, and the round is about to end.
	ending := r.now-r.committedAt < stockCommit || len(r.exits) > 0 && r.now-r.exits[len(r.exits)-1].at < stockCommit
	if len(holdouts) == 0 && ending && r.holds(StuckRebalance, MemberSilent) && r.group.Stage != Running {
		r.keep(StuckRebalance)
		return true
	}
	length := text.Length(r.now - since)
	if since <= r.firstLook {
		length = "at least " + length
	}
	f := Finding{Kind: StuckRebalance, Severity: Warning, Onset: since, Title: "The rebalance is stuck"}
	switch {
	case r.group.Eager || r.now-since >= gravelySilent && (!r.group.KIP848 || len(holdouts) > 0 || r.now-since >= unknownPatience):
		f.Severity = Critical
	case r.group.KIP848 && len(holdouts) == 0:
		f.Severity, f.Title = Info, "The rebalance is slow" // a member may only be working through a long batch
	case r.streams() && r.group.Stage == Joining:
		f.Severity = Info // one that has closed cleanly is waited for until its session ends
	}
	ends := "It ends when " + r.sessionSetting() + " runs out if the member is dead, and otherwise at the rebalance timeout, " +
		"which is max.poll.interval.ms (5 min by default)."
	affected := r.partitions
	switch {
	case r.group.Stage == Syncing:
		f.Cause = LeaderNotSyncing
		f.Evidence = "Everyone has joined, but the leader has sent no assignment for " + length + ". " + ends
		f.Advice = "The broker's log names the leader. Look at it for a slow assignor, a metadata request that hangs, or a crash."
	case len(holdouts) == 0:
		f.Cause = MemberNotRejoining
		f.Evidence = "A member has not joined again for " + length + ", and the coordinator does not say which. " + ends
		f.Advice = "Look for a member that is dead, or busy in processing or in its revoke callback. Restarting the others will not help."
	default:
		f.Cause, f.Title = MemberSilent, "The rebalance waits for silent "+memberNames(holdouts)
		f.Evidence = fmt.Sprintf("%s has not answered it for %s. It is dead, restarting or hung: polls cannot tell which. %s",
			placed(&holdouts[0].Member), length, ends)
		f.Advice = "See whether that process is running, and take a thread dump if it is. Restarting the others will not help."
		affected = nil
		for _, m := range holdouts {
			if !m.silent {
				m.silentSince = max(m.committedAt, min(since, earliestWait(r.held[m.Key])))
			}
			m.named = true
			f.accuse(m, m.silentSince)
			affected = append(affected, r.held[m.Key]...)
		}
	}
	r.raise(f, inOrder(affected))
	if r.group.Stage != Running {
		for _, p := range r.partitions {
			r.explained[p] = true
		}
	}
	return true
}

// noteHoldouts counts it as a failure of an owner's that it holds a rebalance up.
// It cannot be seen to miss commits then, as nobody can make any.
func (r *review) noteHoldouts() {
	since, holdouts := r.awaited()
	if r.now-since < stuckAfter {
		return
	}
	for _, m := range holdouts {
		for _, p := range where(r.held[m.Key], (*partition).pressing) {
			p.fail(m, false, true)
		}
	}
}

// awaited says since when the rebalance has been waiting, and for whom if that shows.
func (r *review) awaited() (since time.Duration, holdouts []*member) {
	switch r.group.Stage {
	case Syncing:
		return r.group.StateSince, nil
	case Joining:
		since = r.group.StateSince
		// A new group waits for as long as members keep arriving.
		if len(r.held) == 0 && !slices.ContainsFunc(r.members, func(m *member) bool { return m.adopted }) {
			since = max(since, r.arrivedAt)
		}
		return since, r.holdouts(since)
	}
	since = r.now
	if !r.group.KIP848 {
		return since, nil // any of those that had to revoke may be the slow one
	}
	for _, m := range r.members {
		// One with a long batch in hand answers when it next polls.
		if waited := min(m.Awaited, r.now-m.committedAt); waited >= max(stuckAfter, r.batchTime(m)) || waited >= stuckAfter && m.silent {
			holdouts = append(holdouts, m)
		}
		if slices.Contains(holdouts, m) || r.speed == 0 {
			since = min(since, r.now-m.Awaited)
		}
	}
	if len(holdouts) > 0 && r.committedAt < since && r.working() > 1 {
		return since, nil // the others have shown no more life than they
	}
	for _, m := range r.silentMembers() {
		if len(holdouts) > 0 && !slices.Contains(holdouts, m) {
			holdouts = append(holdouts, m)
		}
	}
	return since, holdouts
}

// working counts the members that have something to commit.
func (r *review) working() int {
	return len(where(r.members, func(m *member) bool { return slices.ContainsFunc(r.held[m.Key], (*partition).pressing) }))
}

// Holdouts picks, of the members that went as a classic round ended, those that it
// waited for. One that closes while it waits cannot leave before that end either, so
// of several, only those are picked whose commits set them apart.
func (j *Judge) Holdouts(now time.Duration, keys []int, began time.Duration) []int {
	members := func(want func(*member) bool) []int {
		return where(keys, func(key int) bool { return j.byKey[key] != nil && want(j.byKey[key]) })
	}
	if silent := members(func(m *member) bool { return m.named || m.missedCommit(began) }); len(silent) > 0 {
		return silent
	}
	for _, picked := range [][]int{
		keys,
		members(func(m *member) bool { return m.committedAt <= began }),
		members(func(m *member) bool { return m.heardAt <= now-stockSession+time.Second }),
	} {
		if len(picked) == 1 {
			return picked
		}
	}
	return nil
}

// missedCommit reports whether a commit of the member's had fallen due by then.
func (m *member) missedCommit(at time.Duration) bool {
	return m.pace.usual() > 0 && m.committedAt+m.pace.usual()+time.Second/2 < at
}

// stoppedBefore reports whether several members had work, and every one had missed a
// commit, when a round began.
func (r *review) stoppedBefore(began time.Duration) bool {
	working := where(r.members, func(m *member) bool { return m.committed && slices.ContainsFunc(r.held[m.Key], (*partition).pressing) })
	return len(working) > 1 && !slices.ContainsFunc(working, func(m *member) bool { return !m.missedCommit(began) }) && r.committedAt < began
}

// holdouts finds who has not joined a classic round that began at since. A member
// commits before it joins again, so it is one that was silent already, or the only
// one with work to commit that has not done so.
func (r *review) holdouts(since time.Duration) []*member {
	if silent := r.silentMembers(); len(silent) > 0 {
		return silent
	}
	var overdue, lacking []*member
	joined := 0
	for _, m := range r.members {
		work := where(r.held[m.Key], (*partition).pressing)
		switch usual := m.pace.usual(); {
		case m.committedAt > since:
			joined++
		case len(work) == 0 || earliestWait(work) > since+classicHeartbeat:
		case usual > 0 && r.quietFor(m) > max(usual*3/2, 8*time.Second):
			overdue = append(overdue, m)
		default:
			lacking = append(lacking, m)
		}
	}
	// When all stop at once, some still get one more commit in than others.
	wentOn := func(m *member) bool { return joined > 0 || r.committedAt-m.committedAt > m.pace.usual()*3/2 }
	if overdue = where(overdue, wentOn); len(overdue) > 0 && len(overdue) < len(r.held) {
		return overdue
	}
	if len(lacking) == 1 && joined > 0 && joined == len(r.held)-1 && r.now-r.committedAt >= stockCommit {
		return lacking
	}
	return nil
}
