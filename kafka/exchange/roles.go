package exchange

import (
	"cmp"

	"partiscope/kafka/input"
)

// role is what a message or a callback does in the protocol. It picks the step's
// sentence, and only entries of one role fold together.
type role uint8

const (
	roleNone role = iota // --wire prints it, but the diagram has no step for it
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

func (t *Tracker) noteRequest(c *client, e *entry) {
	msg := e.msg
	c.SessionTimeout, c.RebalanceTimeout = cmp.Or(msg.SessionTimeout, c.SessionTimeout), cmp.Or(msg.RebalanceTimeout, c.RebalanceTimeout)
	switch msg.API {
	case input.FindCoordinator:
		e.role = roleFind
	case input.Heartbeat:
		e.role, c.protocol = roleHeartbeat, input.Classic
	case input.OffsetCommit:
		e.role = roleCommit
	case input.LeaveGroup:
		e.role, c.left, c.reason, c.Awaits = roleLeave, true, msg.Reason, ""
	case input.JoinGroup:
		e.role = c.joinRole(msg)
		t.noteLateJoin(c, e.at)
		c.protocol, c.owned, c.promptedAt = input.Classic, msg.Partitions, 0
		c.Awaits, c.AwaitsSince, c.joinedAt = input.JoinGroup, e.at, e.at
	case input.SyncGroup:
		if e.role = roleSync; len(msg.Members) > 0 {
			e.role, e.assignor = roleSyncPlan, t.assignor
		}
		c.Awaits, c.AwaitsSince = input.SyncGroup, e.at
	case input.ConsumerGroupHeartbeat:
		c.protocol = input.Consumer
		c.noteConsumerRequest(e)
	}
	if msg.API != input.OffsetCommit && msg.API != input.Heartbeat && msg.API != input.FindCoordinator {
		c.lastRequest = e.role
	}
	if m := c.member; m != nil && m.Facts().Expired {
		e.role = cmp.Or(roleAfterPollTimeout[e.role], e.role)
	}
}

// roleAfterPollTimeout maps a request's role to the role it has after the member has exceeded
// max.poll.interval.ms.
var roleAfterPollTimeout = map[role]role{roleLeave: roleLeaveExpired, roleAway: roleAwayExpired, roleCommit: roleLateCommit}

func (c *client) joinRole(msg *input.Wire) role {
	switch {
	case msg.MemberID == "":
		c.generation, c.assigned, c.removed = 0, nil, false
		return roleJoin
	case c.removed:
		return roleJoinStale
	case c.generation == 0 && c.lastRequest == roleJoin:
		return roleJoinWithID
	case c.promptedAt == 0 && c.generation > 0 && c.Awaits == "":
		return roleJoinUnasked
	case c.promptedAt != 0 && c.promptedBySync:
		return roleJoinAfterRevoking
	}
	return roleJoinAgain
}

func (c *client) noteConsumerRequest(e *entry) {
	msg := e.msg
	switch msg.Generation {
	case input.EpochJoin:
		e.role, c.generation, c.owned, c.assigned, c.left, c.promptedAt = roleEnter, 0, msg.Partitions, nil, false, 0
		return
	case input.EpochLeave:
		e.role, c.left = roleLeave, true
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
	if released := c.owned.Without(msg.Partitions); released != nil {
		e.role, e.change = roleReleased, released
	} else if taken := msg.Partitions.Without(c.owned); taken != nil {
		e.role, e.change = roleTook, taken
	}
	if c.owned = msg.Partitions; c.owned.Without(c.assigned) == nil {
		c.promptedAt = 0
	}
}

func (t *Tracker) noteResponse(c *client, e *entry) {
	msg := e.msg
	if msg.API == c.Awaits {
		c.Awaits = ""
	}
	switch {
	case msg.Error != "":
		e.role = roleRefused
		told := msg.API == input.Heartbeat || msg.API == input.SyncGroup || msg.Error == errRebalancing || msg.Error == "ILLEGAL_GENERATION" ||
			msg.API == input.JoinGroup && msg.Error != errNeedsID
		if told && c.promptedAt == 0 {
			c.promptedAt, c.promptedBySync = e.at, false
		}
	case msg.API == input.FindCoordinator:
		e.role = roleFound
	case c.lastRequest == roleLeave && msg.API != input.Heartbeat && msg.API != input.OffsetCommit:
		e.role = roleLeft
	case msg.API == input.JoinGroup:
		t.noteGeneration(c, e)
	case msg.API == input.SyncGroup:
		e.role, c.assigned = roleSynced, msg.Partitions
		// An eager member may name what it owned, but has given it all up.
		if e.change = c.owned.Without(c.assigned); e.change != nil && !input.Eager(input.Classic, t.assignor) {
			e.role, c.promptedAt, c.promptedBySync = roleSyncedLess, e.at, true
		} else {
			e.change = nil
		}
	case msg.API == input.ConsumerGroupHeartbeat:
		if msg.Generation > t.epoch || t.groupName != t.group.Name() {
			t.groupName, t.generation, t.epoch, t.epochAt = t.group.Name(), 0, msg.Generation, c.heardAt
		}
		c.noteConsumerResponse(e)
	}
}

func (t *Tracker) noteGeneration(c *client, e *entry) {
	msg := e.msg
	if msg.Generation != t.generation || t.groupName != t.group.Name() {
		t.groupName, t.generation, t.generationAt = t.group.Name(), msg.Generation, e.at
	}
	if t.leader = msg.Leader; len(msg.Assignors) > 0 {
		t.assignor = msg.Assignors[0]
	}
	switch c.generation, c.left = msg.Generation, false; {
	case c.AwaitsSince > t.generationAt:
		e.role = roleReadmitted // the generation is older than its request
	case msg.Leader == c.id:
		e.role = roleLeads
	default:
		e.role = roleJoined
	}
}

func (c *client) noteConsumerResponse(e *entry) {
	msg, before := e.msg, c.generation
	c.HeartbeatInterval = cmp.Or(msg.HeartbeatInterval, c.HeartbeatInterval)
	if c.lastRequest == roleAway {
		e.role = roleKept
		return
	}
	c.generation = msg.Generation
	if msg.HasPartitions {
		back, given := c.assigned.Without(msg.Partitions), msg.Partitions.Without(c.assigned)
		if c.assigned = msg.Partitions; back != nil {
			e.role, e.change, c.promptedAt = roleAskedBack, back, cmp.Or(c.promptedAt, e.at)
		} else if given != nil {
			e.role, e.change = roleGiven, given
		}
	}
	switch {
	case e.role != roleNone:
	case c.lastRequest == roleEnter:
		e.role = roleAdmittedEmpty
	case msg.Generation != before:
		e.role = roleNewEpoch
	}
}
