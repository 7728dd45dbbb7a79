package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

const (
	keptCauses = 1000
	keptMoves  = 100
	// orphanPatience is how long a quiet group may leave a revoked partition
	// without an owner before its rebalance is called over. Between the two
	// rounds of a cooperative rebalance the group looks just like that.
	orphanPatience = 30 * time.Second
	// replayPatience is how long a rebalance's event waits for the count of
	// its duplicates, which are processed only after it.
	replayPatience = 5 * time.Second
)

// Rebalance is one episode, from the first sign of change until the group has
// settled. Both rounds of a cooperative rebalance are one episode.
type Rebalance struct {
	Number int
	Causes []Cause
	Start  time.Duration
	// End is the time of the last change so far.
	End     time.Duration
	Settled bool
	// Estimated means that some of the times come from polls.
	Estimated bool
	// Partial means that it began before the first look, or met a gap in the
	// polls. Its times may then be far off, and its counts too low.
	Partial  bool
	Protocol input.Protocol
	Assignor string
	Eager    bool

	// Revoked counts partitions given up, Lost those taken from a member that
	// never let go, and Moved those that ended with another owner.
	Revoked  int
	Assigned int
	Lost     int
	Moved    int
	Moves    []Move
	// Duplicates counts messages processed again after it.
	Duplicates int64
	// WaitedFor is the member that held the others up longest, if any did. It
	// names several, as Names does, when polls cannot tell which was last.
	WaitedFor string
	Waited    time.Duration
	// Blockers are the members holding the others up now.
	Blockers []*Member

	// paused adds up the pauses that are final. Those that have ended wait for the
	// next commits, and hidden is that of members whose assignor is not known.
	paused   Pause
	ended    []pause
	hidden   pause
	stopped  map[*Partition]pause   // of the rows that wait for an owner
	owners   map[*Partition]*Member // who held each first
	blocking map[*Member]time.Duration
	touched  []*Partition
	// earliest is when it may have begun, before any reply showed it.
	earliest time.Duration
	// droppedAt is when a long classic round ended with a member's being dropped.
	droppedAt time.Duration
	// seenSince is when the last gap in the polls ended.
	seenSince time.Duration
	// ownersUnknown is set if the first look found a classic group rebalancing,
	// and so never saw who held what before.
	ownersUnknown bool
	// unconverged is set while the newest reply shows the broker at work.
	unconverged bool
}

// Move is one partition changing hands.
type Move struct {
	input.TopicPartition
	From, To string
}

// Duration is how long the rebalance took, or has taken so far.
func (r *Rebalance) Duration(now time.Duration) time.Duration {
	if r.Settled {
		return r.End - r.Start
	}
	return now - r.Start
}

// Open returns the rebalance under way, or nil.
func (g *Group) Open() *Rebalance {
	if last := g.Last(); last != nil && !last.Settled {
		return last
	}
	return nil
}

// Last returns the newest rebalance, or nil.
func (g *Group) Last() *Rebalance {
	if len(g.Rebalances) == 0 {
		return nil
	}
	return g.Rebalances[len(g.Rebalances)-1]
}

// begin notes a sign of rebalancing, opening an episode if none is open.
func (g *Group) begin(causes ...Cause) {
	open := g.Open()
	if open == nil {
		g.publishRebalance(true)
		open = &Rebalance{
			Number: 1, Start: g.now(), earliest: g.askedBefore,
			stopped: map[*Partition]pause{}, owners: map[*Partition]*Member{}, blocking: map[*Member]time.Duration{},
		}
		if last := g.Last(); last != nil {
			open.Number = last.Number + 1
		}
		g.Rebalances = keepLast(append(g.Rebalances, open), keptRebalances)
		causes = append(without(g.pending, g.stale), causes...)
		g.pending = nil
	}
	open.End = g.now()
	open.Estimated = open.Estimated || g.Protocol == input.ShareProtocol || slices.ContainsFunc(g.Members, func(m *Member) bool { return !m.Local })
	open.Protocol, open.Assignor, open.Eager = g.Protocol, g.Assignor, g.Eager()
	for _, cause := range causes {
		open.blame(cause)
	}
}

func (r *Rebalance) touch(row *Partition) {
	if _, ok := r.owners[row]; !ok {
		r.touched = append(r.touched, row)
	}
	if r.owners[row] == nil {
		r.owners[row] = row.Owner
	}
}

// converged reports whether the broker has nothing left to ask of any member.
func (g *Group) converged(p *input.Poll, seen []sighting) bool {
	switch {
	case !p.Protocol.HasEpochs():
		return p.Quiet()
	case p.Protocol == input.ShareProtocol: // the broker calls it Stable throughout, and names no targets
		return len(seen) == 0 || p.Epoch == p.AssignmentEpoch && !slices.ContainsFunc(seen, func(s sighting) bool { return s.Behind && s.working() })
	case p.Protocol == input.StreamsProtocol && p.Quiet(): // a task that warms up may be short of its target for long
		return true
	}
	return len(seen) == 0 || p.Epoch == p.AssignmentEpoch && !slices.ContainsFunc(seen, func(s sighting) bool {
		return s.Epoch != input.EpochAway && (s.Behind || !g.holdsExactly(s.Member, s.polled.Target))
	})
}

// settle closes the open rebalance once the broker and the members agree that
// it is over.
func (g *Group) settle(p *input.Poll, seen []sighting) {
	open := g.Open()
	if open == nil {
		return
	}
	// With no callback to go by, it lasts until a reply shows that it is over.
	if open.unconverged && open.Estimated {
		open.End = g.now()
	}
	open.unconverged = !g.converged(p, seen)
	if open.unconverged || p.Asked < g.lastReportAt || g.Setup.NextMode != "" {
		return
	}
	for _, m := range g.Members {
		if m.Phase == Joining || m.Phase == Revoking || m.Phase == Waiting || m.Phase == Stopping {
			return
		}
	}
	for _, s := range seen {
		leaving := s.Expired && s.InstanceID == "" // its goodbye is on its way
		if leaving || s.Phase == Active && g.Protocol != input.ShareProtocol && !g.holdsExactly(s.Member, s.polled.Assigned) {
			return
		}
	}
	if g.now()-open.End < orphanPatience && g.awaitsOwners(open, seen) {
		return
	}
	g.close(open)
}

// awaitsOwners reports whether more assigning is to be expected: a partition that
// the rebalance touched has no owner, or nobody has been given anything, as when
// a coordinator has yet to learn of a new topic.
func (g *Group) awaitsOwners(open *Rebalance, seen []sighting) bool {
	read, owned := map[string]bool{}, 0
	for _, s := range seen {
		owned += s.Owned()
		for _, topic := range s.Topics {
			read[topic] = true
		}
	}
	orphan := func(row *Partition) bool { return row.Owner == nil && read[row.Topic] }
	if g.State == input.StateNotReady && len(seen) > 0 {
		return true // a new Streams application's internal topics are being made
	}
	if owned == 0 && len(read) > 0 {
		// A share group is given a topic only once the broker has set up its state there.
		return g.OffsetsAt == 0 || g.Protocol == input.ShareProtocol || slices.ContainsFunc(g.Partitions, orphan)
	}
	if open.ownersUnknown {
		return slices.ContainsFunc(g.Partitions, orphan)
	}
	return slices.ContainsFunc(open.touched, orphan)
}

func (g *Group) close(r *Rebalance) {
	r.Settled = true
	wanted := map[string]bool{}
	for _, m := range g.Members {
		for _, topic := range m.Topics {
			wanted[topic] = wanted[topic] || m.listed
		}
	}
	for row, p := range r.stopped {
		row.stoppedAt = r.End // the time before that is on this episode's bill
		resume := exactly(r.End)
		if p.kind != measured {
			resume.early = p.seenAt // nobody wants it, so it may count for nothing
			if p.unwanted = !wanted[row.Topic]; p.unwanted {
				resume.likely = p.seenAt
			}
		}
		r.end(p, resume, g.now())
	}
	r.Protocol, r.Assignor, r.Eager = g.Protocol, g.Assignor, g.Eager()
	if r.ownersUnknown && (r.Eager || !g.KnownAssignor()) {
		// Only the part after the first look is counted.
		r.end(pause{partitions: g.ownedByOutsiders(), stop: exactly(r.Start)}, exactly(r.End), g.now())
	} else if r.ownersUnknown {
		g.allowFor(r, len(g.Partitions), r.Start)
	}
	slices.SortFunc(r.touched, func(a, b *Partition) int { return a.Compare(b.TopicPartition) })
	for _, row := range r.touched {
		if from, to := r.owners[row], g.heir(row, r.Start); from != nil && to != nil && !to.SameAs(from) {
			r.Moved++
			if len(r.Moves) < keptMoves {
				r.Moves = append(r.Moves, Move{row.TopicPartition, from.Label, to.Label})
			}
		}
	}
	for _, m := range g.Members {
		m.newcomer = false
	}
	r.stopped, r.owners, r.blocking, r.Blockers = nil, nil, nil, nil
	g.unpublished = r
}

// awaitsDetail reports whether more may yet be learned of a rebalance that is over:
// the commits that date its pauses, or the duplicates that follow it.
func (g *Group) awaitsDetail(r *Rebalance) bool {
	if len(r.ended) > 0 && g.now()-r.End < 2*g.state.Setup.OffsetsInterval+time.Second {
		return true
	}
	return g.now()-r.End < replayPatience && slices.ContainsFunc(r.touched, (*Partition).awaitsReplay)
}

// publishRebalance emits the event of the last rebalance once all is known of it,
// or at once if now is set.
func (g *Group) publishRebalance(now bool) {
	r := g.unpublished
	if r == nil || !now && g.awaitsDetail(r) {
		return
	}
	r.foldPauses(func(*pause) bool { return true })
	g.unpublished, r.touched = nil, nil
	g.closed.add(r, r.End)
	g.spent = verdict.Cost{
		Rebalances: g.spent.Rebalances + 1, Paused: g.spent.Paused + r.paused.Likely,
		PausedMin: g.spent.PausedMin + r.paused.Min, PausedMax: g.spent.PausedMax + r.paused.Max,
	}
	if g.state.Setup.Watching() && !r.Partial && !slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Kind != CauseSubscription }) {
		g.judge.Unexplained(g.now())
	}
	members, idle := g.Headcount()
	source := Reported
	if r.Estimated {
		source = Inferred
	}
	g.state.emit(Event{Type: EventRebalance, Group: g.Name, Source: source, Cost: &Cost{
		Number: r.Number, Trigger: r.Trigger(), Start: text.Seconds(r.Start), Duration: text.Seconds(r.End - r.Start),
		Revoked: r.Revoked, Lost: r.Lost, Moved: r.Moved, Duplicates: r.Duplicates,
		Paused: text.Seconds(r.paused.Likely), PausedMin: text.Seconds(r.paused.Min), PausedMax: text.Seconds(r.paused.Max),
		WaitedFor: r.WaitedFor, Waited: text.Seconds(r.Waited), Partial: r.Partial, Members: members, Idle: idle,
	}})
}
