package exchange

import (
	"cmp"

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

func (t *Tracker) noteRequest(p *client, e *entry) {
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
		t.noteLateJoin(p, e.at)
		p.protocol, p.owned, p.toldAt = input.Classic, msg.Partitions, 0
		p.Awaits, p.AwaitsSince, p.joinedAt = input.JoinGroup, e.at, e.at
	case input.SyncGroup:
		if e.role = roleSync; len(msg.Members) > 0 {
			e.role, e.assignor = roleSyncPlan, t.assignor
		}
		p.Awaits, p.AwaitsSince = input.SyncGroup, e.at
	case input.ConsumerGroupHeartbeat:
		p.protocol = input.Consumer
		p.noteConsumerRequest(e)
	}
	if msg.API != input.OffsetCommit && msg.API != input.Heartbeat && msg.API != input.FindCoordinator {
		p.asked = e.role
	}
	if m := p.member; m != nil && m.Facts().Expired {
		e.role = cmp.Or(onceExpired[e.role], e.role)
	}
}

// onceExpired has what a request is when its member has outlasted its poll interval.
var onceExpired = map[role]role{roleLeave: roleLeaveExpired, roleAway: roleAwayExpired, roleCommit: roleLateCommit}

func (p *client) joinRole(msg *input.Wire) role {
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

func (p *client) noteConsumerRequest(e *entry) {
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

func (t *Tracker) noteResponse(p *client, e *entry) {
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
		t.noteGeneration(p, e)
	case msg.API == input.SyncGroup:
		e.role, p.assigned = roleSynced, msg.Partitions
		// An eager member may name what it owned, but has given it all up.
		if e.change = p.owned.Without(p.assigned); e.change != nil && !input.Eager(input.Classic, t.assignor) {
			e.role, p.toldAt, p.toldBySync = roleSyncedLess, e.at, true
		} else {
			e.change = nil
		}
	case msg.API == input.ConsumerGroupHeartbeat:
		if msg.Generation > t.epoch || t.groupName != t.group.Name() {
			t.groupName, t.generation, t.epoch, t.epochAt = t.group.Name(), 0, msg.Generation, p.heardAt
		}
		p.noteConsumerResponse(e)
	}
}

func (t *Tracker) noteGeneration(p *client, e *entry) {
	msg := e.msg
	if msg.Generation != t.generation || t.groupName != t.group.Name() {
		t.groupName, t.generation, t.generationAt = t.group.Name(), msg.Generation, e.at
	}
	if t.leader = msg.Leader; len(msg.Assignors) > 0 {
		t.assignor = msg.Assignors[0]
	}
	switch p.generation, p.left = msg.Generation, false; {
	case p.AwaitsSince > t.generationAt:
		e.role = roleReadmitted // the generation is older than its request
	case msg.Leader == p.id:
		e.role = roleLeads
	default:
		e.role = roleJoined
	}
}

func (p *client) noteConsumerResponse(e *entry) {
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
