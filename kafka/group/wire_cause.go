package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file gives the causes that polls cannot see, for outside clients whose
// messages are tapped. In-process members report their own.

// CauseAsked is a member that joined again though nothing had told it to.
const CauseAsked CauseKind = "asked for a rebalance"

// exitOf says why an outside member is no longer listed.
func (g *Group) exitOf(m *Member) CauseKind {
	switch p := g.wire.byMember[m]; {
	case p == nil:
		return CauseVanished
	case p.left:
		return CauseLeft
	case g.missedRebalance(p):
		return CauseEvicted
	case g.missedSession(p):
		return CauseTimedOut
	}
	return CauseVanished
}

// nearly allows for the broker's timer having started before the tap saw the answer.
func nearly(timeout time.Duration) time.Duration { return timeout - timeout/10 }

// missedSession reports whether the client has been silent for its session. Under
// KIP-848 that is not on the wire, but is always several heartbeats long.
func (g *Group) missedSession(p *peer) bool {
	silence := g.now() - p.heardAt
	if p.SessionTimeout > 0 {
		return silence >= nearly(p.SessionTimeout)
	}
	return p.protocol == input.Consumer && silence >= max(3*time.Second, 3*p.HeartbeatInterval)
}

// missedRebalance reports whether the coordinator has waited for the client for its
// whole rebalance timeout, while its session lasted.
func (g *Group) missedRebalance(p *peer) bool {
	since := p.toldAt
	if w := &g.wire; p.protocol == input.Classic {
		// The wait begins with the round, and so no later than the first JoinGroup or LeaveGroup in it.
		for _, other := range w.peers {
			var sent time.Duration
			switch {
			case other == p:
			case other.left && other.generation == p.generation:
				sent = other.heardAt
			case other.Awaits == input.JoinGroup || other.generation == w.generation && p.generation < w.generation:
				sent = other.joinedAt
			}
			if sent > 0 && (since == 0 || sent < since) {
				since = sent
			}
		}
	}
	return since > 0 && p.Awaits == "" && p.RebalanceTimeout > 0 && g.now()-since >= nearly(p.RebalanceTimeout) && !g.missedSession(p)
}

// noteLateJoin blames a member for the time that others have waited for its JoinGroup.
// An in-process member's callbacks say more exactly, unless it is seconds late.
func (g *Group) noteLateJoin(p *peer, at time.Duration) {
	open, since := g.Open(), at
	if open == nil || p.member == nil || p.generation == 0 || p.Awaits != "" {
		return
	}
	for _, other := range g.wire.peers {
		if other.Awaits == input.JoinGroup && other.joinedAt > g.wire.generationAt {
			since = min(since, other.joinedAt)
		}
	}
	if !p.local || at-since > open.Waited+time.Second {
		open.waitedFor([]string{p.member.Label}, at-since)
	}
}

// reasonOf is what an outside member said as it left (KIP-800).
func (g *Group) reasonOf(m *Member, kind CauseKind) string {
	if p := g.wire.byMember[m]; p != nil && !p.local && p.left && kind == CauseLeft {
		return text.Printable(p.reason)
	}
	return ""
}

// blameOpener blames a rebalance on the outside member whose JoinGroup opened it.
func (g *Group) blameOpener(r *Rebalance, x *Exchange) {
	at := slices.IndexFunc(x.entries, func(e entry) bool {
		return e.msg == nil && e.role != roleQuiet || e.msg != nil && e.msg.API != input.OffsetCommit && e.msg.API != input.FindCoordinator
	})
	if at < 0 || x.entries[at].role != roleJoinUnasked {
		return
	}
	if p := g.wire.byClient[x.entries[at].client]; p != nil && !p.local && p.member != nil {
		cause := causeBy(CauseAsked, p.member)
		cause.Reason = text.Printable(x.entries[at].msg.Reason)
		r.blame(cause)
	}
}

// sharedReason is the reason that every cause of a kind gives, as a Trigger ends with it.
func (r *Rebalance) sharedReason(kind CauseKind) string {
	reason := ""
	for _, c := range r.Causes {
		if c.Kind != kind {
			continue
		}
		if c.Reason == "" || reason != "" && c.Reason != reason {
			return ""
		}
		reason = c.Reason
	}
	return `: "` + reason + `"`
}
