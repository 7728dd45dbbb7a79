// Package group is the reducer: State.Apply turns inputs into a picture of each consumer
// group, and into events. It has no clock and does no I/O, so the same inputs always give
// the same result.
package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// How much history a State keeps, so that its memory stays flat.
const (
	keptEvents     = 2000
	keptMessages   = 500
	keptTyped      = 20
	keptRebalances = 200
	keptMarks      = 200
	keptSpans      = 128
	keptLagSamples = 48
	// KeptTimeline is how far back ownership is remembered.
	KeptTimeline = time.Hour
)

// State is everything known at one moment. Its zero value is ready to use.
type State struct {
	// Now is the time of the newest input.
	Now time.Duration
	// Setup is that of the first group, and Groups are in order of arrival.
	Setup  input.Setup
	Groups []*Group
	// Fleet is set, and Groups empty, while many groups are watched.
	Fleet *Fleet
	// Readers are those that run, oldest first, and Logs the playground's
	// partitions in order.
	Readers []*Reader
	Logs    []input.PartitionOffsets
	// Cue is where the scenario stands, or nil if there is none.
	Cue *input.Cue
	// Talks are the recent stretches in which a caption waited and nothing happened.
	Talks []Stretch

	// Events, Messages and Typed hold the most recent, oldest first.
	Events   []Event
	Messages []Delivery
	Typed    []Typed
	// EventCount and MessageCount include what is no longer held.
	EventCount   int
	MessageCount int
	Produced     int64

	Notice   string
	NoticeAt time.Duration

	// TellsWire has Apply return an EventWire for each Wire as well.
	TellsWire bool

	fresh []Event
	// waitingSince is when the scenario last began to wait for the user.
	waitingSince time.Duration
	// typedUpTo is one past the newest typed message told of on each partition.
	typedUpTo map[input.TopicPartition]int64
	// fleetSize and fleetInterval are set if the State is that of one group in a Fleet.
	fleetSize     int
	fleetInterval time.Duration
}

// Apply reduces one input and returns the events it gave rise to.
func (s *State) Apply(in input.Timed) []Event {
	s.Now = max(s.Now, in.At)
	s.fresh = nil
	if !s.applyToFleet(in.Input) {
		s.dispatch(in.Input)
	}
	for _, g := range s.Groups {
		g.followRebalance()
		g.publishRebalance(false)
		g.publishDisorder(false)
	}
	return s.fresh
}

func (s *State) dispatch(in input.Input) {
	switch in := in.(type) {
	case *input.Scope:
		s.applyScope(*in)
	case *input.Setup:
		s.applySetup(*in)
	case *input.Report:
		if g := s.Group(in.Group); g != nil {
			g.applyReport(in)
			g.listReport(in)
		}
	case *input.Traffic:
		s.applyTraffic(in)
	case *input.Notice:
		s.Notice, s.NoticeAt = in.Text, s.Now
		s.emit(Event{Type: EventNotice, Text: in.Text})
	case *input.Poll:
		if g := s.Group(in.Group); g != nil {
			first := g.lastPoll == nil
			g.applyPoll(in)
			g.followPoll()
			if first && s.Setup.Watching() {
				g.introduce()
			}
		}
	case *input.Reading:
		s.applyReading(in)
	case *input.Deleted:
		s.emitPositions(Event{Type: EventDeleted}, in.Starts)
	case *input.Reset:
		if g := s.Group(in.Group); g != nil {
			g.applyReset(in)
		}
	case *input.Cue:
		s.applyCue(in)
	case *input.Offsets:
		if in.Group == input.NoGroup {
			s.Logs = in.Partitions
		} else if g := s.Group(in.Group); g != nil {
			g.applyOffsets(in)
			g.settleDoubts()
		}
	case *input.Trouble:
		if g := s.Group(in.Group); g != nil {
			g.applyTrouble(in)
		}
	case *input.Wire:
		if g := s.Group(in.Group); g != nil {
			g.applyWire(in)
		}
	case *input.Beats:
		if g := s.Group(in.Group); g != nil {
			g.applyBeats(in)
		}
	}
}

// Finish returns the events that were being held back for more detail. Call it
// once, after the last input.
func (s *State) Finish() []Event {
	s.fresh = nil
	for _, g := range s.Groups {
		for _, row := range g.Partitions {
			g.publishDuplicates(row)
		}
		g.publishRebalance(true)
		g.publishDisorder(true)
		if d, over := g.judge.Finish(); over {
			g.emitDeploy(d)
		}
	}
	if s.Fleet != nil {
		for _, g := range s.Fleet.Groups {
			g.state.Now = s.Now
			s.relay(g.state.Finish())
		}
	}
	if s.Setup.Compare {
		s.emit(Event{Type: EventScore, Scores: s.Scores(s.Now)})
	}
	return s.fresh
}

// Group returns the named group, or nil. Inputs about an unknown group are
// dropped: they are replies that came after it was replaced.
func (s *State) Group(name string) *Group {
	for _, g := range s.Groups {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// Main returns the first group, or nil before the first input.
func (s *State) Main() *Group { return s.Group(s.Setup.Group) }

func (s *State) addGroup(setup input.Setup) *Group {
	g := newGroup(s, setup)
	s.Groups = append(s.Groups, g)
	return g
}

func (s *State) applySetup(setup input.Setup) {
	if setup.Watching() {
		*s = State{Now: s.Now, Setup: setup, TellsWire: s.TellsWire} // nothing of another group carries over
		s.addGroup(setup)
		s.emit(Event{Type: EventSetup, Group: setup.Group, Broker: setup.Broker, Began: setup.Began})
		return
	}
	s.Fleet = nil
	g := s.Group(setup.Group)
	fresh := g == nil
	if fresh {
		if g = s.Group(setup.Replaces); g != nil {
			g.rename(setup.Group)
		} else {
			g = s.addGroup(setup)
		}
	}
	before := g.Setup
	if g.Setup = setup; g == s.Groups[0] {
		s.Setup = setup
	}
	switch {
	case fresh:
		g.Protocol, g.Assignor = setup.Mode.Protocol(), setup.Assignor
		s.emit(setupEvent(setup))
	case g == s.Groups[0] && setup.Rate != before.Rate:
		s.emit(Event{Type: EventRate, Topic: setupEvent(setup).Topic, Rate: &setup.Rate})
	}
	g.noteRoll(before.Roll)
	if !fresh && setup.Zeroed != before.Zeroed {
		g.zeroScore()
	}
	if open := g.Open(); open != nil && fresh && setup.Mode == before.Mode {
		open.blame(moveWithinMode(before, setup))
	}
	if open := g.Open(); open != nil && before.NextMode != "" && setup.NextMode == "" && !fresh {
		open.Causes = without(open.Causes, func(c Cause) bool { return c.Kind == CauseMode }) // it was called off
	}
	if setup.NextMode != "" && setup.NextMode != before.NextMode && len(g.Members) > 0 {
		cause := Cause{Kind: CauseMode, Name: string(setup.NextMode)}
		if setup.NextMode == setup.Mode {
			cause = moveWithinMode(setup, setup) // what changes is not known yet
		}
		g.begin(cause)
	}
}

func setupEvent(s input.Setup) Event {
	e := Event{Type: EventSetup, Group: s.Group, Topics: s.Topics, Broker: s.Broker, Mode: s.Mode, Assignor: s.Assignor}
	if len(s.Topics) > 0 {
		e.Topic = s.Topics[0]
	}
	return e
}

func (s *State) emit(e Event) {
	e.At, e.nameGroup = text.Seconds(s.Now), len(s.Groups) > 1
	if !s.Setup.Began.IsZero() {
		e.Time = s.Setup.Began.Add(s.Now).Truncate(time.Millisecond)
	}
	s.fresh = append(s.fresh, e)
	s.EventCount++
	if n := len(s.Events); n == cap(s.Events) {
		s.Events = slices.Grow(s.Events, n) // append would add a quarter, and copy four times as often
	}
	s.Events = keepLast(append(s.Events, e), s.eventsKept())
}

// keepLast drops all but the last n items. The next append that outgrows the
// array frees the dropped ones.
func keepLast[T any](items []T, n int) []T {
	return items[max(0, len(items)-n):]
}

// slide is keepLast of an append, in place. It is for the short lists that every partition
// has, whose spare capacity would add up.
func slide[T any](items []T, item T, n int) []T {
	switch {
	case len(items) == n:
		items = items[:copy(items, items[1:])]
	case len(items) == cap(items):
		items = append(make([]T, 0, min(n, 4*len(items)+3)), items...)
	}
	return append(items, item)
}

// without returns items less those that drop picks, in a new array.
func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}
