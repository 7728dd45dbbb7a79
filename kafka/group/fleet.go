package group

import (
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
)

// fleetEvents is how many events the groups of a fleet keep between them.
const fleetEvents = 50_000

// Fleet is many watched groups. Each has a State of its own, as if it were watched
// alone, so that an input costs the same however many there are.
type Fleet struct {
	Scope input.Scope
	// Groups are in order of name.
	Groups []*Group
	// Listed, Problem and OffsetsInterval are as in the last Roster.
	Listed          bool
	Problem         string
	OffsetsInterval time.Duration
	// Partitions is the number of rows in all the groups.
	Partitions int

	byName map[string]*Group
}

// State returns that of the named group, or nil. The Fleet may be nil.
func (f *Fleet) State(name string) *State {
	if f == nil || f.byName[name] == nil {
		return nil
	}
	return f.byName[name].state
}

// InFleet reports whether s is that of one group among many, and how often the group is
// polled while it is changing or open. Setup.Interval is then for the quiet times.
func (s *State) InFleet() (interval time.Duration, is bool) {
	return s.fleetInterval, s.fleetSize > 0
}

// AllGroups are the State's own groups, or those of its fleet.
func (s *State) AllGroups() []*Group {
	if s.Fleet != nil {
		return s.Fleet.Groups
	}
	return s.Groups
}

func (s *State) applyScope(scope input.Scope) {
	alone := *s
	f := &Fleet{Scope: scope, OffsetsInterval: scope.QuietInterval, byName: map[string]*Group{}}
	*s = State{
		Now: s.Now, Fleet: f, EventCount: s.EventCount, TellsWire: s.TellsWire, Notice: s.Notice, NoticeAt: s.NoticeAt,
		Setup: input.Setup{Broker: scope.Broker, Began: scope.Began, Interval: scope.QuietInterval},
	}
	if g := alone.Main(); g != nil && alone.Setup.Watching() {
		g.state = &alone
		f.add(g)
		f.shareSettings()
	}
}

func (f *Fleet) add(g *Group) {
	at, _ := slices.BinarySearchFunc(f.Groups, g.Name, func(g *Group, name string) int { return strings.Compare(g.Name, name) })
	f.Groups, f.byName[g.Name] = slices.Insert(f.Groups, at, g), g
	f.Partitions += len(g.Partitions)
}

// shareSettings tells each group's State what it has to know of the fleet.
func (f *Fleet) shareSettings() {
	for _, g := range f.Groups {
		g.Setup.Interval, g.Setup.OffsetsInterval = f.Scope.QuietInterval, f.OffsetsInterval
		g.state.Setup, g.state.fleetInterval, g.state.fleetSize = g.Setup, f.Scope.Interval, len(f.Groups)
	}
}

// applyToFleet reports whether the input was one for the fleet or its groups.
func (s *State) applyToFleet(in input.Input) bool {
	if s.Fleet == nil {
		return false
	}
	switch in := in.(type) {
	case *input.Roster:
		s.applyRoster(in)
	case *input.Sweep:
		for _, name := range in.Groups {
			if g := s.Fleet.byName[name]; g != nil && g.lastPoll != nil && g.lastPoll.Asked < in.Asked {
				again := *g.lastPoll
				again.Asked = in.Asked
				s.pass(name, &again)
			}
		}
	case *input.Poll:
		s.pass(in.Group, in)
	case *input.Offsets:
		s.pass(in.Group, in)
	case *input.Trouble:
		s.pass(in.Group, in)
	default:
		return false
	}
	return true
}

// pass gives an input to a group's State, and tells its events.
func (s *State) pass(name string, in input.Input) {
	g := s.Fleet.byName[name]
	if g == nil {
		return // it was removed while the reply was on its way
	}
	before := len(g.Partitions)
	s.relay(g.state.Apply(input.Timed{At: s.Now, Input: in}))
	s.Fleet.Partitions += len(g.Partitions) - before
}

func (s *State) relay(events []Event) {
	for _, e := range events {
		e.nameGroup = true
		s.fresh = append(s.fresh, e)
	}
	s.EventCount += len(events)
}

func (s *State) applyRoster(r *input.Roster) {
	f := s.Fleet
	for _, name := range r.Removed {
		if g := f.byName[name]; g != nil {
			s.relay(g.state.dismiss())
			delete(f.byName, name)
			f.Partitions -= len(g.Partitions)
		}
	}
	if len(r.Removed) > 0 {
		f.Groups = without(f.Groups, func(g *Group) bool { return f.byName[g.Name] == nil })
	}
	for _, name := range r.Added {
		if f.byName[name] == nil && name != input.NoGroup {
			own := &State{}
			s.relay(own.Apply(input.Timed{At: s.Now, Input: &input.Setup{Broker: f.Scope.Broker, Group: name, Began: f.Scope.Began}}))
			f.add(own.Main())
		}
	}
	if r.Problem != f.Problem && r.Problem != "" {
		s.emit(Event{Type: EventTrouble, Text: r.Problem})
	} else if r.Problem != f.Problem {
		s.emit(Event{Type: EventRecovered})
	}
	if r.Listed && !f.Listed && len(f.Groups) == 0 && r.Problem == "" {
		s.emit(Event{Type: EventNotice, Text: strings.TrimSpace("There are no groups "+f.Scope.Choice) + " yet, or none that you may see; waiting for one."})
	}
	f.Listed, f.Problem, f.OffsetsInterval = r.Listed, r.Problem, r.OffsetsInterval
	f.shareSettings()
}

// dismiss returns the last events of a group that is no longer watched. Its findings
// are cleared, or an alert that they raised would stand for ever.
func (s *State) dismiss() []Event {
	s.Finish()
	g := s.Main()
	g.clearFindings()
	s.emit(Event{Type: EventNotice, Group: g.Name, Text: "The group is gone, and is no longer watched."})
	return s.fresh
}

// eventsKept is how many events the State holds on to.
func (s *State) eventsKept() int {
	const least = 50
	return min(keptEvents, max(least, fleetEvents/max(s.fleetSize, 1)))
}

// blink is the longest wait between two replies that still lets a rebalance be timed.
func (s *State) blink() time.Duration {
	if s.fleetSize > 0 {
		return longestBlink + longestBlink/2 // quiet groups are polled once a second
	}
	return longestBlink
}

func (f *Fleet) clone(form copyForm) *Fleet {
	if f == nil {
		return nil
	}
	out := *f
	out.Groups = cloneEach(f.Groups, func(g *Group) *Group { return g.state.clone(form).Main() })
	out.byName = make(map[string]*Group, len(f.Groups))
	for _, g := range out.Groups {
		out.byName[g.Name] = g
	}
	return &out
}

func (f *Fleet) prologue() []input.Timed {
	roster := &input.Roster{Listed: f.Listed, Problem: f.Problem, OffsetsInterval: f.OffsetsInterval}
	inputs := []input.Timed{{Input: new(f.Scope)}, {Input: roster}}
	for _, g := range f.Groups {
		roster.Added, inputs = append(roster.Added, g.Name), append(inputs, g.prologue()...)
	}
	return inputs
}
