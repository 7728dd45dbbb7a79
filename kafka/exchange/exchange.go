package exchange

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	keptExchanges = 50
	// keptEntries limits the entries of all finished exchanges together. maxEntries limits those of
	// one exchange, and is enough for three eager rounds of 500 members.
	keptEntries = 4000
	maxEntries  = 20_000
	// idleGap is the silence that ends an exchange with no rebalance. It is also how long an
	// exchange still accepts late responses and acknowledgements after its rebalance has settled.
	idleGap = 2 * time.Second
)

// Exchange is the messages and callbacks of one rebalance, or of a change that caused no
// rebalance, such as the restart of a static member.
type Exchange struct {
	// Number counts a group's exchanges from 1. Rebalance is the number of the exchange's rebalance,
	// or zero if it has none.
	Number     int
	Rebalance  int
	Start, End time.Duration
	// Omitted counts the messages and callbacks that were dropped after maxEntries.
	Omitted int
	// Untapped counts the members at its start whose connections cannot be seen.
	Untapped int

	entries []entry
	// names has the label of each client and member id. A later one overrides.
	names []name
	// routine is set while it has only commits and searches for the coordinator.
	routine bool
}

// entry is one message or callback. It never changes.
type entry struct {
	at     time.Duration
	client int
	role   role
	// msg is nil for a callback or an inferred step.
	msg *input.Wire
	// change is the partitions that the member gains or gives up in this entry.
	change   input.Partitions
	assignor string
	timeout  time.Duration
	beats    int64
}

type name struct {
	client    int // or zero, for a member that is not tapped
	id, label string
	// These are as they were when the name was noted.
	arrival int
	life    Life
	local   bool
}

// Exchanges returns the most recent, oldest first. Only the last can still grow.
func (t *Tracker) Exchanges() []Exchange {
	all := t.exchanges
	if x := t.newest(); x != nil && x.routine {
		return all[:len(all)-1]
	}
	return all
}

// Growing reports whether the exchange has yet to come to its end.
func (t *Tracker) Growing(x *Exchange) bool {
	if x.Number != t.started {
		return false
	}
	if x.Rebalance == 0 {
		return t.awaitsOutcome(nil)
	}
	rebalance := t.group.Rebalance()
	return rebalance.Open && rebalance.Number == x.Rebalance
}

// Revision changes whenever the Diagram would, so a caller can cache the Diagram by it.
func (x *Exchange) Revision() int { return len(x.entries) + len(x.names) }

func (t *Tracker) newest() *Exchange {
	if len(t.exchanges) == 0 {
		return nil
	}
	return &t.exchanges[len(t.exchanges)-1]
}

// addEntry adds an entry to the exchange that it belongs to.
func (t *Tracker) addEntry(c *client, e entry) {
	t.FollowRebalance()
	x := t.newest()
	if x == nil || !t.continues(x, c, e) {
		x = t.startExchange()
	}
	if len(x.entries) == 0 {
		x.Start, t.quietSince = e.at, e.at
	}
	x.Start, x.End = min(x.Start, e.at), max(x.End, e.at)
	if len(x.entries) >= maxEntries {
		x.Omitted++
		return
	}
	if c.lastActiveIn = t.started; c.namedIn != t.started {
		t.addName(x, c)
	}
	t.endQuiet(x, c, e)
	x.routine = x.routine && slices.Contains([]role{roleFind, roleFound, roleCommit}, e.role)
	if e.msg != nil && e.msg.Leader != "" && !slices.ContainsFunc(x.names, func(n name) bool { return n.id == e.msg.Leader }) {
		x.names = append(x.names, name{id: e.msg.Leader, label: t.labelOfID(e.msg.Leader)})
	}
	if e.role == roleLeads {
		t.nameUntapped(x)
	}
	e.client = c.number
	x.entries = append(x.entries, e)
}

func (t *Tracker) addName(x *Exchange, c *client) {
	if c.namedIn = t.started; len(x.names) < maxEntries {
		n := name{client: c.number, id: c.id, label: c.label(), arrival: -1, local: c.local}
		if m := c.member; m != nil {
			f := m.Facts()
			n.arrival = f.Arrival
			n.life = Life{Holds: f.Holds, Leads: t.Status(m).Leader, Hung: f.Hung, Mute: f.silent() || f.Expired, Out: f.Presence == Evicted}
		}
		x.names = append(x.names, n)
	}
}

// nameUntapped records the labels of untapped members, which appear only in the leader's JoinGroup
// response and SyncGroup request.
func (t *Tracker) nameUntapped(x *Exchange) {
	for m := range t.group.Members() {
		if f := m.Facts(); t.byMember[m] == nil && f.ID != "" && len(x.names) < maxEntries {
			x.names = append(x.names, name{id: f.ID, label: f.Label})
		}
	}
}

func (t *Tracker) continues(x *Exchange, c *client, e entry) bool {
	switch rebalance := t.group.Rebalance(); {
	case rebalance.Open:
		return rebalance.Number == x.Rebalance
	case x.Rebalance != 0:
		return t.group.Now()-x.End < idleGap && t.canTrailRebalance(e)
	case e.role == roleThawed && c.lastActiveIn == x.Number:
		return true
	case slices.Contains([]role{roleStopping, roleKilled, roleFrozen, roleStuck, roleOverruns}, e.role):
		return t.group.Now()-x.End < idleGap || t.awaitsOutcome(c) // c has only now begun to change
	}
	return t.mayContinue(x)
}

// canTrailRebalance reports whether an entry can still belong to a rebalance that has just settled.
func (t *Tracker) canTrailRebalance(e entry) bool {
	switch e.role {
	case roleSync, roleSyncPlan, roleTook, roleReleased, roleStarts, roleRevoked, roleCommit:
		return true
	case roleHeartbeat: // with nothing to give up, a member takes the new epoch when it next asks
		return e.msg.API == input.ConsumerGroupHeartbeat && e.msg.Generation < t.epoch
	}
	return e.msg != nil && e.msg.Direction == input.Response && e.role != roleRefused
}

// mayContinue reports whether the newest exchange can still have consequences, as when a killed
// member's session has yet to time out.
func (t *Tracker) mayContinue(x *Exchange) bool {
	return t.group.Now()-x.End < idleGap || t.awaitsOutcome(nil)
}

// awaitsOutcome reports whether a client in the newest exchange, other than except, is in a
// passing state: waiting for a response, hung, killed, joining or stopping.
func (t *Tracker) awaitsOutcome(except *client) bool {
	return slices.ContainsFunc(t.clients, func(c *client) bool {
		if c == except || c.lastActiveIn != t.started {
			return false
		}
		if c.Awaits != "" || t.byMember[c.member] != c {
			return c.Awaits != ""
		}
		f := c.member.Facts()
		return f.silent() || f.Hung || f.Restarting || f.Presence == Stopping || f.Presence == Joining
	})
}

// FollowRebalance attaches the current exchange to a rebalance that has just opened. A rebalance's
// first messages pass before any callback or poll shows that it has begun.
func (t *Tracker) FollowRebalance() {
	r := t.group.Rebalance()
	if r.Number == t.followed {
		return
	}
	t.followed = r.Number
	if x := t.newest(); x != nil && x.Rebalance == 0 && t.mayContinue(x) {
		x.Rebalance = r.Number
		t.blameOpener(x)
	}
}

func (t *Tracker) startExchange() *Exchange {
	t.exchanges = t.Exchanges()
	from, entries := len(t.exchanges), 0
	for from > 0 && len(t.exchanges)-from < keptExchanges-1 && entries < keptEntries {
		from--
		entries += len(t.exchanges[from].entries)
	}
	t.started++
	x := Exchange{Number: t.started, routine: true}
	if rebalance := t.group.Rebalance(); rebalance.Open {
		x.Rebalance = rebalance.Number
	}
	// Members that have sent nothing in this exchange get a lifeline too.
	for m := range t.group.Members() {
		switch c := t.byMember[m]; {
		case m.Facts().Presence == Gone:
		case c != nil:
			t.addName(&x, c)
		case !m.Facts().Local:
			x.Untapped++
		}
	}
	t.exchanges = append(slices.Delete(t.exchanges, 0, from), x)
	return t.newest()
}
