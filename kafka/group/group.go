package group

import (
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

// Group is what is known of one consumer group.
type Group struct {
	Name string
	// FirstName is the name that it had before any change of mode.
	FirstName string
	Setup     input.Setup
	Protocol  input.Protocol
	// ProtocolType is "consumer" for consumers, and names the application,
	// such as "connect", for other users of groups.
	ProtocolType string
	Assignor     string
	// State is the broker's word, and is empty until the first reply.
	State      string
	StateSince time.Duration
	// Generation is the classic generation or the group epoch, and
	// zero when unknown: a classic group tells only its members.
	Generation int32

	// Members are in order of arrival, and Partitions in partition order.
	Members    []*Member
	Partitions []*Partition
	Topics     []string
	Lag        Total
	// LagHistory covers up to KeptTimeline, oldest first.
	LagHistory []LagSample

	// Rebalances are the most recent, oldest first. Only the last can be open.
	Rebalances []*Rebalance
	Marks      []Mark
	// Blind are the recent stretches in which no poll was answered, oldest first.
	Blind []Stretch
	// Findings are kept for watched groups only, most serious first.
	Findings []Finding
	// Deploys are the recent ones that are over, oldest first.
	Deploys []Deploy

	Processed  int64
	Duplicates int64
	// Skipped counts the messages that it committed past and has not processed, and
	// OutOfOrder those that it processed before an earlier one of their key.
	Skipped    int64
	OutOfOrder int64
	// Redelivered counts a share group's deliveries that were not a record's first,
	// and MostDeliveries is the highest delivery count among them.
	Redelivered    int64
	MostDeliveries int32
	LastRedelivery Redelivery

	// FirstSeen is when the group began to be followed.
	FirstSeen time.Duration
	// PolledAt and OffsetsAt are the times of the last good replies.
	PolledAt  time.Duration
	OffsetsAt time.Duration

	state         *State
	rows          map[input.TopicPartition]*Partition
	packed        *packedRows     // set only inside a Packed
	sized         map[string]bool // topics whose partition count is known
	arrivals      int
	localArrivals map[string]int
	lastPoll      *input.Poll
	lastReportAt  time.Duration
	labeler       labeler
	order         keyOrder
	runners       map[input.Task]runner
	// lastAssignment is the last reply whose classic assignments were taken over, and
	// askedBefore is when the reply before the newest was asked for.
	lastAssignment *input.Poll
	askedBefore    time.Duration
	readings       readingTimes
	// judge follows a watched group. It was last told of a rebalance under way if
	// describedBusy is set.
	judge          verdict.Judge
	describedBusy  bool
	quietPoll      bool
	spent          verdict.Cost
	repeats        []sharedRepeat
	stillClassic   int
	lastSample     time.Duration
	pending        []Cause
	unpublished    *Rebalance
	closed         Score // of the rebalances that have been told
	peakLag        int64
	pollTrouble    string
	offsetsTrouble string
	wire           wireState

	// zero is the Score as it stood when it was last set to zero.
	zero             Score
	peakLagSinceZero int64
}

// Mark is a moment worth a label on the timeline.
type Mark struct {
	At     time.Duration
	Member string
	What   EventType
}

// Stretch is a length of the run.
type Stretch struct{ From, To time.Duration }

func newGroup(s *State, setup input.Setup) *Group {
	return &Group{
		Name: setup.Group, FirstName: setup.Group, Setup: setup, FirstSeen: s.Now,
		state: s, rows: map[input.TopicPartition]*Partition{}, sized: map[string]bool{}, localArrivals: map[string]int{},
	}
}

// Partition returns the row of a partition, or nil.
func (g *Group) Partition(tp input.TopicPartition) *Partition { return g.rows[tp] }

// Member returns the newest member with that label, or nil. A label is shared
// only by a killed in-process member and its restarted self.
func (g *Group) Member(label string) *Member {
	for _, m := range slices.Backward(g.Members) {
		if m.Label == label {
			return m
		}
	}
	return nil
}

// eagerAssignors tells of each known classic assignor whether it is eager.
// RoundRobinAssigner is KafkaJS's, rack-affinity kafka-go's, and stream that of Streams.
var eagerAssignors = map[string]bool{
	"range": true, "roundrobin": true, "sticky": true, "RoundRobinAssigner": true, "rack-affinity": true,
	"cooperative-sticky": false, "stream": false,
}

// Eager reports whether members are known to give up everything at every
// rebalance. Nothing is assumed of a custom assignor.
func Eager(protocol input.Protocol, assignor string) bool {
	return protocol == input.Classic && eagerAssignors[assignor]
}

// KnownAssignor reports whether it is known what members give up in a rebalance.
func KnownAssignor(protocol input.Protocol, assignor string) bool {
	_, known := eagerAssignors[assignor]
	return known || protocol != input.Classic
}

// KnownAssignor reports that of the group's protocol and assignor.
func (g *Group) KnownAssignor() bool { return KnownAssignor(g.Protocol, g.Assignor) }

// Eager reports whether the group's protocol and assignor are eager.
func (g *Group) Eager() bool { return Eager(g.Protocol, g.Assignor) }

// Consumes reports whether groups of a protocol type share out partitions that
// can be seen, as those of Connect or Schema Registry do not.
func Consumes(protocolType string) bool { return protocolType == "" || protocolType == "consumer" }

// Consumes reports whether the group's members read partitions that can be seen.
func (g *Group) Consumes() bool { return g.Protocol.HasEpochs() || Consumes(g.ProtocolType) }

// OwnersKnown reports whether the rows' owners can be relied on. A rebalancing
// classic group tells outsiders nothing current, so then it takes a known
// assignor to say what the members are holding.
func (g *Group) OwnersKnown() bool {
	return !g.state.Setup.Watching() || g.lastPoll != nil &&
		(g.Protocol.HasEpochs() || g.lastPoll.Quiet() || g.Protocol == input.Classic && g.KnownAssignor())
}

// Overdue reports whether a reply that came at last, and is asked for once an
// interval, should have been followed by another by now.
func Overdue(last, now, interval time.Duration) bool { return now-last > 2*interval+2*time.Second }

// Trouble says why the picture may be out of date, or is empty.
func (g *Group) Trouble() string {
	if g.pollTrouble != "" {
		return g.pollTrouble
	}
	return g.offsetsTrouble
}

// Headcount is how many members there are, and how many of those are idle.
func (g *Group) Headcount() (members, idle int) {
	for _, m := range g.Members {
		if m.Phase != Gone && m.Phase != Evicted {
			members++
		}
		if m.Idle() {
			idle++
		}
	}
	return members, idle
}

// Counts lists the partitions per member, largest first. It is nil unless the
// group has settled: no rebalance, and nobody on the way in or out, or silent.
func (g *Group) Counts() []int {
	if g.Open() != nil || g.Setup.NextMode != "" {
		return nil
	}
	counts := []int{}
	for _, m := range g.Members {
		switch {
		case m.Restarting || !slices.Contains([]Phase{Active, Gone, Evicted}, m.Phase):
			return nil
		case m.Phase == Active:
			counts = append(counts, m.HeldCount())
		}
	}
	slices.SortFunc(counts, func(a, b int) int { return b - a })
	return counts
}

func (g *Group) now() time.Duration { return g.state.Now }

// row returns the row of a partition, making it if it is new.
func (g *Group) row(tp input.TopicPartition) *Partition {
	if row := g.rows[tp]; row != nil {
		return row
	}
	row := &Partition{TopicPartition: tp, Since: g.now(), stoppedAt: g.now()}
	g.rows[tp] = row
	at, _ := slices.BinarySearchFunc(g.Partitions, tp, func(r *Partition, tp input.TopicPartition) int { return r.Compare(tp) })
	g.Partitions = slices.Insert(g.Partitions, at, row)
	if at, found := slices.BinarySearch(g.Topics, tp.Topic); !found {
		g.Topics = slices.Insert(g.Topics, at, tp.Topic)
	}
	if g.sized[tp.Topic] && len(g.Members) > 0 {
		g.expect(Cause{Kind: CausePartitions, Name: tp.Topic})
		if open := g.Open(); open != nil {
			open.touch(row)
		}
	}
	return row
}

func (g *Group) mark(m *Member, what EventType) {
	g.Marks = keepLast(append(g.Marks, Mark{g.now(), m.Label, what}), keptMarks)
}

// introduce tells how things stood at the first look.
func (g *Group) introduce() {
	if g.State == input.StateDead {
		hint := ""
		if strings.ContainsAny(g.Name, "*?,") {
			hint = " For a pattern use --match, and between names a space."
		}
		g.state.emit(Event{Type: EventNotice, Group: g.Name, Text: "There is no group " + g.Name + " yet; waiting for it." + hint})
	}
	g.state.fresh = slices.Grow(g.state.fresh, min(len(g.Partitions), len(g.Members)*len(g.Topics)))
	for _, m := range g.Members {
		held := m.Held()
		if len(held) == 0 {
			g.emitFor(m, Event{Type: EventPresent, Source: Inferred})
		}
		g.emitPartitions(EventPresent, m, held, Inferred)
		g.introduceTasks(m)
	}
}

func (g *Group) applyTrouble(t *input.Trouble) {
	if t.Offsets {
		g.setTrouble(&g.offsetsTrouble, t.Text)
	} else {
		g.setTrouble(&g.pollTrouble, t.Text)
	}
}

func (g *Group) setTrouble(slot *string, text string) {
	before := g.Trouble()
	*slot = text
	switch after := g.Trouble(); {
	case before == "" && after != "":
		g.state.emit(Event{Type: EventTrouble, Group: g.Name, Text: after})
	case before != "" && after == "":
		g.state.emit(Event{Type: EventRecovered, Group: g.Name})
	}
}

// rename carries the history over to a fresh group, which has no members yet.
func (g *Group) rename(name string) {
	for _, m := range g.Members {
		g.release(m, m.OwnedPartitions())
	}
	for _, row := range g.Partitions {
		row.Target, row.Sharers = nil, nil
	}
	g.clearFindings()
	g.Name, g.State, g.Generation, g.judge = name, "", 0, g.judge.Afresh()
	g.Members, g.lastPoll, g.lastAssignment, g.pending = nil, nil, nil, nil
}
