package group

import (
	"slices"
	"time"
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
	Now    time.Duration
	Setup  Setup
	Groups []*Group

	// Events, Messages and Typed hold the most recent, oldest first.
	Events   []Event
	Messages []Delivery
	Typed    []Delivery
	// EventCount and MessageCount include what is no longer held.
	EventCount   int
	MessageCount int
	Produced     int64

	Notice   string
	NoticeAt time.Duration

	fresh []Event
}

// Apply reduces one input and returns the events it gave rise to.
func (s *State) Apply(in Input) []Event {
	s.Now = max(s.Now, in.At)
	s.fresh = nil
	switch {
	case in.Setup != nil:
		s.applySetup(*in.Setup)
	case in.Report != nil:
		s.group(in.Report.Group).applyReport(in.Report)
	case in.Traffic != nil:
		s.applyTraffic(in.Traffic)
	case in.Notice != nil:
		s.Notice, s.NoticeAt = in.Notice.Text, s.Now
		s.emit(Event{Type: EventNotice, Text: in.Notice.Text})
	case in.Poll != nil:
		if g := s.polled(in.Poll.Group); g != nil {
			first := g.lastPoll == nil
			if !first && Overdue(g.PolledAt, s.Now, s.Setup.Interval) {
				g.Blind = keepLast(append(g.Blind, Stretch{g.PolledAt, s.Now}), keptMarks)
			}
			g.applyPoll(in.Poll)
			if first && s.Setup.Watching() {
				g.introduce()
			}
		}
	case in.Offsets != nil:
		if g := s.polled(in.Offsets.Group); g != nil {
			g.applyOffsets(in.Offsets)
		}
	case in.Trouble != nil:
		if g := s.polled(in.Trouble.Group); g != nil {
			g.applyTrouble(in.Trouble)
		}
	}
	for _, g := range s.Groups {
		g.publishRebalance(false)
	}
	return s.fresh
}

// Finish returns the events that were being held back for more detail. Call it
// once, after the last input.
func (s *State) Finish() []Event {
	s.fresh = nil
	for _, g := range s.Groups {
		for _, row := range g.Rows {
			g.publishDuplicates(row)
		}
		g.publishRebalance(true)
	}
	return s.fresh
}

// Group returns the named group, or nil.
func (s *State) Group(name string) *Group {
	for _, g := range s.Groups {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// Main returns the group that the run is about, or nil before the first input.
func (s *State) Main() *Group { return s.Group(s.Setup.Group) }

func (s *State) group(name string) *Group {
	g := s.Group(name)
	if g == nil {
		g = newGroup(s, name)
		s.Groups = append(s.Groups, g)
	}
	return g
}

// polled is group for replies, which can arrive after their group was replaced.
func (s *State) polled(name string) *Group {
	if name == s.Setup.Replaces {
		return nil
	}
	return s.group(name)
}

func (s *State) applySetup(setup Setup) {
	if setup.Watching() {
		*s = State{Now: s.Now, Setup: setup} // nothing of another group carries over
		s.group(setup.Group)
		s.emit(Event{Type: EventSetup, Group: setup.Group, Broker: setup.Broker, Began: setup.Began})
		return
	}
	before := s.Setup
	s.Setup = setup
	if old := s.Group(setup.Replaces); old != nil {
		old.rename(setup.Group)
	}
	g := s.group(setup.Group)
	if setup.Group != before.Group {
		g.Protocol, g.Assignor = setup.Mode.Protocol(), setup.Assignor
		s.emit(Event{Type: EventSetup, Group: setup.Group, Topic: setup.Topic, Broker: setup.Broker, Mode: setup.Mode, Assignor: setup.Assignor})
	} else if setup.Rate != before.Rate {
		s.emit(Event{Type: EventRate, Topic: setup.Topic, Rate: &setup.Rate})
	}
	if open := g.Open(); open != nil && before.NextMode != "" && setup.NextMode == "" && setup.Group == before.Group {
		open.Causes = without(open.Causes, func(c Cause) bool { return c.Kind == CauseMode }) // it was called off
	}
	if setup.NextMode != "" && setup.NextMode != before.NextMode && len(g.Members) > 0 {
		g.begin(Cause{Kind: CauseMode, Name: string(setup.NextMode)})
	}
}

func (s *State) emit(e Event) {
	e.At = Seconds(s.Now)
	s.fresh = append(s.fresh, e)
	s.EventCount++
	s.Events = keepLast(append(s.Events, e), keptEvents)
}

// keepLast drops all but the last n items. The next append that outgrows the
// array frees the dropped ones.
func keepLast[T any](items []T, n int) []T {
	return items[max(0, len(items)-n):]
}

// without returns items less those that drop picks, in a new array.
func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}
