package group

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// foldGap is how soon after the last member another must do the same to share its
// step. One that comes later stands out on its own.
const foldGap = 500 * time.Millisecond

// StepKind says what a Step is.
type StepKind string

// The kinds of step. Only the first two are messages.
const (
	StepRequest  StepKind = "request"
	StepResponse StepKind = "response"
	// StepAssigns is the leader running its assignor.
	StepAssigns StepKind = "assigns"
	// These are callbacks, and turns in an in-process member's life.
	StepRevokes  StepKind = "revokes"
	StepAssigned StepKind = "assigned"
	StepLost     StepKind = "lost"
	StepStops    StepKind = "stops"
	StepKilled   StepKind = "killed"
	StepFrozen   StepKind = "frozen"
	StepThawed   StepKind = "thawed"
	// StepRemoved is the coordinator dropping a member. It is inferred from a poll.
	StepRemoved StepKind = "removed"
)

// Step is one line of a sequence diagram: one thing, done by one or more members.
// Its text is printable.
type Step struct {
	// At is when the first member did it, and Until when the last had.
	At, Until time.Duration
	Kind      StepKind
	// Parts has each member's own share, in order of time.
	Parts []Part
	// Text is a few words for the arrow or the lifeline, such as "JoinGroup",
	// "generation 2" or "revokes 0, 1", and Sentence says what it means.
	Text, Sentence string
	// Waiting are the members whose JoinGroup or SyncGroup has no answer after it.
	Waiting []string

	// These are as in Wire, for messages.
	API        API
	Error      string
	Generation int32
	Leader     string
	// Assignor is the one that was chosen or run.
	Assignor string
	// Shares are the members in the leader's JoinGroup response and, with their
	// partitions, in its SyncGroup request.
	Shares []Share

	first entry
}

// Part is one member's part in a Step.
type Part struct {
	Member string
	// Until is after At only for a revoke callback that has returned.
	At, Until time.Duration
	// Text is the Step's, as it would be for this member alone.
	Text string
	// Partitions are what it owns, is assigned, revokes or commits. Change is the
	// part of an assignment that it gains or must give up, or that it confirms.
	Partitions, Change Partitions
	Reason             string
}

// Share is what the leader gives one member.
type Share struct {
	Member     string
	Partitions Partitions
}

// Participants lists the members that take part, in the order of their first steps.
func Participants(steps []Step) (labels []string) {
	seen := map[string]bool{}
	for _, step := range steps {
		for _, part := range step.Parts {
			if !seen[part.Member] {
				labels, seen[part.Member] = append(labels, part.Member), true
			}
		}
	}
	return labels
}

// likeness is what entries have in common if they fold into one step.
type likeness struct {
	role       role
	api        API
	error      string
	generation int32
}

// folder builds an exchange's steps from its entries, in order of time.
type folder struct {
	byClient map[int]string
	byID     map[string]string
	steps    []Step
	// newest has the last step of each likeness, and reached that of each label.
	newest  map[likeness]int
	reached map[string]int
	// round is the first step that tells of generation. Nothing folds across it.
	round      int
	generation int32
	// revoking has the step and the part of each client's open revoke callback.
	revoking map[int][2]int
}

// Steps works out the diagram. That takes milliseconds for a large group, so
// keep the result for as long as the Revision stays the same.
func (x *Exchange) Steps() []Step {
	f := folder{
		byClient: map[int]string{}, byID: map[string]string{},
		newest: map[likeness]int{}, reached: map[string]int{}, revoking: map[int][2]int{},
	}
	for _, n := range x.names {
		f.byClient[n.client], f.byID[n.id] = n.label, n.label
	}
	topics := map[string]bool{}
	for _, e := range inOrder(x.entries) {
		f.add(e)
		e.noteTopics(topics)
	}
	f.noteWaiting()
	for i := range f.steps {
		f.steps[i].describe(len(topics) > 1)
	}
	return f.steps
}

// inOrder sorts entries by time. The coordinator answers a round's JoinGroups all at
// once, so they stay together however late a member reads its own, with the leader's
// first. The run of its assignor, which no message dates, comes right after them.
func inOrder(entries []entry) []entry {
	type round struct {
		generation int32
		leader     string
	}
	out, answeredAt, ledAt := make([]entry, 0, len(entries)), map[round]time.Duration{}, map[int]time.Duration{}
	for _, e := range entries {
		switch e.role {
		case roleJoined, roleLeads:
			r := round{e.msg.Generation, e.msg.Leader}
			answeredAt[r] = cmp.Or(answeredAt[r], e.at)
			if e.at = answeredAt[r]; e.role == roleLeads {
				ledAt[e.client] = e.at
			}
		case roleSyncPlan:
			out = append(out, entry{at: cmp.Or(ledAt[e.client], e.at-1), client: e.client, role: roleAssigns, assignor: e.assignor})
			delete(ledAt, e.client)
		}
		out = append(out, e)
	}
	rank := func(e entry) int { return slices.Index([]role{roleLeads, roleJoined, roleAssigns}, e.role) }
	slices.SortStableFunc(out, func(a, b entry) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	return out
}

func (e entry) noteTopics(topics map[string]bool) {
	for topic := range e.change {
		topics[topic] = true
	}
	if e.msg != nil {
		for topic := range e.msg.Partitions {
			topics[topic] = true
		}
		for _, topic := range e.msg.Topics {
			topics[topic] = true
		}
	}
}

func (f *folder) add(e entry) {
	if e.role == roleRevoked {
		if at, open := f.revoking[e.client]; open {
			step := &f.steps[at[0]]
			step.Parts[at[1]].Until, step.Until = e.at, max(step.Until, e.at)
			delete(f.revoking, e.client)
		}
		return
	}
	part, like := Part{Member: f.byClient[e.client], At: e.at, Until: e.at, Partitions: e.change}, likeness{role: e.role}
	if msg := e.msg; msg != nil {
		part.Partitions, part.Change, part.Reason = msg.Partitions, e.change, Printable(msg.Reason)
		like = likeness{e.role, msg.API, msg.Error, msg.Generation}
		if len(msg.Offsets) > 0 {
			part.Partitions = Partitions{}
			for _, at := range msg.Offsets {
				part.Partitions.Add(at.TP)
			}
		}
	}
	if (e.role == roleJoined || e.role == roleLeads) && like.generation != f.generation {
		f.round, f.generation = len(f.steps), like.generation
	}
	at, found := f.newest[like]
	last, spoke := f.reached[part.Member]
	// Each member's own steps must stay in their order.
	if !found || at < f.round || spoke && at <= last || e.at-f.steps[at].Parts[len(f.steps[at].Parts)-1].At > foldGap {
		at, f.newest[like] = len(f.steps), len(f.steps)
		f.steps = append(f.steps, f.newStep(e))
	}
	step := &f.steps[at]
	if step.Kind == StepRevokes {
		f.revoking[e.client] = [2]int{at, len(step.Parts)}
	}
	step.Parts, step.Until, f.reached[part.Member] = append(step.Parts, part), max(step.Until, e.at), at
}

// kinds has the kind of each role that is no message.
var kinds = map[role]StepKind{
	roleAssigns: StepAssigns, roleRevokesAll: StepRevokes, roleRevokesSome: StepRevokes, roleRevokesToStop: StepRevokes,
	roleStarts: StepAssigned, roleLost: StepLost, roleStopping: StepStops, roleStopsStatic: StepStops,
	roleKilled: StepKilled, roleFrozen: StepFrozen, roleThawed: StepThawed,
	roleTimedOut: StepRemoved, roleNeverReturned: StepRemoved, roleEvicted: StepRemoved, roleRemoved: StepRemoved,
}

func (f *folder) newStep(e entry) Step {
	step := Step{At: e.at, Kind: kinds[e.role], Assignor: Printable(e.assignor), first: e}
	msg := e.msg
	if msg == nil {
		return step
	}
	step.Kind, step.API, step.Error, step.Generation = StepResponse, API(Printable(string(msg.API))), Printable(msg.Error), msg.Generation
	if msg.Direction == Request {
		step.Kind = StepRequest
	} else if len(msg.Assignors) > 0 {
		step.Assignor = Printable(msg.Assignors[0])
	}
	if msg.Leader != "" {
		step.Leader = f.label(msg.Leader)
	}
	for _, m := range msg.Members {
		step.Shares = append(step.Shares, Share{f.label(m.ID), m.Assigned})
	}
	slices.SortStableFunc(step.Shares, func(a, b Share) int { return compareLabels(a.Member, b.Member) })
	return step
}

func (f *folder) label(id string) string {
	if label, known := f.byID[id]; known {
		return label
	}
	return strangerLabel(id)
}

func (f *folder) noteWaiting() {
	waiting := map[string]API{}
	var labels []string
	for i := range f.steps {
		step, before := &f.steps[i], len(waiting)
		for _, part := range step.Parts {
			switch {
			case step.Kind == StepRequest && (step.API == JoinGroup || step.API == SyncGroup):
				waiting[part.Member] = step.API
			case step.Kind == StepResponse && step.API == waiting[part.Member],
				step.Kind == StepKilled, step.Kind == StepRemoved, step.API == LeaveGroup:
				delete(waiting, part.Member)
			}
		}
		if len(waiting) != before { // a step only adds, or only takes away
			labels = slices.SortedFunc(maps.Keys(waiting), compareLabels)
		}
		step.Waiting = labels
	}
}
