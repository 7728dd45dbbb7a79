package exchange

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// keptUnlisted bounds the clients that the broker does not list.
const keptUnlisted = 1024

// Status is what the wire has shown of a member.
type Status struct {
	// Tapped is false for a member whose connections cannot be seen, of which
	// only Leader is known.
	Tapped bool
	Leader bool
	// Heartbeats and Commits count those that were answered.
	Heartbeats int64
	Commits    int64
	// LastHeartbeat is as of CountedAt, the time of the last input.Beats. Those come up to 0.2 s
	// late, and 2 s late with 500 members.
	LastHeartbeat time.Duration
	CountedAt     time.Duration
	// Awaits is the member's unanswered JoinGroup or SyncGroup, which it sent at AwaitsSince.
	Awaits      input.API
	AwaitsSince time.Duration
	// These are as in input.Wire, and zero if the wire has not shown them.
	SessionTimeout    time.Duration
	RebalanceTimeout  time.Duration
	HeartbeatInterval time.Duration
}

// client is a consumer whose connections are tapped.
type client struct {
	Status
	number int
	// member is nil until the broker lists an outside client.
	member Member
	local  bool
	// unmatched is set while no poll has shown an outside client's member id.
	unmatched                bool
	id, clientID, instanceID string
	protocol                 input.Protocol

	generation      int32
	owned, assigned input.Partitions
	// lastRequest is the role of the client's last request, not counting FindCoordinator, OffsetCommit and
	// classic heartbeats.
	lastRequest role
	// heardAt is the time of the client's last message. promptedAt is when the coordinator asked it to
	// rejoin or to give partitions up, and is zero once it has.
	heardAt, promptedAt time.Duration
	promptedBySync      bool // a SyncGroup response asked, by taking partitions away
	// joinedAt is when it sent its last JoinGroup.
	joinedAt time.Duration
	// left is set by its LeaveGroup or leaving heartbeat, with any reason that it gave.
	left   bool
	reason string
	// removed is set when the coordinator removes the client, and cleared when it joins with no
	// member id.
	removed bool
	// namedIn is the number of the last exchange that recorded the client's label, and lastActiveIn of
	// the last one in which it has an entry.
	namedIn, lastActiveIn int
	// quietBeats counts its heartbeats since quietSince.
	quietBeats int64
	quietSince time.Duration
}

// Apply takes a request or a response.
func (t *Tracker) Apply(msg *input.Wire) {
	at := max(0, t.group.Now()-max(0, msg.Age))
	c := t.clientOf(msg)
	if c == nil {
		return
	}
	e := entry{at: at, msg: msg}
	if msg.Direction == input.Request {
		t.noteRequest(c, &e)
	} else {
		t.noteResponse(c, &e)
	}
	c.heardAt = max(c.heardAt, at)
	if !msg.Past && e.role != roleNone {
		t.addEntry(c, e)
	}
}

// clientOf finds or makes the client that a message is from or for.
func (t *Tracker) clientOf(msg *input.Wire) *client {
	c := t.byNumber[msg.Client]
	if c == nil {
		if len(t.clients) >= t.group.Size()+keptUnlisted {
			return nil
		}
		if t.byNumber == nil {
			t.byNumber, t.byMember = map[int]*client{}, map[Member]*client{}
		}
		c = &client{number: msg.Client, local: msg.Member != ""}
		t.clients, t.byNumber[msg.Client] = append(t.clients, c), c
		if m := t.group.Member(msg.Member); c.local && m != nil {
			if before := t.byMember[m]; before != nil { // a restarted member keeps its session
				c.LastHeartbeat = before.LastHeartbeat
			}
			t.pair(c, m)
		}
	}
	c.clientID, c.instanceID = msg.ClientID, cmp.Or(msg.InstanceID, c.instanceID)
	if msg.MemberID != "" && msg.MemberID != c.id {
		c.id, c.namedIn, c.unmatched = msg.MemberID, 0, !c.local
	}
	if c.unmatched || !c.local && c.member != nil && c.member.Facts().Presence == Gone {
		c.unmatched = true // a KIP-848 client may come back under the same id
		t.matchToMember(c)
	}
	return c
}

func (t *Tracker) pair(c *client, m Member) {
	if t.byMember[c.member] == c {
		delete(t.byMember, c.member)
	}
	c.member, c.unmatched, c.namedIn, t.byMember[m] = m, false, 0, c
}

// matchToMember pairs an outside client with the polled member that has its member id.
func (t *Tracker) matchToMember(c *client) {
	for m := range t.group.Members() {
		if f := m.Facts(); f.ID != c.id || !f.Listed || f.Local {
			continue
		}
		named := c.namedIn == t.started
		t.pair(c, m)
		if x := t.newest(); x != nil && named {
			t.addName(x, c) // again, now with the member's label
		}
		return
	}
}

// AfterPoll matches clients to the members that a poll has listed, and forgets those that are gone.
func (t *Tracker) AfterPoll() {
	for _, c := range t.clients {
		if c.unmatched {
			t.matchToMember(c)
		}
	}
	// A client is kept for a moment after its last message, and longer while a poll may yet list it.
	const slack, keepRecent, keepUnmatched = 16, 1500 * time.Millisecond, time.Minute
	if len(t.clients) <= t.group.Size()+slack {
		return
	}
	current := make(map[Member]bool, t.group.Size())
	for m := range t.group.Members() {
		current[m] = true
	}
	t.clients = slices.DeleteFunc(t.clients, func(c *client) bool {
		paired := t.byMember[c.member] == c
		silence := t.group.Now() - c.heardAt
		awaitsPoll := c.unmatched && !c.left && silence < keepUnmatched
		if paired && current[c.member] || awaitsPoll || silence < keepRecent {
			return false
		}
		if delete(t.byNumber, c.number); paired {
			delete(t.byMember, c.member)
		}
		return true
	})
}

// ApplyBeats takes a count of heartbeats and commits.
func (t *Tracker) ApplyBeats(b *input.Beats) {
	t.countedAt = t.group.Now()
	for _, beat := range b.Clients {
		c := t.byNumber[beat.Client]
		if c == nil {
			continue
		}
		c.Heartbeats, c.Commits = c.Heartbeats+beat.Heartbeats, c.Commits+beat.Commits
		if beat.Heartbeats > 0 {
			c.LastHeartbeat = max(0, t.group.Now()-max(0, beat.Age))
			c.heardAt = max(c.heardAt, c.LastHeartbeat)
			t.countQuiet(c, beat.Heartbeats)
		}
	}
}

// label returns the member's label, or a provisional one for an outside client that no poll has
// listed yet.
func (c *client) label() string {
	if c.member != nil {
		return c.member.Facts().Label
	}
	return text.Tail(input.PolledMember{ID: c.id, ClientID: c.clientID, InstanceID: c.instanceID}.Name()) + " (new)"
}

// labelOfID names the member behind an id.
func (t *Tracker) labelOfID(id string) string {
	for _, c := range slices.Backward(t.clients) {
		if c.id == id {
			return c.label()
		}
	}
	// A static member can be named to others before it has learned its own id.
	for _, m := range slices.Backward(slices.Collect(t.group.Members())) {
		if f := m.Facts(); f.ID == id || f.InstanceID != "" && f.InstanceID == memberIDPrefix(id) {
			return f.Label
		}
	}
	return unlistedLabel(id)
}

func unlistedLabel(id string) string { return text.Tail(text.Printable(memberIDPrefix(id))) }

// memberIDPrefix is the client id or instance id to which the coordinator added a UUID.
func memberIDPrefix(id string) string {
	const uuid = len("-01234567-0123-0123-0123-0123456789ab")
	if at := len(id) - uuid; at > 0 && id[at] == '-' && strings.Count(id[at:], "-") == 5 {
		return id[:at]
	}
	return id
}
