package group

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
	lull = 2 * time.Second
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
func (g *Group) Exchanges() []Exchange {
	all := g.wire.exchanges
	if x := g.wire.newest(); x != nil && x.routine {
		return all[:len(all)-1]
	}
	return all
}

// Growing reports whether the exchange has yet to come to its end.
func (g *Group) Growing(x *Exchange) bool {
	if x.Number != g.wire.started {
		return false
	}
	if x.Rebalance == 0 {
		return g.awaitsOutcome(nil)
	}
	return g.Open() != nil && g.Open().Number == x.Rebalance
}

// Revision changes whenever the Diagram does, so that it can be kept until then.
func (x *Exchange) Revision() int { return len(x.entries) + len(x.names) }

func (w *wireState) newest() *Exchange {
	if len(w.exchanges) == 0 {
		return nil
	}
	return &w.exchanges[len(w.exchanges)-1]
}

// list adds an entry to the exchange that it belongs to.
func (g *Group) list(p *peer, e entry) {
	g.followRebalance()
	w := &g.wire
	x := w.newest()
	if x == nil || !g.continues(x, p, e) {
		x = g.startExchange()
	}
	if len(x.entries) == 0 {
		x.Start, w.quietSince = e.at, e.at
	}
	x.Start, x.End = min(x.Start, e.at), max(x.End, e.at)
	if len(x.entries) >= maxEntries {
		x.Omitted++
		return
	}
	if p.spokeIn = w.started; p.castIn != w.started {
		w.cast(x, p)
	}
	g.endQuiet(x, p, e)
	x.routine = x.routine && slices.Contains([]role{roleFind, roleFound, roleCommit}, e.role)
	if e.msg != nil && e.msg.Leader != "" && !slices.ContainsFunc(x.names, func(n name) bool { return n.id == e.msg.Leader }) {
		x.names = append(x.names, name{id: e.msg.Leader, label: g.labelOfID(e.msg.Leader)})
	}
	if e.role == roleLeads {
		g.castUntapped(x)
	}
	e.client = p.client
	x.entries = append(x.entries, e)
}

func (w *wireState) cast(x *Exchange, p *peer) {
	if p.castIn = w.started; len(x.names) < maxEntries {
		n := name{client: p.client, id: p.id, label: p.label(), arrival: -1, local: p.local}
		if m := p.member; m != nil {
			n.arrival = m.Arrival
			n.life = Life{Holds: m.Owned(), Leads: m.Wire().Leader, Hung: m.Hung(), Mute: m.Silent() || m.Expired, Out: m.Phase == Evicted}
		}
		x.names = append(x.names, n)
	}
}

// castUntapped names the members that only the leader's lists will show.
func (g *Group) castUntapped(x *Exchange) {
	for _, m := range g.Members {
		if g.wire.byMember[m] == nil && m.ID != "" && len(x.names) < maxEntries {
			x.names = append(x.names, name{id: m.ID, label: m.Label})
		}
	}
}

func (g *Group) continues(x *Exchange, p *peer, e entry) bool {
	switch open := g.Open(); {
	case open != nil:
		return open.Number == x.Rebalance
	case x.Rebalance != 0:
		return g.now()-x.End < lull && g.trails(e)
	case e.role == roleThawed && p.spokeIn == x.Number:
		return true
	case slices.Contains([]role{roleStopping, roleKilled, roleFrozen, roleStuck, roleOverruns}, e.role):
		return g.now()-x.End < lull || g.awaitsOutcome(p) // p has only now begun to change
	}
	return g.underWay(x)
}

// trails reports whether an entry can be the tail of a rebalance that has settled.
func (g *Group) trails(e entry) bool {
	switch e.role {
	case roleSync, roleSyncPlan, roleTook, roleReleased, roleStarts, roleRevoked, roleCommit:
		return true
	case roleHeartbeat: // with nothing to give up, a member takes the new epoch when it next asks
		return e.msg.API == input.ConsumerGroupHeartbeat && e.msg.Generation < g.wire.epoch
	}
	return e.msg != nil && e.msg.Direction == input.Response && e.role != roleRefused
}

// underWay reports whether what happens now may be the outcome of the newest
// exchange, as a timeout is of a kill.
func (g *Group) underWay(x *Exchange) bool { return g.now()-x.End < lull || g.awaitsOutcome(nil) }

// awaitsOutcome reports whether a client in the newest exchange, other than except,
// is in a state that cannot last.
func (g *Group) awaitsOutcome(except *peer) bool {
	return slices.ContainsFunc(g.wire.peers, func(p *peer) bool {
		if p == except || p.spokeIn != g.wire.started {
			return false
		}
		m := p.member
		return p.Awaits != "" || m != nil && g.wire.byMember[m] == p &&
			(m.Silent() || m.Hung() || m.Restarting || m.Phase == Stopping || m.Phase == Joining)
	})
}

// followRebalance gives a new rebalance the messages that led up to it. The first
// of them pass before any callback or poll shows that it has begun.
func (g *Group) followRebalance() {
	w, r := &g.wire, g.Last()
	if r == nil || r.Number == w.followed {
		return
	}
	w.followed = r.Number
	if x := w.newest(); x != nil && x.Rebalance == 0 && g.underWay(x) {
		x.Rebalance = r.Number
		g.blameOpener(r, x)
	}
}

func (g *Group) startExchange() *Exchange {
	w := &g.wire
	w.exchanges = g.Exchanges()
	from, entries := len(w.exchanges), 0
	for from > 0 && len(w.exchanges)-from < keptExchanges-1 && entries < keptEntries {
		from--
		entries += len(w.exchanges[from].entries)
	}
	w.started++
	x := Exchange{Number: w.started, routine: true}
	if open := g.Open(); open != nil {
		x.Rebalance = open.Number
	}
	// Those that have yet to say anything have a lifeline too.
	for _, m := range g.Members {
		switch p := w.byMember[m]; {
		case m.Phase == Gone:
		case p != nil:
			w.cast(&x, p)
		case !m.Local:
			x.Untapped++
		}
	}
	w.exchanges = append(slices.Delete(w.exchanges, 0, from), x)
	return w.newest()
}
