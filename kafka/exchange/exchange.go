package exchange

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	keptExchanges = 50
	// keptEntries is how many entries older exchanges may have between them, and
	// maxEntries how many one takes: three eager rounds of 500 members.
	keptEntries = 4000
	maxEntries  = 20_000
	// An exchange with no rebalance ends after a lull. One whose rebalance has
	// settled still takes the last answers and acknowledgements for that long.
	idleGap = 2 * time.Second
)

// Exchange is the messages and callbacks of one rebalance, or of something that
// set none off, such as the restart of a static member.
type Exchange struct {
	// Number counts a group's exchanges from 1. Rebalance is the rebalance's, or zero.
	Number     int
	Rebalance  int
	Start, End time.Duration
	// Omitted counts the messages and callbacks at its end that there was no room for.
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
	// msg is nil for what is no message.
	msg *input.Wire
	// change is the partitions that it gives or takes.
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

// Revision changes whenever the Diagram does, so that it can be kept until then.
func (x *Exchange) Revision() int { return len(x.entries) + len(x.names) }

func (t *Tracker) newest() *Exchange {
	if len(t.exchanges) == 0 {
		return nil
	}
	return &t.exchanges[len(t.exchanges)-1]
}

// addEntry adds an entry to the exchange that it belongs to.
func (t *Tracker) addEntry(p *client, e entry) {
	t.FollowRebalance()
	x := t.newest()
	if x == nil || !t.continues(x, p, e) {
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
	if p.spokeIn = t.started; p.namedIn != t.started {
		t.addName(x, p)
	}
	t.endQuiet(x, p, e)
	x.routine = x.routine && slices.Contains([]role{roleFind, roleFound, roleCommit}, e.role)
	if e.msg != nil && e.msg.Leader != "" && !slices.ContainsFunc(x.names, func(n name) bool { return n.id == e.msg.Leader }) {
		x.names = append(x.names, name{id: e.msg.Leader, label: t.labelOfID(e.msg.Leader)})
	}
	if e.role == roleLeads {
		t.nameUntapped(x)
	}
	e.client = p.number
	x.entries = append(x.entries, e)
}

func (t *Tracker) addName(x *Exchange, p *client) {
	if p.namedIn = t.started; len(x.names) < maxEntries {
		n := name{client: p.number, id: p.id, label: p.label(), arrival: -1, local: p.local}
		if m := p.member; m != nil {
			f := m.Facts()
			n.arrival = f.Arrival
			n.life = Life{Holds: f.Holds, Leads: t.Status(m).Leader, Hung: f.Hung, Mute: f.silent() || f.Expired, Out: f.Presence == Evicted}
		}
		x.names = append(x.names, n)
	}
}

// nameUntapped names the members that only the leader's lists will show.
func (t *Tracker) nameUntapped(x *Exchange) {
	for m := range t.group.Members() {
		if f := m.Facts(); t.byMember[m] == nil && f.ID != "" && len(x.names) < maxEntries {
			x.names = append(x.names, name{id: f.ID, label: f.Label})
		}
	}
}

func (t *Tracker) continues(x *Exchange, p *client, e entry) bool {
	switch rebalance := t.group.Rebalance(); {
	case rebalance.Open:
		return rebalance.Number == x.Rebalance
	case x.Rebalance != 0:
		return t.group.Now()-x.End < idleGap && t.isTail(e)
	case e.role == roleThawed && p.spokeIn == x.Number:
		return true
	case slices.Contains([]role{roleStopping, roleKilled, roleFrozen, roleStuck, roleOverruns}, e.role):
		return t.group.Now()-x.End < idleGap || t.awaitsOutcome(p) // p has only now begun to change
	}
	return t.underWay(x)
}

// isTail reports whether an entry can be the tail of a rebalance that has settled.
func (t *Tracker) isTail(e entry) bool {
	switch e.role {
	case roleSync, roleSyncPlan, roleTook, roleReleased, roleStarts, roleRevoked, roleCommit:
		return true
	case roleHeartbeat: // with nothing to give up, a member takes the new epoch when it next asks
		return e.msg.API == input.ConsumerGroupHeartbeat && e.msg.Generation < t.epoch
	}
	return e.msg != nil && e.msg.Direction == input.Response && e.role != roleRefused
}

// underWay reports whether what happens now may be the outcome of the newest
// exchange, as a timeout is of a kill.
func (t *Tracker) underWay(x *Exchange) bool {
	return t.group.Now()-x.End < idleGap || t.awaitsOutcome(nil)
}

// awaitsOutcome reports whether a client in the newest exchange, other than except,
// is in a state that cannot last.
func (t *Tracker) awaitsOutcome(except *client) bool {
	return slices.ContainsFunc(t.clients, func(p *client) bool {
		if p == except || p.spokeIn != t.started {
			return false
		}
		if p.Awaits != "" || t.byMember[p.member] != p {
			return p.Awaits != ""
		}
		f := p.member.Facts()
		return f.silent() || f.Hung || f.Restarting || f.Presence == Stopping || f.Presence == Joining
	})
}

// FollowRebalance gives a new rebalance the messages that led up to it. The first
// of them pass before any callback or poll shows that it has begun.
func (t *Tracker) FollowRebalance() {
	r := t.group.Rebalance()
	if r.Number == t.followed {
		return
	}
	t.followed = r.Number
	if x := t.newest(); x != nil && x.Rebalance == 0 && t.underWay(x) {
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
	// Those that have yet to say anything have a lifeline too.
	for m := range t.group.Members() {
		switch p := t.byMember[m]; {
		case m.Facts().Presence == Gone:
		case p != nil:
			t.addName(&x, p)
		case !m.Facts().Local:
			x.Untapped++
		}
	}
	t.exchanges = append(slices.Delete(t.exchanges, 0, from), x)
	return t.newest()
}
