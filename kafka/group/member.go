package group

import (
	"maps"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// Phase is where a member is in its life.
type Phase int

// The phases of a member.
const (
	Joining  Phase = iota // asked to join, no assignment yet
	Active                // has its assignment, which may be empty
	Revoking              // giving partitions up
	Waiting               // gave up everything, and waits for a new assignment
	Stopping              // on its way out
	Away                  // static and stopped: its partitions are kept for it
	Killed                // dead, but the broker does not know yet
	Evicted               // alive, but the broker has removed it
	Gone                  // out of the group
)

// linger is how long a member that is gone keeps its column, so that the eye
// can follow its partitions to their new owners.
const linger = 1500 * time.Millisecond

// promptJoin is how soon after starting a member must be seen in the group for
// its start to count as the start of the rebalance.
const promptJoin = 250 * time.Millisecond

// Member is one identity in a group.
type Member struct {
	// Label is short, printable, and stays the same for the member's life.
	Label string
	// Arrival numbers the members, and survives a restart.
	Arrival int
	// Local members run in this process and report their own callbacks.
	Local bool

	ID         string
	ClientID   string
	InstanceID string
	Host       string
	Topics     []string
	// Pattern is the regex that it subscribes to under KIP-848.
	Pattern string
	// Protocol is what it speaks, or empty if that is not known. It differs from
	// the group's during a migration.
	Protocol input.Protocol
	// Thread has its process and tasks in a streams group, and is nil elsewhere.
	Thread *input.Thread

	Phase Phase
	Since time.Duration
	// Deadline is when the broker should give up on a member that is Killed, Away,
	// or static and Expired, and zero when that is not known.
	Deadline time.Duration
	// ReturnedAt is when a static member last came back, or zero.
	ReturnedAt time.Duration
	Frozen     bool
	Slow       bool
	Restarting bool

	// Mode and Timing are what an in-process member was started with, at StartedAt.
	Mode      input.Mode
	Timing    Timing
	StartedAt time.Duration
	// Stuck means hung on the poison message at StuckOn, and Overrunning busy with a
	// message that takes longer than its poll interval.
	Stuck       bool
	StuckOn     input.Position
	Overrunning bool
	// PollDeadline is when a Hung member will leave by itself, or zero. From then until
	// it polls again it is Expired, and sends no heartbeats.
	PollDeadline time.Duration
	Expired      bool

	// Stalled means that a finding names it as silent, since StalledSince. That is
	// inferred from its commits.
	Stalled      bool
	StalledSince time.Duration

	// Epoch is the KIP-848 member epoch. Behind means that the member has not
	// yet acknowledged the group's newest assignment.
	Epoch  int32
	Behind bool

	Processed  int64
	Duplicates int64

	group      *Group
	rows       map[*Partition]struct{}
	shared     []*Partition
	announced  bool          // its arrival has been told, and its departure not
	knownSince time.Duration // when the broker was first known to list it
	listed     bool          // in the newest poll
	listedID   string        // under this id
	reportedID time.Duration // when it last reported ID
	newcomer   bool          // arrived in the rebalance that is still open
	returning  bool          // static, and starting again
	timedOut   bool          // gone, after being killed or away
	// work is what an in-process share consumer has processed of each partition.
	work      map[input.TopicPartition]workMeter
	incoming  int // partitions targeted at it that it lacks
	changedAt map[input.TopicPartition]time.Duration
}

// Owned counts the partitions that the member holds.
func (m *Member) Owned() int { return len(m.rows) }

// OwnedPartitions lists the partitions that the member owns, in order.
func (m *Member) OwnedPartitions() []*Partition {
	return slices.SortedFunc(maps.Keys(m.rows), func(a, b *Partition) int { return a.Compare(b.TopicPartition) })
}

// Partitions is Held by topic.
func (m *Member) Partitions() input.Partitions { return partitionsOf(m.Held()) }

// Lag adds up the lag of the partitions that the member holds.
func (m *Member) Lag() Total {
	return LagOf(slices.AppendSeq(slices.Clone(m.shared), maps.Keys(m.rows)))
}

// Idle reports whether the member has been given nothing and expects nothing.
// The newcomer between the two rounds of a cooperative rebalance is not idle.
func (m *Member) Idle() bool {
	given := m.HeldCount() + m.incoming + m.Thread.Assigned().Len() + m.Thread.Wanted().Len()
	return m.Phase == Active && given == 0 && !m.newcomer && m.group.Consumes()
}

// Running reports whether the member's process is alive and means to stay so.
func (m *Member) Running() bool {
	return m.Restarting || !slices.Contains([]Phase{Stopping, Away, Killed, Gone}, m.Phase)
}

// Status is one word for what the member is doing.
func (m *Member) Status() string {
	switch {
	case m.Phase == Killed:
		return "killed"
	case m.Expired && m.Running() && !m.Restarting:
		return "expired"
	case m.Phase == Evicted:
		return "evicted"
	case m.Phase == Away:
		return "away"
	case m.Restarting:
		return "restarting"
	case m.Phase == Gone:
		return "gone"
	case m.Phase == Stopping:
		return "leaving"
	case m.Frozen:
		return "frozen"
	case m.Stuck:
		return "stuck"
	case m.Stalled:
		return "silent"
	case m.Phase == Revoking:
		return "revoking"
	case m.Phase == Joining, m.newcomer && m.HeldCount()+m.Thread.Assigned().Warmup.Len() == 0:
		return "joining"
	case m.Behind && !m.Local && m.awaited():
		return "behind"
	case m.Idle():
		return "idle"
	case !m.group.Consumes():
		return "active"
	case m.HeldCount() == 0 && m.Thread.Assigned().Warmup.Len() > 0:
		return "warming up"
	case m.HeldCount()+m.incoming == 0 && m.Thread.Assigned().Standby.Len() > 0:
		return "standby"
	case m.HeldCount() == 0:
		return "waiting"
	case m.Slow:
		return "slow"
	}
	return "consuming"
}

// awaited reports whether the open rebalance waits for the member.
func (m *Member) awaited() bool {
	open := m.group.Open()
	return open != nil && slices.Contains(open.Blockers, m)
}

// Silent reports whether the broker lists a member that is not there.
func (m *Member) Silent() bool { return m.Phase == Killed || m.Phase == Away }

// SameAs reports whether two members are one consumer to the user.
func (m *Member) SameAs(other *Member) bool {
	return other != nil && m.Label == other.Label && (m == other || m.Local)
}

func (g *Group) setPhase(m *Member, phase Phase) {
	if m.Phase != phase {
		m.Phase, m.Since = phase, g.now()
	}
}

func (g *Group) addMember(m *Member) *Member {
	m.group, m.Since, m.rows = g, g.now(), map[*Partition]struct{}{}
	at := len(g.Members)
	for at > 0 && g.Members[at-1].Arrival > m.Arrival {
		at--
	}
	g.Members = slices.Insert(g.Members, at, m)
	return m
}

func (g *Group) nextArrival() int {
	g.arrivals++
	return g.arrivals - 1
}

// announce tells of a member's arrival, once.
func (g *Group) announce(m *Member, source Source) {
	if m.announced {
		return
	}
	m.announced, m.newcomer = true, true
	fresh := g.Open() == nil
	g.begin(causeBy(CauseJoined, m))
	if fresh && m.Local && g.now()-m.Since < promptJoin {
		g.Open().Start = m.Since
	}
	g.emitFor(m, Event{Type: EventJoined, Source: source})
}

// depart tells of a member's departure, once.
func (g *Group) depart(m *Member, why CauseKind, source Source) {
	if m.announced {
		why = m.departure(why)
		cause := causeBy(why, m)
		cause.Reason = g.reasonOf(m, why)
		g.begin(cause)
		g.listRemoval(m, why)
		g.emitFor(m, Event{Type: EventLeft, Reason: string(why), Source: source})
	}
	if m.Expired && !m.Silent() {
		m.Deadline = 0
	}
	m.announced, m.newcomer, m.returning, m.knownSince = false, false, false, 0
}

func (g *Group) dropLingering() {
	g.Members = slices.DeleteFunc(g.Members, func(m *Member) bool {
		return m.Phase == Gone && !m.Restarting && !m.listed && g.now()-m.Since > linger
	})
}

func (g *Group) emitFor(m *Member, e Event) {
	e.Group, e.Member, e.ClientID, e.InstanceID, e.Host = g.Name, m.Label, m.ClientID, m.InstanceID, m.Host
	e.shares = g.Protocol == input.ShareProtocol
	g.state.emit(e)
}
