// Package exchange follows the group protocol's requests and responses. It gathers those of
// each rebalance into an Exchange, which it can lay out as a sequence diagram with a sentence
// for each step. It has no clock, and sees the group only through the Group interface.
package exchange

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"
)

// Group is what a Tracker needs of the group whose messages it follows.
type Group interface {
	Now() time.Duration
	Name() string
	// Classic reports whether the group speaks the classic protocol, which alone has a leader.
	Classic() bool
	// Members yields Size members, in order of arrival.
	Members() iter.Seq[Member]
	Size() int
	// Member returns the newest member with that label, or nil.
	Member(label string) Member
	// Rebalance is the newest one. Its Number is zero if there has been none.
	Rebalance() Rebalance
	// BlameOpener says that a member began the newest rebalance by joining again unasked.
	BlameOpener(m Member, reason string)
	// BlameLateJoin says that the open rebalance waited so long for a member's JoinGroup.
	BlameLateJoin(m Member, waited time.Duration)
}

// Rebalance is what a Tracker needs of a rebalance.
type Rebalance struct {
	Number int
	Open   bool
	// Waited is the longest that it is known to have waited for one member.
	Waited time.Duration
}

// Member is a member of a Group. Two values are equal if they are the same member.
type Member interface{ Facts() Facts }

// Facts are what polls and the member's own reports say of it now.
type Facts struct {
	Label, ID, InstanceID string
	Arrival               int
	Presence              Presence
	// Holds counts the partitions that it owns.
	Holds int
	// Local members run in this process, and Listed ones are in the newest poll.
	Local, Listed bool
	// Hung means that it does not poll, and Expired that its poll interval has passed.
	Hung, Expired     bool
	Restarting, Eager bool
	// The timeouts, and the times at which they run out, are zero if not known.
	Session, PollInterval  time.Duration
	Deadline, PollDeadline time.Duration
}

// silent reports whether the broker lists a member that is not running.
func (f Facts) silent() bool { return f.Presence == Killed || f.Presence == Away }

// Presence says whether a member is in the group, or on its way in or out.
type Presence int

// The presences.
const (
	Present Presence = iota
	Joining
	Stopping
	Away    // static and stopped: its partitions are kept for it
	Killed  // dead, but the broker does not know yet
	Evicted // alive, but the broker has removed it
	Gone
)

// Tracker keeps what the wire has shown of one group.
type Tracker struct {
	group Group

	// clients are in order of arrival.
	clients  []*client
	byNumber map[int]*client
	byMember map[Member]*client

	// generation is the newest classic generation. It was first announced at generationAt,
	// in the Kafka group groupName, which changes when the playground changes mode.
	groupName    string
	generation   int32
	generationAt time.Duration
	leader       string
	assignor     string
	// epoch is the newest KIP-848 epoch, and epochAt when the heartbeat that brought it was sent.
	epoch   int32
	epochAt time.Duration
	// countedAt is the time of the last input.Beats.
	countedAt time.Duration

	exchanges []Exchange
	// started counts the exchanges, and followed is the newest rebalance's number.
	started  int
	followed int
	// quietSince is the time of the newest step. Heartbeats are counted from then.
	quietSince time.Duration
}

// NewTracker returns a Tracker that has seen nothing.
func NewTracker(group Group) *Tracker { return &Tracker{group: group} }

// Status returns what the wire has shown of a member.
func (t *Tracker) Status(m Member) Status {
	facts := m.Facts()
	status, id := Status{}, facts.ID
	if c := t.byMember[m]; c != nil {
		status, id = c.Status, c.id
		status.Tapped, status.CountedAt = true, t.countedAt
	}
	inGroup := facts.Presence != Gone && facts.Presence != Evicted
	status.Leader = id != "" && id == t.leader && inGroup && t.group.Classic()
	return status
}

// Clone returns a Tracker for a copy of the group, whose members copyOf gives.
func (t *Tracker) Clone(group Group, copyOf func(Member) Member) *Tracker {
	out := *t
	out.group, out.clients = group, slices.Clone(t.clients)
	out.byNumber, out.byMember = maps.Clone(t.byNumber), maps.Clone(t.byMember)
	clear(out.byMember)
	for i, old := range t.clients {
		c := new(*old)
		out.clients[i], out.byNumber[c.number] = c, c
		if old.member != nil {
			c.member = copyOf(old.member)
		}
		if t.byMember[old.member] == old {
			out.byMember[c.member] = c
		}
	}
	// An exchange is only added to. With no room to spare, the clone's next entry
	// moves it to an array of its own.
	out.exchanges = slices.Clone(t.exchanges)
	for i := range out.exchanges {
		x := &out.exchanges[i]
		x.entries, x.names = slices.Clip(x.entries), slices.Clip(x.names)
	}
	return &out
}

// Size estimates the bytes that a Clone keeps alive, without the entries, which clones share.
func (t *Tracker) Size() int {
	const mapEntries = 100
	return len(t.clients)*(int(reflect.TypeFor[client]().Size())+mapEntries) + len(t.exchanges)*int(reflect.TypeFor[Exchange]().Size())
}
