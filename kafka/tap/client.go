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
	// commitLead is how shortly before it lets go of partitions a client's commit is
	// taken for a part of that.
	commitLead = 250 * time.Millisecond
	// toldCommits is how many commits are told once a client has been asked to let go.
	toldCommits = 2
)

// client is one run of a member. It tells the messages that change something, and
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
	introduced                     bool

	// These are as last told.
	errors          map[input.API]string
	coordinator     string
	epoch           int32
	topics          []string
	owned, assigned input.Partitions

	// lastCommit has not been told, and commitsToTell will be.
	lastCommit    *call
	commitsToTell int

	heartbeats, commits int64
	lastHeartbeat       time.Duration
}

// request tells a request at once if it is news whatever the answer.
func (c *client) request(call *call) {
	msg := call.request
	c.clientID, c.instanceID, c.heardAt = msg.ClientID, cmp.Or(msg.InstanceID, c.instanceID), call.sent
	switch msg.API {
	case input.JoinGroup:
		c.owned = msg.Partitions
		clear(c.errors)
		c.letGo(call)
	case input.LeaveGroup:
		c.letGo(call)
	case input.SyncGroup:
		c.tellRequest(call)
	case input.ConsumerGroupHeartbeat:
		c.consumerRequest(call)
	}
}

func (c *client) consumerRequest(call *call) {
	msg := call.request
	if msg.Generation == input.EpochJoin {
		retries := c.epoch == input.EpochJoin && c.errors[msg.API] != ""
		if c.epoch, c.topics, c.owned, c.assigned = input.EpochJoin, msg.Topics, msg.Partitions, nil; !retries {
			c.letGo(call)
		}
		return
	}
	// A client may send what has not changed, and must after a lost answer.
	msg.RebalanceTimeout, msg.Assignors = 0, nil
	if slices.Equal(msg.Topics, c.topics) {
		msg.Topics = nil
	} else if msg.Topics != nil {
		c.topics = msg.Topics
	}
	releases := msg.HasPartitions && c.owned.Without(msg.Partitions) != nil
	keepIfNew(msg, &c.owned)
	switch {
	case releases || msg.Generation < 0:
		c.letGo(call)
	case msg.HasPartitions || msg.Topics != nil:
		c.tellRequest(call)
	}
}

// keepIfNew takes a message's partitions out if they are the last ones again.
func keepIfNew(msg *input.Wire, last *input.Partitions) {
	if msg.HasPartitions && !maps.EqualFunc(msg.Partitions, *last, slices.Equal) {
		*last = msg.Partitions
	} else {
		msg.Partitions, msg.HasPartitions = nil, false
	}
}

// letGo tells a request by which a client gives partitions up, after the commit
// that went with it.
func (c *client) letGo(call *call) {
	if last := c.lastCommit; last != nil && call.sent-last.answered < commitLead {
		c.tellCall(last)
	}
	c.lastCommit, c.commitsToTell = nil, 0
	c.tellRequest(call)
}

func (c *client) response(call *call) {
	msg := call.response
	before := c.errors[msg.API]
	if msg.Error != before {
		if c.errors == nil {
			c.errors = map[input.API]string{}
		}
		c.errors[msg.API] = msg.Error
	}
	news := call.told || !c.introduced || msg.Error != "" && msg.Error != before
	switch msg.API {
	case input.FindCoordinator:
		news = news || msg.Coordinator != c.coordinator
		c.coordinator = msg.Coordinator
	case input.Heartbeat:
		c.countHeartbeat(call)
		if news && msg.Error != "" {
			c.commitsToTell = toldCommits
		}
	case input.ConsumerGroupHeartbeat:
		if call.request.Generation >= 0 {
			c.countHeartbeat(call)
		}
		if msg.Error == "" {
			keepIfNew(msg, &c.assigned)
			news = news || msg.HasPartitions || msg.Generation != c.epoch
			c.epoch = msg.Generation
		}
	case input.OffsetCommit:
		news = c.noteCommit(call, news)
	}
	if msg.HasPartitions && c.owned.Without(msg.Partitions) != nil {
		c.commitsToTell = toldCommits
	}
	if c.memberID = cmp.Or(msg.MemberID, call.request.MemberID, c.memberID); news {
		c.tellCall(call)
	}
}

func (c *client) countHeartbeat(call *call) {
	if c.alive.Err() == nil {
		c.tap.count(c)
		c.heartbeats, c.lastHeartbeat = c.heartbeats+1, call.answered
	}
}

func (c *client) noteCommit(call *call, news bool) bool {
	c.tap.count(c)
	c.commits, c.lastCommit = c.commits+1, nil
	switch {
	case news:
	case c.commitsToTell > 0:
		c.commitsToTell, news = c.commitsToTell-1, true
	default:
		c.lastCommit = call
	}
	return news
}

func (c *client) tellRequest(call *call) {
	call.told = true
	c.tell(*call.request, call.sent)
}

// tellCall tells a response, after its request if that has not been told.
func (c *client) tellCall(call *call) {
	if !call.told {
		c.tellRequest(call)
	}
	c.tell(*call.response, call.answered)
}

func (c *client) tell(msg input.Wire, at time.Duration) {
	if c.tap.closed || c.alive.Err() != nil {
		return
	}
	c.introduced = true
	msg.Group, msg.Client, msg.Member, msg.ClientID, msg.InstanceID = c.group, c.number, c.name, c.clientID, c.instanceID
	msg.Age = c.tap.sink.Now() - at
	c.tap.sink.Feed(&msg)
}
