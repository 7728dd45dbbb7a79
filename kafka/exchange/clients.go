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
	// LastHeartbeat is known up to CountedAt, when the group's heartbeats were last
	// summed up. That lags by up to 0.2 s, and by 2 s with 500 members.
	LastHeartbeat time.Duration
	CountedAt     time.Duration
	// Awaits is the JoinGroup or SyncGroup that it sent at AwaitsSince, and that
	// has no answer yet.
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
	// asked is the role of its last request that bears on its membership.
	asked role
	// heardAt is the time of its last message, and toldAt when it was asked for
	// something that it has yet to do: to join again, or to give partitions up.
	heardAt, toldAt time.Duration
	toldBySync      bool // as between two cooperative rounds
	// joinedAt is when it sent its last JoinGroup.
	joinedAt time.Duration
	// left is set by its LeaveGroup or leaving heartbeat, with any reason that it gave.
	left   bool
	reason string
	// removed is set from the coordinator's dropping it until it joins afresh.
	removed bool
	// namedIn is the last exchange in which its name was noted, and spokeIn the last
	// in which it did something.
	namedIn, spokeIn int
	// quietBeats counts its heartbeats since quietSince.
	quietBeats int64
	quietSince time.Duration
}

// Apply takes a request or a response.
func (t *Tracker) Apply(msg *input.Wire) {
	at := max(0, t.group.Now()-max(0, msg.Age))
	p := t.clientOf(msg)
	if p == nil {
		return
	}
	e := entry{at: at, msg: msg}
	if msg.Direction == input.Request {
		t.noteRequest(p, &e)
	} else {
		t.noteResponse(p, &e)
	}
	p.heardAt = max(p.heardAt, at)
	if !msg.Past && e.role != roleNone {
		t.addEntry(p, e)
	}
}

// clientOf finds or makes the client that a message is from or for.
func (t *Tracker) clientOf(msg *input.Wire) *client {
	p := t.byNumber[msg.Client]
	if p == nil {
		if len(t.clients) >= t.group.Size()+keptUnlisted {
			return nil
		}
		if t.byNumber == nil {
			t.byNumber, t.byMember = map[int]*client{}, map[Member]*client{}
		}
		p = &client{number: msg.Client, local: msg.Member != ""}
		t.clients, t.byNumber[msg.Client] = append(t.clients, p), p
		if m := t.group.Member(msg.Member); p.local && m != nil {
			if before := t.byMember[m]; before != nil { // its session goes on
				p.LastHeartbeat = before.LastHeartbeat
			}
			t.pair(p, m)
		}
	}
	p.clientID, p.instanceID = msg.ClientID, cmp.Or(msg.InstanceID, p.instanceID)
	if msg.MemberID != "" && msg.MemberID != p.id {
		p.id, p.namedIn, p.unmatched = msg.MemberID, 0, !p.local
	}
	if p.unmatched || !p.local && p.member != nil && p.member.Facts().Presence == Gone {
		p.unmatched = true // a KIP-848 client may come back under the same id
		t.matchToMember(p)
	}
	return p
}

func (t *Tracker) pair(p *client, m Member) {
	if t.byMember[p.member] == p {
		delete(t.byMember, p.member)
	}
	p.member, p.unmatched, p.namedIn, t.byMember[m] = m, false, 0, p
}

// matchToMember pairs an outside client with the member that the polls made of it.
func (t *Tracker) matchToMember(p *client) {
	for m := range t.group.Members() {
		if f := m.Facts(); f.ID != p.id || !f.Listed || f.Local {
			continue
		}
		named := p.namedIn == t.started
		t.pair(p, m)
		if x := t.newest(); x != nil && named {
			t.addName(x, p) // again, now with the member's label
		}
		return
	}
}

// AfterPoll matches clients to the members that a poll has listed, and forgets those that are gone.
func (t *Tracker) AfterPoll() {
	for _, p := range t.clients {
		if p.unmatched {
			t.matchToMember(p)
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
	t.clients = slices.DeleteFunc(t.clients, func(p *client) bool {
		paired := t.byMember[p.member] == p
		silence := t.group.Now() - p.heardAt
		awaitsPoll := p.unmatched && !p.left && silence < keepUnmatched
		if paired && current[p.member] || awaitsPoll || silence < keepRecent {
			return false
		}
		if delete(t.byNumber, p.number); paired {
			delete(t.byMember, p.member)
		}
		return true
	})
}

// ApplyBeats takes a count of heartbeats and commits.
func (t *Tracker) ApplyBeats(b *input.Beats) {
	t.countedAt = t.group.Now()
	for _, beat := range b.Clients {
		p := t.byNumber[beat.Client]
		if p == nil {
			continue
		}
		p.Heartbeats, p.Commits = p.Heartbeats+beat.Heartbeats, p.Commits+beat.Commits
		if beat.Heartbeats > 0 {
			p.LastHeartbeat = max(0, t.group.Now()-max(0, beat.Age))
			p.heardAt = max(p.heardAt, p.LastHeartbeat)
			t.countQuiet(p, beat.Heartbeats)
		}
	}
}

// label is the member's. Until the broker lists an outside client it has none.
func (p *client) label() string {
	if p.member != nil {
		return p.member.Facts().Label
	}
	return text.Tail(input.PolledMember{ID: p.id, ClientID: p.clientID, InstanceID: p.instanceID}.Name()) + " (new)"
}

// labelOfID names the member behind an id.
func (t *Tracker) labelOfID(id string) string {
	for _, p := range slices.Backward(t.clients) {
		if p.id == id {
			return p.label()
		}
	}
	// A static member can be named to others before it has learned its own id.
	for _, m := range slices.Backward(slices.Collect(t.group.Members())) {
		if f := m.Facts(); f.ID == id || f.InstanceID != "" && f.InstanceID == stemOfID(id) {
			return f.Label
		}
	}
	return unlistedLabel(id)
}

func unlistedLabel(id string) string { return text.Tail(text.Printable(stemOfID(id))) }

// stemOfID is the client id or instance id to which the coordinator added a UUID.
func stemOfID(id string) string {
	const uuid = len("-01234567-0123-0123-0123-0123456789ab")
	if at := len(id) - uuid; at > 0 && id[at] == '-' && strings.Count(id[at:], "-") == 5 {
		return id[:at]
	}
	return id
}
