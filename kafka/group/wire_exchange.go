package group

import (
	"slices"
	"time"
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
	// Rebalance is the rebalance's Number, or zero.
	Rebalance  int
	Start, End time.Duration
	// Omitted counts the messages and callbacks at its end that there was no room for.
	Omitted int

	entries []entry
	// names has the label of each client and member id. A later one overrides.
	names []name
}

// entry is one message or callback. It never changes.
type entry struct {
	at     time.Duration
	client int
	role   role
	// msg is nil for what is no message.
	msg *Wire
	// change is the partitions that it gives or takes.
	change   Partitions
	assignor string
	timeout  time.Duration
}

type name struct {
	client    int // or zero, for a member that is not tapped
	id, label string
}

// Exchanges returns the most recent, oldest first. Only the last can still grow.
func (g *Group) Exchanges() []Exchange { return g.wire.exchanges }

// Revision changes whenever the Steps do, so that they can be kept until then.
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
	if x == nil || !g.continues(x, e) {
		x = g.startExchange()
	}
	if len(x.entries) == 0 {
		x.Start = e.at
	}
	x.Start, x.End = min(x.Start, e.at), max(x.End, e.at)
	if len(x.entries) >= maxEntries {
		x.Omitted++
		return
	}
	if p.castIn != w.started {
		w.cast(x, p)
	}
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
		x.names = append(x.names, name{p.client, p.id, p.label()})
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

func (g *Group) continues(x *Exchange, e entry) bool {
	switch open := g.Open(); {
	case open != nil:
		return open.Number == x.Rebalance
	case x.Rebalance == 0:
		return g.underWay(x)
	}
	follows := e.msg != nil && e.msg.Direction == Response && e.role != roleRefused ||
		slices.Contains([]role{roleSync, roleSyncPlan, roleTook, roleReleased, roleStarts, roleRevoked}, e.role)
	return follows && g.now()-x.End < lull
}

// underWay reports whether what happens now may be the outcome of the newest
// exchange, as a timeout is of a kill.
func (g *Group) underWay(x *Exchange) bool {
	return g.now()-x.End < lull || slices.ContainsFunc(g.wire.peers, func(p *peer) bool {
		m := p.member
		changing := m != nil && g.wire.byMember[m] == p && (m.Silent() || m.Frozen || m.Restarting || m.Phase == Stopping || m.Phase == Joining)
		return p.castIn == g.wire.started && (p.Awaits != "" || changing)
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
	from, entries := len(w.exchanges), 0
	for from > 0 && len(w.exchanges)-from < keptExchanges-1 && entries < keptEntries {
		from--
		entries += len(w.exchanges[from].entries)
	}
	var x Exchange
	if open := g.Open(); open != nil {
		x.Rebalance = open.Number
	}
	w.exchanges = append(slices.Delete(w.exchanges, 0, from), x)
	w.started++
	return w.newest()
}
