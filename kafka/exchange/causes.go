package exchange

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file gives the causes that polls cannot see, for outside clients whose
// messages are tapped. Local members report their own.

// Exit is how a member came to be out of the group.
type Exit int

// The exits.
const (
	ExitUnknown  Exit = iota
	ExitLeft          // it said so
	ExitEvicted       // it missed the rebalance timeout
	ExitTimedOut      // it missed the session timeout
)

// ExitOf says why a member that a poll no longer lists has gone.
func (t *Tracker) ExitOf(m Member) Exit {
	switch p := t.byMember[m]; {
	case p == nil:
		return ExitUnknown
	case p.left:
		return ExitLeft
	case t.missedRebalance(p):
		return ExitEvicted
	case t.missedSession(p):
		return ExitTimedOut
	}
	return ExitUnknown
}

// LeaveReason is what an outside member said as it left (KIP-800), as printable text.
func (t *Tracker) LeaveReason(m Member) string {
	if p := t.byMember[m]; p != nil && !p.local && p.left {
		return text.Printable(p.reason)
	}
	return ""
}

// nearly allows for the broker's timer having started before the tap saw the answer.
func nearly(timeout time.Duration) time.Duration { return timeout - timeout/10 }

// missedSession reports whether the client has been silent for its session. Under
// KIP-848 that is not on the wire, but is always several heartbeats long.
func (t *Tracker) missedSession(p *client) bool {
	silence := t.group.Now() - p.heardAt
	if p.SessionTimeout > 0 {
		return silence >= nearly(p.SessionTimeout)
	}
	return p.protocol == input.Consumer && silence >= max(3*time.Second, 3*p.HeartbeatInterval)
}

// missedRebalance reports whether the coordinator has waited for the client for its
// whole rebalance timeout, while its session lasted.
func (t *Tracker) missedRebalance(p *client) bool {
	since := p.toldAt
	if p.protocol == input.Classic {
		// The wait begins with the round, and so no later than the first JoinGroup or LeaveGroup in it.
		for _, other := range t.clients {
			var sent time.Duration
			switch {
			case other == p:
			case other.left && other.generation == p.generation:
				sent = other.heardAt
			case other.Awaits == input.JoinGroup || other.generation == t.generation && p.generation < t.generation:
				sent = other.joinedAt
			}
			if sent > 0 && (since == 0 || sent < since) {
				since = sent
			}
		}
	}
	return since > 0 && p.Awaits == "" && p.RebalanceTimeout > 0 && t.group.Now()-since >= nearly(p.RebalanceTimeout) && !t.missedSession(p)
}

// noteLateJoin blames a member for the time that others have waited for its JoinGroup.
// A local member's callbacks say more exactly, unless it is seconds late.
func (t *Tracker) noteLateJoin(p *client, at time.Duration) {
	rebalance, since := t.group.Rebalance(), at
	if !rebalance.Open || p.member == nil || p.generation == 0 || p.Awaits != "" {
		return
	}
	for _, other := range t.clients {
		if other.Awaits == input.JoinGroup && other.joinedAt > t.generationAt {
			since = min(since, other.joinedAt)
		}
	}
	if !p.local || at-since > rebalance.Waited+time.Second {
		t.group.BlameLateJoin(p.member, at-since)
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
	if p := t.byNumber[x.entries[at].client]; p != nil && !p.local && p.member != nil {
		t.group.BlameOpener(p.member, text.Printable(x.entries[at].msg.Reason))
	}
}

// Removed adds a step for a member that the coordinator dropped. No message says so,
// and a poll shows it only afterwards, so it is dated by the timeout that ran out.
func (t *Tracker) Removed(m Member, timedOut bool) {
	p := t.byMember[m]
	if p == nil || p.left {
		return
	}
	e, due := entry{at: t.group.Now(), role: roleRemoved}, time.Duration(0)
	switch session := cmp.Or(p.SessionTimeout, m.Facts().Session); {
	case t.missedRebalance(p):
		e.role, e.timeout = roleEvicted, p.RebalanceTimeout
		if p.protocol == input.Consumer {
			due = p.toldAt + p.RebalanceTimeout
		}
	case timedOut:
		if e.role, e.timeout = roleTimedOut, session; m.Facts().Presence == Away {
			e.role = roleNeverReturned
		}
		heard := max(p.LastHeartbeat, p.AwaitsSince)
		if session > 0 && heard > 0 {
			due = heard + session
		}
		if !p.local && p.LastHeartbeat > 0 {
			t.addEntry(p, entry{at: p.LastHeartbeat, role: roleLastHeard})
		}
	}
	if due > 0 {
		e.at = min(e.at, due)
	}
	if p.protocol == input.Classic && p.generation < t.generation && t.generationAt > p.AwaitsSince {
		e.at = min(e.at, t.generationAt-1) // the round could not end before
	}
	if p.protocol == input.Consumer && p.generation < t.epoch && t.group.Now()-t.epochAt < idleGap && t.epochAt > max(p.toldAt, p.LastHeartbeat) {
		e.at = min(e.at, t.epochAt-1) // its removal is what raised the epoch
	}
	p.Awaits, p.removed = "", true
	t.addEntry(p, e)
}
