package group

import (
	"cmp"
	"time"

	"partiscope/kafka/input"
)

// role is what a message or a callback does in the protocol. It picks the step's
// sentence, and only entries of one role fold together.
type role uint8

const (
	roleNone role = iota // it is printed, but is no step
	roleFind
	roleFound
	roleHeartbeat
	roleCommit
	roleLateCommit
	roleRefused
	roleLeave
	roleLeaveExpired
	roleLeft

	roleJoin
	roleJoinWithID
	roleJoinAgain
	roleJoinAfterRevoking
	roleJoinUnasked
	roleJoinStale
	roleJoined
	roleLeads
	roleReadmitted
	roleAssigns
	roleSyncPlan
	roleSync
	roleSynced
	roleSyncedLess

	roleEnter
	roleSubscribe
	roleReleased
	roleTook
	roleAway
	roleAwayExpired
	roleKept
	roleGiven
	roleAskedBack
	roleNewEpoch
	roleAdmittedEmpty

	roleRevokesAll
	roleRevokesSome
	roleRevokesToStop
	roleRevoked
	roleStarts
	roleLost
	roleStopping
	roleStopsStatic
	roleKilled
	roleFrozen
	roleStuck
	roleOverruns
	roleExpired
	roleThawed
	roleLastHeard
	roleTimedOut
	roleNeverReturned
	roleEvicted
	roleRemoved
	roleQuiet
)

// The errors that a step has more to say about.
const (
	errRebalancing = "REBALANCE_IN_PROGRESS"
	errNeedsID     = "MEMBER_ID_REQUIRED"
)

func (g *Group) noteRequest(p *peer, e *entry) {
	msg := e.msg
	p.SessionTimeout, p.RebalanceTimeout = cmp.Or(msg.SessionTimeout, p.SessionTimeout), cmp.Or(msg.RebalanceTimeout, p.RebalanceTimeout)
	switch msg.API {
	case input.FindCoordinator:
		e.role = roleFind
	case input.Heartbeat:
		e.role, p.protocol = roleHeartbeat, input.Classic
	case input.OffsetCommit:
		e.role = roleCommit
	case input.LeaveGroup:
		e.role, p.left, p.reason, p.Awaits = roleLeave, true, msg.Reason, ""
	case input.JoinGroup:
		e.role = p.joinRole(msg)
		g.noteLateJoin(p, e.at)
		p.protocol, p.owned, p.toldAt = input.Classic, msg.Partitions, 0
		p.Awaits, p.AwaitsSince, p.joinedAt = input.JoinGroup, e.at, e.at
	case input.SyncGroup:
		if e.role = roleSync; len(msg.Members) > 0 {
			e.role, e.assignor = roleSyncPlan, g.wire.assignor
		}
		p.Awaits, p.AwaitsSince = input.SyncGroup, e.at
	case input.ConsumerGroupHeartbeat:
		p.protocol = input.Consumer
		p.noteConsumerRequest(e)
	}
	if msg.API != input.OffsetCommit && msg.API != input.Heartbeat && msg.API != input.FindCoordinator {
		p.asked = e.role
	}
	if m := p.member; m != nil && m.Expired {
		e.role = cmp.Or(onceExpired[e.role], e.role)
	}
}

// onceExpired has what a request is when its member has outlasted its poll interval.
var onceExpired = map[role]role{roleLeave: roleLeaveExpired, roleAway: roleAwayExpired, roleCommit: roleLateCommit}

func (p *peer) joinRole(msg *input.Wire) role {
	switch {
	case msg.MemberID == "":
		p.generation, p.assigned, p.removed = 0, nil, false
		return roleJoin
	case p.removed:
		return roleJoinStale
	case p.generation == 0 && p.asked == roleJoin:
		return roleJoinWithID
	case p.toldAt == 0 && p.generation > 0 && p.Awaits == "":
		return roleJoinUnasked
	case p.toldAt != 0 && p.toldBySync:
		return roleJoinAfterRevoking
	}
	return roleJoinAgain
}

func (p *peer) noteConsumerRequest(e *entry) {
	msg := e.msg
	switch msg.Generation {
	case input.EpochJoin:
		e.role, p.generation, p.owned, p.assigned, p.left, p.toldAt = roleEnter, 0, msg.Partitions, nil, false, 0
		return
	case input.EpochLeave:
		e.role, p.left = roleLeave, true
		return
	case input.EpochAway:
		e.role = roleAway
		return
	}
	e.role = roleHeartbeat
	if len(msg.Topics) > 0 {
		e.role = roleSubscribe
	}
	if !msg.HasPartitions {
		return
	}
	if released := p.owned.Without(msg.Partitions); released != nil {
		e.role, e.change = roleReleased, released
	} else if taken := msg.Partitions.Without(p.owned); taken != nil {
		e.role, e.change = roleTook, taken
	}
	if p.owned = msg.Partitions; p.owned.Without(p.assigned) == nil {
		p.toldAt = 0
	}
}

func (g *Group) noteResponse(p *peer, e *entry) {
	msg := e.msg
	if msg.API == p.Awaits {
		p.Awaits = ""
	}
	switch {
	case msg.Error != "":
		e.role = roleRefused
		told := msg.API == input.Heartbeat || msg.API == input.SyncGroup || msg.Error == errRebalancing || msg.Error == "ILLEGAL_GENERATION" ||
			msg.API == input.JoinGroup && msg.Error != errNeedsID
		if told && p.toldAt == 0 {
			p.toldAt, p.toldBySync = e.at, false
		}
	case msg.API == input.FindCoordinator:
		e.role = roleFound
	case p.asked == roleLeave && msg.API != input.Heartbeat && msg.API != input.OffsetCommit:
		e.role = roleLeft
	case msg.API == input.JoinGroup:
		g.noteGeneration(p, e)
	case msg.API == input.SyncGroup:
		e.role, p.assigned = roleSynced, msg.Partitions
		// An eager member may name what it owned, but has given it all up.
		if e.change = p.owned.Without(p.assigned); e.change != nil && !Eager(input.Classic, g.wire.assignor) {
			e.role, p.toldAt, p.toldBySync = roleSyncedLess, e.at, true
		} else {
			e.change = nil
		}
	case msg.API == input.ConsumerGroupHeartbeat:
		if w := &g.wire; msg.Generation > w.epoch || w.group != g.Name {
			w.group, w.generation, w.epoch, w.epochAt = g.Name, 0, msg.Generation, p.heardAt
		}
		p.noteConsumerResponse(e)
	}
}

func (g *Group) noteGeneration(p *peer, e *entry) {
	w, msg := &g.wire, e.msg
	if msg.Generation != w.generation || w.group != g.Name {
		w.group, w.generation, w.generationAt = g.Name, msg.Generation, e.at
	}
	if w.leader = msg.Leader; len(msg.Assignors) > 0 {
		w.assignor = msg.Assignors[0]
	}
	switch p.generation, p.left = msg.Generation, false; {
	case p.AwaitsSince > w.generationAt:
		e.role = roleReadmitted // the generation is older than its request
	case msg.Leader == p.id:
		e.role = roleLeads
	default:
		e.role = roleJoined
	}
}

func (p *peer) noteConsumerResponse(e *entry) {
	msg, before := e.msg, p.generation
	p.HeartbeatInterval = cmp.Or(msg.HeartbeatInterval, p.HeartbeatInterval)
	if p.asked == roleAway {
		e.role = roleKept
		return
	}
	p.generation = msg.Generation
	if msg.HasPartitions {
		back, given := p.assigned.Without(msg.Partitions), msg.Partitions.Without(p.assigned)
		if p.assigned = msg.Partitions; back != nil {
			e.role, e.change, p.toldAt = roleAskedBack, back, cmp.Or(p.toldAt, e.at)
		} else if given != nil {
			e.role, e.change = roleGiven, given
		}
	}
	switch {
	case e.role != roleNone:
	case p.asked == roleEnter:
		e.role = roleAdmittedEmpty
	case msg.Generation != before:
		e.role = roleNewEpoch
	}
}

// listReport puts a tapped member's callback among its messages.
func (g *Group) listReport(r *input.Report) {
	if len(g.wire.peers) == 0 {
		return
	}
	m := g.Member(r.Member)
	p := g.wire.byMember[m]
	if p == nil {
		return
	}
	e := entry{at: g.now(), change: r.Partitions}
	switch r.Kind {
	case input.ReportRevoking:
		if e.role = roleRevokesSome; m.Phase == Stopping {
			e.role = roleRevokesToStop
		} else if p.protocol == input.Classic && (m.Mode == input.ModeEager || Eager(input.Classic, g.wire.assignor)) {
			// In a rolling restart a member can be eager under a cooperative assignor.
			e.role = roleRevokesAll
		}
	case input.ReportRevoked:
		e.role = roleRevoked
	case input.ReportAssigned:
		if r.Partitions.Len() > 0 {
			e.role = roleStarts
		}
	case input.ReportLost:
		e.role = roleLost
	case input.ReportStopping, input.ReportRestarting:
		if m.Phase == Stopping {
			e.role = roleStopping
		}
	case input.ReportStopped:
		if p.Awaits = ""; m.Phase == Away && p.protocol == input.Classic && !p.left {
			e.role = roleStopsStatic
		}
	case input.ReportKilled:
		e.role, p.Awaits = roleKilled, ""
	case input.ReportFrozen:
		e.role = roleFrozen
	case input.ReportStuck:
		e.role = roleStuck
	case input.ReportOverrunning:
		e.role = roleOverruns
	case input.ReportExpired:
		e.role, e.timeout, p.Awaits = roleExpired, m.Timing.PollInterval, ""
	case input.ReportThawed, input.ReportReleased:
		if m.Phase != Stopping && m.Phase != Killed && !m.Hung() {
			e.role = roleThawed
		}
	}
	if e.role != roleNone {
		g.list(p, e)
	}
}

// listRemoval tells of a member that the coordinator dropped. No message says so,
// and a poll shows it only afterwards, so it is dated by the timeout that ran out.
func (g *Group) listRemoval(m *Member, why CauseKind) {
	w := &g.wire
	p := w.byMember[m]
	if p == nil || why == CauseLeft || why == CauseExpired || p.left {
		return
	}
	e, due := entry{at: g.now(), role: roleRemoved}, time.Duration(0)
	switch session := cmp.Or(p.SessionTimeout, m.Timing.Session); {
	case g.missedRebalance(p):
		e.role, e.timeout = roleEvicted, p.RebalanceTimeout
		if p.protocol == input.Consumer {
			due = p.toldAt + p.RebalanceTimeout
		}
	case why == CauseTimedOut:
		if e.role, e.timeout = roleTimedOut, session; m.Phase == Away {
			e.role = roleNeverReturned
		}
		heard := max(p.LastHeartbeat, p.AwaitsSince)
		if session > 0 && heard > 0 {
			due = heard + session
		}
		if !p.local && p.LastHeartbeat > 0 {
			g.list(p, entry{at: p.LastHeartbeat, role: roleLastHeard})
		}
	}
	if due > 0 {
		e.at = min(e.at, due)
	}
	if p.protocol == input.Classic && p.generation < w.generation && w.generationAt > p.AwaitsSince {
		e.at = min(e.at, w.generationAt-1) // the round could not end before
	}
	if p.protocol == input.Consumer && p.generation < w.epoch && g.now()-w.epochAt < lull && w.epochAt > max(p.toldAt, p.LastHeartbeat) {
		e.at = min(e.at, w.epochAt-1) // its removal is what raised the epoch
	}
	p.Awaits, p.removed = "", true
	g.list(p, e)
}
