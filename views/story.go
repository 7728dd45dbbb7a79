package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"partiscope/kafka/group"
)

// returnFor is how long a static member's return stays the story.
const returnFor = 30 * time.Second

// story draws what is happening, what it cost, and an aside, under a rule.
func (s *screen) story(a area) {
	s.rule(a, "")
	if summary := s.lensSummary(); summary != "" {
		a.right(0, span{" " + summary, s.Theme.calm})
	}
	a = a.rows(1, a.h)
	if s.Prompt != nil {
		s.prompt(a)
		return
	}
	headline, detail := s.tell()
	var lines []span
	for _, line := range wrap(headline.text, a.w) {
		lines = append(lines, span{line, headline.style})
	}
	details := wrap(detail, a.w)
	if strings.Contains(detail, costSeparator) {
		details = pack(strings.Split(detail, costSeparator), costSeparator, a.w)
	}
	for _, line := range details {
		lines = append(lines, span{line, s.Theme.dim})
	}
	if aside, urgent := s.aside(); aside.text != "" && (urgent || len(lines) < a.h) {
		asides := wrap(aside.text, a.w)
		if !urgent {
			asides = []string{aside.text}
		}
		asides = asides[:min(len(asides), max(1, a.h-1))]
		lines = lines[:min(len(lines), a.h-len(asides))]
		for _, line := range asides {
			lines = append(lines, span{line, aside.style})
		}
	}
	if len(lines) > a.h && a.h > 0 && len(wrap(headline.text, a.w)) > a.h {
		lines[a.h-1].text += " …"
	}
	for y, line := range lines {
		a.spans(0, y, line)
	}
}

func (s *screen) tell() (headline span, detail string) {
	if s.Tab == Compare {
		return s.compareStory()
	}
	return s.narrate()
}

// narrate returns one sentence on what is happening, and a line of detail.
func (s *screen) narrate() (headline span, detail string) {
	g, t := s.group, s.Theme
	last := g.Last()
	if open := g.Open(); open != nil {
		return span{s.heading(open) + s.underWay(open), t.strong}, s.cost(open)
	}
	if silent := s.pick((*group.Member).Silent); len(silent) > 0 {
		return s.silence(silent)
	}
	returned := s.pick(func(m *group.Member) bool {
		return m.ReturnedAt > 0 && s.Now-m.ReturnedAt < returnFor && (last == nil || m.ReturnedAt > last.End)
	})
	switch {
	case g.SelfAssigned():
		return span{"The group has no members, yet its commits advance.", t.strong}, "Its consumers assign partitions themselves, as Flink and Spark do."
	case g.State == "":
		return span{"Asking the broker…", t.dim}, ""
	case g.State == group.StateDead && s.state.Setup.Watching():
		return span{"There is no group " + g.Name + ". Waiting for it to appear.", t.strong}, "Press g for the groups that there are."
	case len(returned) > 0:
		m := slices.MaxFunc(returned, func(a, b *group.Member) int { return int(a.ReturnedAt - b.ReturnedAt) })
		return span{m.Label + " is back under the same instance id, with the same partitions.", t.strong}, "There was no rebalance, and no other member noticed."
	case last != nil:
		return span{s.heading(last) + s.outcome(last), t.strong}, s.cost(last)
	case len(g.Members) == 0:
		return span{"The group has no members.", t.strong}, ""
	}
	return span{"No rebalance in the " + roughly(s.Now-g.FirstSeen) + " watched so far.", t.strong}, ""
}

// heading is the first sentence about a rebalance, such as "#3 D joined. ".
func (s *screen) heading(r *group.Rebalance) string {
	trigger := r.Trigger()
	switch {
	case unicode.IsDigit(rune(trigger[0])):
		return fmt.Sprintf("#%d: %s. ", r.Number, trigger) // not "#1 100 members joined"
	case len(r.Causes) == 0 || r.CausedBy(group.CauseMode):
		trigger = strings.ToUpper(trigger[:1]) + trigger[1:]
	case len(r.Causes) == 1 && r.Causes[0].Kind == group.CauseLeft:
		if m := s.group.Member(r.Causes[0].Name); m != nil && m.Restarting {
			trigger = m.Label + " is restarting"
		} else if m != nil && m.Phase == group.Stopping {
			trigger = m.Label + " is leaving"
		}
	}
	return fmt.Sprintf("#%d %s. ", r.Number, trigger)
}

func (s *screen) pick(want func(*group.Member) bool) []*group.Member {
	return slices.DeleteFunc(slices.Clone(s.group.Members), func(m *group.Member) bool { return !want(m) })
}

func names(members []*group.Member) string {
	labels := make([]string, len(members))
	for i, m := range members {
		labels[i] = m.Label
	}
	return group.Names(labels, "members")
}

func verb(members []*group.Member, one, many string) string {
	if len(members) == 1 {
		return names(members) + " " + one
	}
	return names(members) + " " + many
}

func (s *screen) underWay(r *group.Rebalance) string {
	stuck := slices.DeleteFunc(slices.Clone(r.Blockers), func(m *group.Member) bool { return !m.Frozen && !m.Silent() })
	leaving := s.pick(func(m *group.Member) bool { return m.Phase == group.Stopping && m.Owned() > 0 })
	switch {
	case s.age() > 0:
		return "The broker does not answer."
	case s.group.Setup.NextMode != "":
		return "Everyone stops, then joins a fresh group."
	case !s.group.OwnersKnown():
		return "The broker does not say who holds what until it is over."
	case len(stuck) > 0 && stuck[0].Frozen:
		return "The group waits for frozen " + names(stuck) + " until it is evicted."
	case len(stuck) > 0:
		return "The group waits for " + names(stuck) + "'s session to end" + s.countdown(stuck[0]) + "."
	case len(r.Blockers) == 0 && s.stranded():
		return "A static member restarted between its rounds, so the second never began."
	case len(r.Blockers) == 0 && len(leaving) > 0:
		return verb(leaving, "gives up its", "give up their") + " partitions, then says goodbye."
	case len(r.Blockers) == 0 && r.Eager && r.Estimated:
		return "Everyone gives up everything, then is assigned anew."
	case len(r.Blockers) == 0 && r.Eager && r.Revoked > 0:
		return "Everyone has let go; the group is being assigned anew."
	case len(r.Blockers) == 0 && r.Protocol == group.Consumer:
		return "Each member learns its part at its next heartbeat."
	case len(r.Blockers) == 0:
		return "The group is being assigned."
	case r.Eager:
		return "Everyone gives up everything; the group waits for " + names(r.Blockers) + "."
	}
	return verb(r.Blockers, "gives", "give") + " up only what must move; the rest keeps flowing."
}

// stranded reports whether a partition was left without an owner by a static
// cooperative member, which gave it up and restarted before asking for the second
// round. Kafka takes such a member back with no rebalance.
func (s *screen) stranded() bool {
	const usualWait = time.Second
	g := s.group
	return g.Protocol == group.Classic && g.State == group.StateStable && slices.ContainsFunc(g.Rows, func(row *group.Row) bool {
		if row.Owner != nil || row.Previous == nil || row.Unsubscribed {
			return false
		}
		m := g.Member(row.Previous.Label)
		return m != nil && m.ReturnedAt >= row.Since-usualWait && m.ReturnedAt > 0 && s.Now-m.ReturnedAt > usualWait
	})
}

func (s *screen) countdown(m *group.Member) string {
	if m.Deadline <= s.Now {
		return ""
	}
	return " in " + ticking(m.Deadline-s.Now)
}

// silence tells of the killed or away member whose session ends first.
func (s *screen) silence(silent []*group.Member) (headline span, detail string) {
	m := slices.MinFunc(silent, func(a, b *group.Member) int { return cmp.Compare(a.Since, b.Since) })
	text := m.Label + " is dead, but the broker does not know."
	detail = "Until its session ends nobody reads its partitions, and their lag grows."
	if m.Phase == group.Away {
		text = m.Label + " is away. The broker keeps its place."
		detail = "If it returns in time, it gets its partitions back with no rebalance."
	}
	if m.Owned() == 0 {
		detail = "It holds no partitions, so nothing waits for it."
	}
	if len(silent) > 1 {
		detail += " " + verb(slices.DeleteFunc(silent, func(other *group.Member) bool { return other == m }), "is", "are") + " silent too."
	}
	if in := s.countdown(m); in != "" {
		return span{text + " Its session ends" + in + ".", s.Theme.warn}, detail
	}
	return span{text + " It has been silent for " + ticking(s.Now-m.Since) + ".", s.Theme.warn}, detail
}

func (s *screen) outcome(r *group.Rebalance) string {
	members, _ := s.group.Headcount()
	moved := count(r.Moved, "partition")
	switch {
	case members == 0:
		return "Nobody is left to consume."
	case r.Partial:
		return "Polls saw only a part of it."
	case !s.group.Consumes():
		return ""
	case r.CausedBy(group.CauseMode):
		return "A fresh group took over the commits."
	case r.Revoked+r.Lost+r.Moved == 0 && r.Assigned > 0:
		return "The group took on " + count(r.Assigned, "partition") + "."
	case r.Revoked+r.Lost+r.Moved == 0:
		return "Nothing had to move."
	case r.Eager && r.Moved == 0:
		return "Everyone stopped, and nothing changed hands."
	case r.Eager:
		return "Everyone stopped so that " + moved + " could move."
	case r.Moved < len(s.group.Rows) && r.Assigned == r.Moved && !r.Estimated:
		return moved + " moved; the rest never stopped."
	case r.Moved < len(s.group.Rows) && r.Assigned == r.Moved:
		return moved + " moved; the rest stayed put."
	}
	return moved + " moved."
}
