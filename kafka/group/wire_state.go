package group

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// keptStrangers bounds the clients that the broker does not list.
const keptStrangers = 1024

// wireState is what a Group keeps of the wire.
type wireState struct {
	// peers are in order of arrival.
	peers    []*peer
	byClient map[int]*peer
	byMember map[*Member]*peer

	// The newest classic generation was first announced at generationAt, in the
	// Kafka group of that name.
	group        string
	generation   int32
	generationAt time.Duration
	leader       string
	assignor     string
	countedAt    time.Duration
	// epochAt is when the heartbeat was sent that first brought the newest KIP-848 epoch.
	epoch   int32
	epochAt time.Duration

	exchanges []Exchange
	// started counts the exchanges, and followed is the newest rebalance's number.
	started  int
	followed int
	// quietSince is the time of the newest step. Heartbeats are counted from then.
	quietSince time.Duration
}

// peer is a tapped client.
type peer struct {
	MemberWire
	client int
	// member is nil until the broker lists an outside client.
	member *Member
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
	// left is set by its goodbye, with any reason that it gave.
	left   bool
	reason string
	// removed is set from the coordinator's dropping it until it joins afresh.
	removed bool
	// castIn is the last exchange in which its name was noted, and spokeIn the last
	// in which it did something.
	castIn, spokeIn int
	// quietBeats counts its heartbeats since quietSince.
	quietBeats int64
	quietSince time.Duration
}

func (g *Group) applyWire(msg *input.Wire) {
	at := max(0, g.now()-max(0, msg.Age))
	p := g.peerOf(msg)
	if p == nil {
		return
	}
	e := entry{at: at, msg: msg}
	if msg.Direction == input.Request {
		g.noteRequest(p, &e)
	} else {
		g.noteResponse(p, &e)
	}
	p.heardAt = max(p.heardAt, at)
	if msg.Past {
		return
	}
	if e.role != roleNone {
		g.list(p, e)
	}
	if g.state.TellsWire {
		g.emitWire(p, msg)
	}
}

// peerOf finds or makes the client that a message is from or for.
func (g *Group) peerOf(msg *input.Wire) *peer {
	w := &g.wire
	p := w.byClient[msg.Client]
	if p == nil {
		if len(w.peers) >= len(g.Members)+keptStrangers {
			return nil
		}
		if w.byClient == nil {
			w.byClient, w.byMember = map[int]*peer{}, map[*Member]*peer{}
		}
		p = &peer{client: msg.Client, local: msg.Member != ""}
		w.peers, w.byClient[msg.Client] = append(w.peers, p), p
		if m := g.Member(msg.Member); p.local && m != nil {
			if before := w.byMember[m]; before != nil { // its session goes on
				p.LastHeartbeat = before.LastHeartbeat
			}
			w.pair(p, m)
		}
	}
	p.clientID, p.instanceID = msg.ClientID, cmp.Or(msg.InstanceID, p.instanceID)
	if msg.MemberID != "" && msg.MemberID != p.id {
		p.id, p.castIn, p.unmatched = msg.MemberID, 0, !p.local
	}
	if p.unmatched || !p.local && p.member != nil && p.member.Phase == Gone {
		p.unmatched = true // a KIP-848 client may come back under the same id
		g.matchPeer(p)
	}
	return p
}

func (w *wireState) pair(p *peer, m *Member) {
	if w.byMember[p.member] == p {
		delete(w.byMember, p.member)
	}
	p.member, p.unmatched, p.castIn, w.byMember[m] = m, false, 0, p
}

// matchPeer pairs an outside client with the member that the polls made of it.
func (g *Group) matchPeer(p *peer) {
	at := slices.IndexFunc(g.Members, func(m *Member) bool { return m.ID == p.id && m.listed && !m.Local })
	if at < 0 {
		return
	}
	spoke := p.castIn
	g.wire.pair(p, g.Members[at])
	if x := g.wire.newest(); x != nil && spoke == g.wire.started {
		g.wire.cast(x, p)
	}
}

// followPoll runs after each poll, which may list new members and drop old ones.
func (g *Group) followPoll() {
	w := &g.wire
	for _, p := range w.peers {
		if p.unmatched {
			g.matchPeer(p)
		}
	}
	const slack, patience = 16, time.Minute
	if len(w.peers) <= len(g.Members)+slack {
		return
	}
	current := make(map[*Member]bool, len(g.Members))
	for _, m := range g.Members {
		current[m] = true
	}
	w.peers = slices.DeleteFunc(w.peers, func(p *peer) bool {
		paired := w.byMember[p.member] == p
		if paired && current[p.member] || p.unmatched && !p.left && g.now()-p.heardAt < patience || g.now()-p.heardAt < linger {
			return false
		}
		if delete(w.byClient, p.client); paired {
			delete(w.byMember, p.member)
		}
		return true
	})
}

func (g *Group) applyBeats(b *input.Beats) {
	g.wire.countedAt = g.now()
	for _, beat := range b.Clients {
		p := g.wire.byClient[beat.Client]
		if p == nil {
			continue
		}
		p.Heartbeats, p.Commits = p.Heartbeats+beat.Heartbeats, p.Commits+beat.Commits
		if beat.Heartbeats > 0 {
			p.LastHeartbeat = max(0, g.now()-max(0, beat.Age))
			p.heardAt = max(p.heardAt, p.LastHeartbeat)
			g.wire.countQuiet(p, beat.Heartbeats)
		}
	}
}

// label is the member's. Until the broker lists an outside client it has none.
func (p *peer) label() string {
	if p.member != nil {
		return p.member.Label
	}
	return tail(nameOf(&input.PolledMember{ID: p.id, ClientID: p.clientID, InstanceID: p.instanceID})) + " (new)"
}

// labelOfID names the member behind an id.
func (g *Group) labelOfID(id string) string {
	for _, p := range slices.Backward(g.wire.peers) {
		if p.id == id {
			return p.label()
		}
	}
	// A static member can be named to others before it has learned its own id.
	for _, m := range slices.Backward(g.Members) {
		if m.ID == id || m.InstanceID != "" && m.InstanceID == stemOfID(id) {
			return m.Label
		}
	}
	return strangerLabel(id)
}

func strangerLabel(id string) string { return tail(text.Printable(stemOfID(id))) }

// stemOfID is the client id or instance id to which the coordinator added a UUID.
func stemOfID(id string) string {
	const uuid = len("-01234567-0123-0123-0123-0123456789ab")
	if at := len(id) - uuid; at > 0 && id[at] == '-' && strings.Count(id[at:], "-") == 5 {
		return id[:at]
	}
	return id
}

func (c *cloner) wire(w wireState) wireState {
	peers := map[*peer]*peer{}
	clone := func(old *peer) *peer {
		return cloneOnce(peers, old, func(p *peer) { p.member = c.member(p.member) })
	}
	w.peers, w.byClient, w.byMember = cloneEach(w.peers, clone), cloneMap(w.byClient, itself, clone), cloneMap(w.byMember, c.member, clone)
	// An exchange is only added to. With no room to spare, the clone's next entry
	// moves it to an array of its own.
	w.exchanges = cloneEach(w.exchanges, func(x Exchange) Exchange {
		x.entries, x.names = slices.Clip(x.entries), slices.Clip(x.names)
		return x
	})
	return w
}

// size leaves out the entries, which checkpoints share.
func (w *wireState) size() int {
	const besidePeer = 100
	return len(w.peers)*(sizeOfOne[peer]()+besidePeer) + sizeOf(w.exchanges)
}

// wirePrologue returns the fewest messages that leave the members' clients as they are.
func (g *Group) wirePrologue() (inputs []input.Timed) {
	w, beats := &g.wire, &input.Beats{Group: g.Name}
	for _, m := range g.Members {
		p := w.byMember[m]
		if p == nil || m.Phase == Gone || p.local && g.Member(m.Label) != m {
			continue
		}
		request := input.Wire{
			Group: g.Name, Client: p.client, ClientID: p.clientID, MemberID: p.id, InstanceID: p.instanceID,
			API: input.JoinGroup, Age: g.now() - p.heardAt, Past: true,
		}
		if p.local {
			request.Member = m.Label
		}
		if p.protocol == input.Consumer {
			request.API = input.ConsumerGroupHeartbeat
		}
		response := request
		request.Direction, request.SessionTimeout, request.RebalanceTimeout = input.Request, p.SessionTimeout, p.RebalanceTimeout
		response.Direction, response.Generation, response.HeartbeatInterval = input.Response, p.generation, p.HeartbeatInterval
		if p.protocol == input.Consumer {
			request.Partitions, request.HasPartitions = maps.Clone(p.owned), true
			response.Partitions, response.HasPartitions = maps.Clone(p.assigned), true
		} else {
			response.Leader, response.Assignors = w.leader, []string{w.assignor}
		}
		inputs = append(inputs, input.Timed{Input: &request}, input.Timed{Input: &response})
		beats.Clients = append(beats.Clients, input.Beat{p.client, p.Heartbeats, p.Commits, g.now() - p.LastHeartbeat})
	}
	if len(inputs) > 0 {
		inputs = append(inputs, input.Timed{Input: beats})
	}
	return inputs
}
