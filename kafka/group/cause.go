package group

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file says who is to blame for a rebalance: what set it off, and who held
// it up.

// CauseKind is a reason for a rebalance, in the words shown to the user.
type CauseKind string

// The reasons for a rebalance.
const (
	CauseJoined   CauseKind = "joined"
	CauseLeft     CauseKind = "left"
	CauseTimedOut CauseKind = "timed out"
	CauseEvicted  CauseKind = "was evicted"
	CauseCutOff   CauseKind = "lost the broker"
	// CauseVanished is all that polls alone show of a departure. Commits can make
	// it CauseCrashed, after a silence as long as a session, or else CauseHung.
	// Streams and classic static members do not leave when they close, so their crash is CauseClosed.
	CauseVanished     CauseKind = "left or timed out"
	CauseCrashed      CauseKind = "probably crashed"
	CauseHung         CauseKind = "probably crashed or hung"
	CauseClosed       CauseKind = "closed or crashed"
	CauseRestarted    CauseKind = "restarted"
	CauseSubscription CauseKind = "changed subscription"
	CausePartitions   CauseKind = "gained partitions"
	CauseMode         CauseKind = "mode"
)

// Cause is one thing that set a rebalance off or prolonged it.
type Cause struct {
	Kind CauseKind
	// Name is a member's label, a topic or a mode.
	Name     string
	ClientID string
	// Reason is an outside member's own, if the wire showed one (KIP-800). With
	// CauseMode it says what changed, if the mode did not.
	Reason string
	at     time.Duration
}

// restartEcho is how soon a rebalance must follow a static member's return to
// be blamed on it.
const restartEcho = 2 * time.Second

func causeBy(kind CauseKind, m *Member) Cause {
	return Cause{Kind: kind, Name: m.Label, ClientID: m.ClientID}
}

// moveWithinMode is the cause of a move to a fresh group that keeps the mode.
func moveWithinMode(from, to input.Setup) Cause {
	cause := Cause{Kind: CauseMode, Name: string(to.Mode), Reason: "the group starts afresh"}
	switch {
	case from.Assignor != to.Assignor:
		cause.Reason = "assignor changed to " + to.Assignor
	case to.Static && !from.Static:
		cause.Reason = "members got instance ids"
	case from.Static && !to.Static:
		cause.Reason = "members gave up their instance ids"
	}
	return cause
}

// expect notes something that may set a rebalance off, in case one follows.
func (g *Group) expect(cause Cause) {
	cause.at = g.now()
	if g.stale(cause) {
		return
	}
	if open := g.Open(); open != nil {
		open.blame(cause)
		return
	}
	g.pending = append(without(g.pending, func(c Cause) bool { return c.same(cause) || g.stale(c) }), cause)
}

func (c Cause) same(other Cause) bool { return c.Kind == other.Kind && c.Name == other.Name }

// stale reports whether an expected cause can no longer set a rebalance off.
func (g *Group) stale(c Cause) bool {
	if c.Kind == CausePartitions {
		// A member that names no topics may be reading this one by a pattern.
		return !slices.ContainsFunc(g.Members, func(m *Member) bool {
			return len(m.Topics) == 0 || slices.Contains(m.Topics, c.Name)
		})
	}
	return c.Kind == CauseRestarted && g.now()-c.at > restartEcho
}

func (r *Rebalance) blame(cause Cause) {
	if cause.Kind == CauseMode {
		r.Causes = without(r.Causes, func(c Cause) bool { return c.Kind == CauseMode })
	}
	// A restart seldom sets a rebalance off, so an earlier one yields to any
	// other explanation.
	if cause.Kind != CauseRestarted {
		r.Causes = slices.DeleteFunc(r.Causes, func(c Cause) bool { return c.Kind == CauseRestarted && c.at < r.Start })
	}
	if len(r.Causes) < keptCauses && !slices.ContainsFunc(r.Causes, cause.same) {
		r.Causes = append(r.Causes, cause)
	}
}

// CausedBy reports whether any of the rebalance's causes is of that kind.
func (r *Rebalance) CausedBy(kind CauseKind) bool {
	return slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Kind == kind })
}

// Trigger says what set the rebalance off, such as "B joined".
func (r *Rebalance) Trigger() string {
	var kinds []CauseKind
	names := map[CauseKind][]string{}
	for _, c := range r.Causes {
		if c.Kind == CauseMode {
			return cmp.Or(c.Reason, "mode changed to "+c.Name) // and so everyone left and joined
		}
		if names[c.Kind] == nil {
			kinds = append(kinds, c.Kind)
		}
		names[c.Kind] = append(names[c.Kind], c.Name)
	}
	if len(kinds) == 0 {
		return "cause not visible"
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		verb := string(kind)
		if kind == CauseEvicted && len(names[kind]) > 1 {
			verb = "were evicted"
		}
		noun := "members"
		if kind == CausePartitions {
			noun = "topics"
		}
		slices.SortFunc(names[kind], compareLabels)
		parts[i] = text.Names(names[kind], noun) + " " + verb + r.sharedReason(kind)
	}
	return strings.Join(parts, ", ")
}

// noteWaits keeps track of who holds the open rebalance up, and for how long.
func (g *Group) noteWaits() {
	open := g.Open()
	if open == nil {
		return
	}
	var longest time.Duration
	var slowest []string
	for _, m := range open.Blockers {
		switch waited := g.now() - open.blocking[m]; {
		case waited > longest:
			longest, slowest = waited, []string{m.Label}
		case waited == longest:
			slowest = append(slowest, m.Label)
		}
	}
	open.waitedFor(slowest, longest)

	awaited := g.awaitedForRows(open)
	blocking := map[*Member]time.Duration{}
	open.Blockers = nil
	for _, m := range g.Members {
		if awaited[m] || g.blocks(m) {
			since, ok := open.blocking[m]
			if !ok {
				since = g.now()
			}
			if m.Hung() || m.Expired || m.Silent() {
				for row := range m.rows {
					g.pause(open, row, measured)
				}
			}
			blocking[m] = since
			open.Blockers = append(open.Blockers, m)
		}
	}
	open.blocking = blocking
}

func (r *Rebalance) waitedFor(labels []string, waited time.Duration) {
	const noticeable = 20 * time.Millisecond
	if len(labels) > 0 && waited > max(r.Waited, noticeable) {
		r.WaitedFor, r.Waited = text.Names(labels, "members"), waited
	}
}

// blocks reports whether the rebalance cannot end until m acts or is removed.
func (g *Group) blocks(m *Member) bool {
	switch {
	case m.Phase == Revoking:
		return true
	case g.Protocol.HandsOver():
		return m.listed && m.Behind && (m.Hung() || m.Silent())
	}
	// One that froze after asking to join again is not being waited for.
	return m.listed && g.State == input.StatePreparing && (m.Silent() || m.Stalled || m.Hung() && m.Phase == Active)
}

// awaitedForRows finds the outside members that only a partition gives away as
// holding the rebalance up.
func (g *Group) awaitedForRows(open *Rebalance) map[*Member]bool {
	awaited := map[*Member]bool{}
	if g.Protocol.HandsOver() {
		// A partition on the move waits for its owner to release it, and then for its
		// target to take it. An old epoch alone holds nobody up.
		for _, row := range g.Partitions {
			if m := cmp.Or(row.Owner, row.Target); row.Target != nil && !m.Local && row.Target.Role(row.TopicPartition) != input.RoleWarmup {
				awaited[m] = true
			}
		}
	} else if g.State == input.StateStable && !g.Eager() && g.Protocol != input.ShareProtocol {
		// The second cooperative round starts when one of those that had to give
		// something up has done so.
		for row := range open.stopped {
			if m := row.Previous; row.Owner == nil && m != nil && m.listed && !m.Local && slices.Contains(m.Topics, row.Topic) {
				awaited[m] = true
			}
		}
	}
	return awaited
}

// noteHoldouts must see a reply before it is applied. A classic coordinator does
// not say who has yet to join again, but a round that ends just as a member is
// dropped was waiting for that member.
func (g *Group) noteHoldouts(p *input.Poll) {
	open := g.Open()
	if open == nil || g.State != input.StatePreparing || len(p.Members) == 0 {
		return
	}
	var keys []int
	labels := map[int]string{}
	for _, m := range g.Members {
		stays := func(polled input.PolledMember) bool {
			return polled.ID == m.ID || m.InstanceID != "" && polled.InstanceID == m.InstanceID
		}
		if m.listed && !m.Local && m.Phase != Joining && !slices.ContainsFunc(p.Members, stays) {
			keys, labels[m.key()] = append(keys, m.key()), m.Label
		}
	}
	var dropped []string
	for _, key := range g.judge.Holdouts(g.now(), keys, g.StateSince) {
		dropped = append(dropped, labels[key])
	}
	if len(dropped) > 0 && g.now()-g.StateSince > 2*stockHeartbeat {
		open.droppedAt = g.now()
	}
	if p.State != input.StatePreparing {
		open.waitedFor(dropped, g.now()-max(g.StateSince, open.seenSince))
	}
}

// forgetWaits keeps a gap in the polls from being blamed on an outside member.
func (g *Group) forgetWaits() {
	open := g.Open()
	if open == nil {
		return
	}
	open.seenSince = g.now()
	for m := range open.blocking {
		if !m.Local {
			open.blocking[m] = g.now()
		}
	}
}
