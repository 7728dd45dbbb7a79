package tap

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	// revokeCommitWindow is how shortly before a client gives up partitions its commit
	// counts as part of that, and so is reported.
	revokeCommitWindow = 250 * time.Millisecond
	// revokeCommits is how many commits are reported once a client has been asked to revoke.
	revokeCommits = 2
)

// client is one process of a member. It reports the messages that change something, and
// only counts the others. The tap's lock guards it.
type client struct {
	tap    *Tap
	number int
	group  string
	// name is empty for an outside client.
	name                           string
	alive                          context.Context
	clientID, memberID, instanceID string
	heardAt                        time.Duration

	last lastReported
	// unreportedCommit is its latest commit, in case a revocation follows.
	unreportedCommit *call
	commitsToReport  int
}

// lastReported is what a client's messages are compared with, to see whether they are news.
type lastReported struct {
	// anything is false until its first message has been reported.
	anything        bool
	errors          map[input.API]string
	coordinator     string
	epoch           int32
	topics          []string
	owned, assigned input.Partitions
}

// request reports a request at once if it is news whatever the answer.
func (c *client) request(call *call) {
	msg := call.request
	c.clientID, c.instanceID, c.heardAt = msg.ClientID, cmp.Or(msg.InstanceID, c.instanceID), call.sent
	switch msg.API {
	case input.JoinGroup:
		c.last.owned = msg.Partitions
		clear(c.last.errors)
		c.reportRevocation(call)
	case input.LeaveGroup:
		c.reportRevocation(call)
	case input.SyncGroup:
		c.reportRequest(call)
	case input.ConsumerGroupHeartbeat:
		c.consumerRequest(call)
	}
}

func (c *client) consumerRequest(call *call) {
	msg := call.request
	if msg.Generation == input.EpochJoin {
		retries := c.last.epoch == input.EpochJoin && c.last.errors[msg.API] != ""
		c.last.epoch, c.last.topics, c.last.owned, c.last.assigned = input.EpochJoin, msg.Topics, msg.Partitions, nil
		if !retries {
			c.reportRevocation(call)
		}
		return
	}
	// A client may send what has not changed, and must after a lost answer.
	msg.RebalanceTimeout, msg.Assignors = 0, nil
	if slices.Equal(msg.Topics, c.last.topics) {
		msg.Topics = nil
	} else if msg.Topics != nil {
		c.last.topics = msg.Topics
	}
	releases := msg.HasPartitions && c.last.owned.Without(msg.Partitions) != nil
	dropIfRepeated(msg, &c.last.owned)
	switch {
	case releases || msg.Generation < 0:
		c.reportRevocation(call)
	case msg.HasPartitions || msg.Topics != nil:
		c.reportRequest(call)
	}
}

// dropIfRepeated takes a message's partitions out if they are the last ones again.
func dropIfRepeated(msg *input.Wire, last *input.Partitions) {
	if msg.HasPartitions && !maps.EqualFunc(msg.Partitions, *last, slices.Equal) {
		*last = msg.Partitions
	} else {
		msg.Partitions, msg.HasPartitions = nil, false
	}
}

// reportRevocation reports a request by which a client gives partitions up, after the commit
// that went with it.
func (c *client) reportRevocation(call *call) {
	if last := c.unreportedCommit; last != nil && call.sent-last.answered < revokeCommitWindow {
		c.reportCall(last)
	}
	c.unreportedCommit, c.commitsToReport = nil, 0
	c.reportRequest(call)
}

func (c *client) response(call *call) {
	msg := call.response
	before := c.last.errors[msg.API]
	if msg.Error != before {
		if c.last.errors == nil {
			c.last.errors = map[input.API]string{}
		}
		c.last.errors[msg.API] = msg.Error
	}
	news := call.reported || !c.last.anything || msg.Error != "" && msg.Error != before
	switch msg.API {
	case input.FindCoordinator:
		news = news || msg.Coordinator != c.last.coordinator
		c.last.coordinator = msg.Coordinator
	case input.Heartbeat:
		c.countHeartbeat(call)
		if news && msg.Error != "" {
			c.commitsToReport = revokeCommits
		}
	case input.ConsumerGroupHeartbeat:
		if call.request.Generation >= 0 {
			c.countHeartbeat(call)
		}
		if msg.Error == "" {
			dropIfRepeated(msg, &c.last.assigned)
			news = news || msg.HasPartitions || msg.Generation != c.last.epoch
			c.last.epoch = msg.Generation
		}
	case input.OffsetCommit:
		news = c.noteCommit(call, news)
	}
	if msg.HasPartitions && c.last.owned.Without(msg.Partitions) != nil {
		c.commitsToReport = revokeCommits
	}
	c.memberID = cmp.Or(msg.MemberID, call.request.MemberID, c.memberID)
	if news {
		c.reportCall(call)
	}
}

func (c *client) countHeartbeat(call *call) {
	if c.alive.Err() == nil {
		c.tap.beats.addHeartbeat(c, call.answered)
	}
}

// noteCommit counts a commit, and reports whether it is news.
func (c *client) noteCommit(call *call, news bool) bool {
	c.tap.beats.addCommit(c)
	c.unreportedCommit = nil
	switch {
	case news:
	case c.commitsToReport > 0:
		c.commitsToReport, news = c.commitsToReport-1, true
	default:
		c.unreportedCommit = call
	}
	return news
}

func (c *client) reportRequest(call *call) {
	call.reported = true
	c.report(*call.request, call.sent)
}

// reportCall reports a response, after its request if that has not been reported.
func (c *client) reportCall(call *call) {
	if !call.reported {
		c.reportRequest(call)
	}
	c.report(*call.response, call.answered)
}

func (c *client) report(msg input.Wire, at time.Duration) {
	if c.tap.closed || c.alive.Err() != nil {
		return
	}
	c.last.anything = true
	msg.Group, msg.Client, msg.Member, msg.ClientID, msg.InstanceID = c.group, c.number, c.name, c.clientID, c.instanceID
	msg.Age = c.tap.sink.Now() - at
	c.tap.sink.Feed(&msg)
}
