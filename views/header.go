package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
)

func (s *screen) header(a area) {
	if s.Tab == Compare {
		s.compareTitle(a.rows(0, 1))
	} else {
		s.title(a.rows(0, 1))
	}
	if s.Travel != nil {
		s.travelBar(a.rows(1, 1))
	} else {
		s.source(a.rows(1, 1))
	}
	s.tabs(a.rows(2, 1))
}

func (s *screen) title(a area) {
	t, state := s.Theme, s.groupState()
	a.right(0, state)
	a = a.sub(0, 0, a.w-width(state.text)-2, 1)
	x := a.spans(0, 0, span{clipStart(s.group.Name, max(16, a.w/2)), t.strong})
	if groups := s.state.Groups; len(groups) > 1 {
		x = a.spans(x, 0, span{fmt.Sprintf(" %d/%d", slices.Index(groups, s.group)+1, len(groups)), t.calm.bolder()})
	}
	facts(a, x, 0, t.text, s.protocolName(), s.generation())
}

// source says where the picture comes from.
func (s *screen) source(a area) {
	t, setup := s.Theme, s.state.Setup
	broker, x := brokerName(setup.Broker), 0
	if setup.Embedded {
		broker = "embedded " + broker
	}
	if s.Recording {
		x = a.spans(0, 0, span{"● rec ", t.warn})
	}
	x = a.spans(x, 0, span{clip(broker, a.w-x-12), t.dim})
	if setup.Watching() {
		facts(a, x, 0, t.dim, "read-only", "inferred from polls every "+seconds(setup.Interval))
		return
	}
	revoke := "revoking takes " + seconds(setup.RevokeTime)
	if setup.RevokeTime == 0 {
		revoke = "revoking at true speed"
	}
	x = facts(a, x, 0, t.dim, number(setup.Rate)+" msg/s", revoke)
	if traffic := s.traffic(); x+3+width(traffic) <= a.w {
		a.right(0, span{traffic, t.dim})
	}
}

// facts adds those of the items that fit, each behind a dot.
func facts(a area, x, y int, st style, items ...string) int {
	for _, item := range items {
		if item != "" && x+3+width(item) <= a.w {
			x = a.put(x, y, " · "+item, st)
		}
	}
	return x
}

func brokerName(addresses string) string {
	first, _, more := strings.Cut(addresses, ",")
	if more {
		first += ",…"
	}
	return "broker " + first
}

func (s *screen) protocolName() string {
	g := s.group
	if !g.Consumes() {
		return g.ProtocolType
	}
	if g.State == group.StateDead && s.state.Setup.Watching() {
		return ""
	}
	name := protocolName(g.Protocol, g.Assignor, g.Eager())
	if g.Setup.Static {
		name = "static " + name
	}
	return name
}

func protocolName(protocol group.Protocol, assignor string, eager bool) string {
	switch {
	case protocol == group.Consumer && assignor != "":
		return "KIP-848 (" + assignor + ")"
	case protocol == group.Consumer:
		return "KIP-848"
	case eager:
		return "eager (" + assignor + ")"
	case assignor == "":
		return string(protocol)
	}
	return assignor
}

func (s *screen) generation() string {
	switch g := s.group; {
	case g.Generation == 0:
		return ""
	case g.Protocol == group.Consumer:
		return "epoch " + number(int(g.Generation))
	default:
		return "generation " + number(int(g.Generation))
	}
}

// groupState is the broker's word for the group, or why there is none.
func (s *screen) groupState() span {
	g, t := s.group, s.Theme
	open := g.Open()
	switch {
	case s.age() > 0:
		return span{"○ stale, " + ticking(s.age()) + " old", t.warn}
	case g.State == "" && g.Trouble() != "":
		return span{"○ no answer", t.warn}
	case g.State == "":
		return span{"○ connecting", t.dim}
	case open != nil && (g.State == group.StateStable || g.State == group.StateEmpty || g.State == group.StateDead):
		// As between the two rounds of a cooperative rebalance.
		return span{"◆ rebalancing " + ticking(open.Duration(s.Now)) + fit(s.Width-60, " (broker: "+g.State+")"), t.warn}
	case open != nil:
		return span{"◆ " + g.State + " " + ticking(open.Duration(s.Now)), t.warn}
	case g.State == group.StateDead:
		return span{"○ no such group yet", t.dim}
	case g.State == group.StateStable:
		return span{"● Stable", t.calm.bolder()}
	}
	if away := s.pick(func(m *group.Member) bool { return m.Phase == group.Away }); len(away) > 0 {
		return span{"● " + g.State + ", " + shortLabel(names(away), 10) + " away", t.text} // Kafka's word, though nothing moves
	}
	return span{"○ " + g.State, t.dim}
}

// age is how old the picture is if replies are overdue, and otherwise zero. A
// broker that hangs gives no error for seconds.
func (s *screen) age() time.Duration {
	g, setup := s.group, s.state.Setup
	var age time.Duration
	if g.State != "" && group.Overdue(g.PolledAt, s.Now, setup.Interval) {
		age = s.Now - g.PolledAt
	}
	if g.OffsetsAt > 0 && group.Overdue(g.OffsetsAt, s.Now, setup.OffsetsInterval) {
		age = max(age, s.Now-g.OffsetsAt)
	}
	return age
}

func (s *screen) traffic() string {
	text := number(s.state.Produced) + " sent · " + number(s.group.Processed) + " processed"
	if s.group.Duplicates > 0 {
		text += " · " + count(s.group.Duplicates, "duplicate")
	}
	return text
}

func (s *screen) tabs(a area) {
	t := s.Theme
	a.fill(0, "─", t.faint)
	members, idle := s.group.Headcount()
	headcount := " " + count(members, "member")
	if idle > 0 {
		headcount += ", " + number(idle) + " idle"
	}
	a.right(0, span{headcount, t.text})
	names := a.sub(0, 0, a.w-width(headcount), 1)
	var labels []span
	current := 0
	for i, tab := range Tabs(s.state.Setup) {
		label := span{" " + tab.String() + " ", t.dim}
		if n := len(s.group.Findings); tab == Findings && n > 0 {
			label = span{" " + count(n, "finding") + " ", t.warn}
		}
		if tab == s.Tab && s.Overlay != Help {
			label.style, current = t.calm.bolder().reversed(), i
		}
		labels = append(labels, label)
	}
	if spansWidth(labels) > names.w {
		for i := range labels {
			if i != current {
				labels[i].text = strings.TrimSuffix(labels[i].text, " ")
			}
		}
		labels[len(labels)-1].text = strings.TrimSuffix(labels[len(labels)-1].text, " ") + " "
	}
	// Those that still do not fit go from the end, or from the start if the current one
	// is last.
	for spansWidth(labels) > names.w && len(labels) > 1 {
		if current < len(labels)-1 {
			labels = labels[:len(labels)-1]
		} else {
			labels, current = labels[1:], current-1
		}
	}
	names.spans(0, 0, labels...)
}

// keyHints draws as many of the keys as fit, dropping the highest ranks first.
func (s *screen) keyHints(a area) {
	keys := slices.DeleteFunc(slices.Clone(s.Keys), func(k Key) bool { return k.Hint == "" })
	needed := -2
	for _, k := range keys {
		needed += width(k.Name+k.Hint) + 3
	}
	for needed > a.w && len(keys) > 1 {
		last := slices.Index(keys, slices.MaxFunc(keys, func(a, b Key) int { return a.Rank - b.Rank }))
		needed -= width(keys[last].Name+keys[last].Hint) + 3
		keys = slices.Delete(keys, last, last+1)
	}
	x := 0
	for _, k := range keys {
		x = a.spans(x, 0, span{k.Name, s.Theme.calm.bolder()}, span{" " + k.Hint, s.Theme.dim}) + 2
	}
}
