package exchange

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file uses the tapped messages to find causes that polls cannot see, such as why an outside
// member left. Local members report their own causes.

// Exit is how a member came to be out of the group.
type Exit int

// The exits.
const (
	ExitUnknown  Exit = iota
	ExitLeft          // it sent LeaveGroup, or a leaving heartbeat
	ExitEvicted       // it missed the rebalance timeout
	ExitTimedOut      // it missed the session timeout
)

// ExitOf says why a member that a poll no longer lists has gone.
func (t *Tracker) ExitOf(m Member) Exit {
	switch c := t.byMember[m]; {
	case c == nil:
		return ExitUnknown
	case c.left:
		return ExitLeft
	case t.missedRebalance(c):
		return ExitEvicted
	case t.missedSession(c):
		return ExitTimedOut
	}
	return ExitUnknown
}

// LeaveReason is what an outside member said as it left (KIP-800), as printable text.
func (t *Tracker) LeaveReason(m Member) string {
	if c := t.byMember[m]; c != nil && !c.local && c.left {
		return text.Printable(c.reason)
	}
	return ""
}

// timeoutLessMargin takes a tenth off a timeout, because the broker's timer starts before the tap sees the
// response.
func timeoutLessMargin(timeout time.Duration) time.Duration { return timeout - timeout/10 }

// missedSession reports whether the client has been silent for its session timeout. Under KIP-848
// the timeout is not on the wire, but it is always several heartbeat intervals long.
func (t *Tracker) missedSession(c *client) bool {
	silence := t.group.Now() - c.heardAt
	if c.SessionTimeout > 0 {
		return silence >= timeoutLessMargin(c.SessionTimeout)
	}
	return c.protocol == input.Consumer && silence >= max(3*time.Second, 3*c.HeartbeatInterval)
}

// missedRebalance reports whether the coordinator has waited the whole rebalance timeout for a
// client whose session is still alive.
func (t *Tracker) missedRebalance(c *client) bool {
	since := c.promptedAt
	if c.protocol == input.Classic {
		// The wait begins with the round, and so no later than the first JoinGroup or LeaveGroup in it.
		for _, other := range t.clients {
			var sent time.Duration
			switch {
			case other == c:
			case other.left && other.generation == c.generation:
				sent = other.heardAt
			case other.Awaits == input.JoinGroup || other.generation == t.generation && c.generation < t.generation:
				sent = other.joinedAt
			}
			if sent > 0 && (since == 0 || sent < since) {
				since = sent
			}
		}
	}
	return since > 0 && c.Awaits == "" && c.RebalanceTimeout > 0 && t.group.Now()-since >= timeoutLessMargin(c.RebalanceTimeout) && !t.missedSession(c)
}

// noteLateJoin blames a member for the time that the others have waited for its JoinGroup. A local
// member's callbacks time the wait more exactly, so it is blamed here only if the wire shows a
// wait that is over a second longer.
func (t *Tracker) noteLateJoin(c *client, at time.Duration) {
	rebalance, since := t.group.Rebalance(), at
	if !rebalance.Open || c.member == nil || c.generation == 0 || c.Awaits != "" {
		return
	}
	for _, other := range t.clients {
		if other.Awaits == input.JoinGroup && other.joinedAt > t.generationAt {
			since = min(since, other.joinedAt)
		}
	}
	if !c.local || at-since > rebalance.Waited+time.Second {
		t.group.BlameLateJoin(c.member, at-since)
	}
}

// blameOpener blames the newest rebalance on the outside member whose JoinGroup opened it.
func (t *Tracker) blameOpener(x *Exchange) {
	at := slices.IndexFunc(x.entries, func(e entry) bool {
		if e.msg == nil {
			return e.role != roleQuiet
		}
		return e.msg.API != input.OffsetCommit && e.msg.API != input.FindCoordinator
	})
	if at < 0 || x.entries[at].role != roleJoinUnasked {
		return
	}
	if c := t.byNumber[x.entries[at].client]; c != nil && !c.local && c.member != nil {
		t.group.BlameOpener(c.member, text.Printable(x.entries[at].msg.Reason))
	}
}

// Removed adds a step for a member that the coordinator removed. No message announces a removal
// and a poll shows it late, so the step is dated by the timeout that ran out.
func (t *Tracker) Removed(m Member, timedOut bool) {
	c := t.byMember[m]
	if c == nil || c.left {
		return
	}
	e, due := entry{at: t.group.Now(), role: roleRemoved}, time.Duration(0)
	switch session := cmp.Or(c.SessionTimeout, m.Facts().Session); {
	case t.missedRebalance(c):
		e.role, e.timeout = roleEvicted, c.RebalanceTimeout
		if c.protocol == input.Consumer {
			due = c.promptedAt + c.RebalanceTimeout
		}
	case timedOut:
		if e.role, e.timeout = roleTimedOut, session; m.Facts().Presence == Away {
			e.role = roleNeverReturned
		}
		heard := max(c.LastHeartbeat, c.AwaitsSince)
		if session > 0 && heard > 0 {
			due = heard + session
		}
		if !c.local && c.LastHeartbeat > 0 {
			t.addEntry(c, entry{at: c.LastHeartbeat, role: roleLastHeard})
		}
	}
	if due > 0 {
		e.at = min(e.at, due)
	}
	if c.protocol == input.Classic && c.generation < t.generation && t.generationAt > c.AwaitsSince {
		e.at = min(e.at, t.generationAt-1) // the round could end only after the removal
	}
	if c.protocol == input.Consumer && c.generation < t.epoch && t.group.Now()-t.epochAt < idleGap && t.epochAt > max(c.promptedAt, c.LastHeartbeat) {
		e.at = min(e.at, t.epochAt-1) // its removal is what raised the epoch
	}
	c.Awaits, c.removed = "", true
	t.addEntry(c, e)
}
