package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
)

// fact is one line of a details page. One with no value is left out.
type fact struct{ name, value string }

func (s *screen) details(a area) {
	g := s.group
	switch {
	case s.Overlay == MemberDetails && s.Member != nil:
		s.factSheet(a, span{"Member " + s.Member.Label, s.memberStyle(s.Member).bolder()}, s.memberFacts(s.Member))
	case s.Overlay == PartitionDetails && s.Row < len(s.Lines) && s.Lines[s.Row].Folded:
		rows := s.Lines[s.Row].Rows
		s.factSheet(a, span{"Topic " + rows[0].Topic, s.Theme.strong},
			[]fact{{"partitions", number(len(rows))}, {"lag", total(group.LagOf(rows), 20)}, s.outlookFact(rows)})
	case s.Overlay == PartitionDetails && s.Row < len(s.Lines):
		row := s.Lines[s.Row].Rows[0]
		s.factSheet(a, span{fmt.Sprintf("Partition %d of %s", row.Partition, row.Topic), s.Theme.strong}, s.partitionFacts(row))
	case s.Overlay == RebalanceDetails && len(g.Rebalances) > 0:
		r := g.Rebalances[s.selectedRebalance()]
		s.factSheet(a, span{fmt.Sprintf("Rebalance #%d", r.Number), s.Theme.strong}, s.rebalanceFacts(r))
	default:
		a.centre(a.h/2, "nothing is selected", s.Theme.dim)
	}
}

func (s *screen) factSheet(a area, title span, facts []fact) {
	const nameWidth = 13
	a.spans(0, 0, title)
	y := 2
	for _, f := range facts {
		lines := wrap(f.value, a.w-nameWidth)
		if len(lines) > 0 {
			a.put(0, y, f.name, s.Theme.dim)
		}
		if len(lines) > 3 {
			lines = append(lines[:2], lines[2]+" …")
		}
		for _, line := range lines {
			a.spans(nameWidth, y, span{line, s.Theme.text})
			y++
		}
	}
}

func (s *screen) memberFacts(m *group.Member) []fact {
	status, source, epoch := m.Status(), "polls of the broker", ""
	if m.Silent() && m.Deadline > s.Now {
		status += "; its session ends" + s.countdown(m)
	}
	if m.Slow && status != "slow" {
		status += ", slow"
	}
	if m.Local {
		source = "its own callbacks"
	}
	if s.group.Protocol == group.Consumer {
		if epoch = number(int(m.Epoch)); m.Behind {
			epoch += ", behind the group's"
		}
	}
	incoming := group.Partitions{}
	for _, row := range s.group.Rows {
		if row.Target == m {
			incoming.Add(row.TP)
		}
	}
	facts := []fact{
		{"status", status},
		{"owns", cmp.Or(partitionList(s.group, m.Partitions()), "nothing")},
		{"will get", partitionList(s.group, incoming)},
		{"lag", total(m.Lag(), 20)}, s.outlookFact(m.Rows()),
		{"member id", cmp.Or(m.ID, "not known yet")}, {"client id", m.ClientID}, {"instance id", m.InstanceID},
		{"host", m.Host}, {"epoch", epoch}, {"subscribes", strings.Join(m.Topics, ", ")}, {"known from", source},
	}
	if m.Local {
		facts = slices.Insert(facts, 5, fact{"processed", count(m.Processed, "message") + ", " + count(m.Duplicates, "duplicate")})
	}
	return facts
}

func (s *screen) partitionFacts(row *group.Row) []fact {
	owner, target := "nobody", ""
	if row.Owner != nil {
		owner = row.Owner.Label + map[group.Holding]string{group.Releasing: ", revoking", group.Silent: ", silent"}[row.Holding]
	}
	if !row.Adopted {
		owner += " for " + ticking(s.Now-row.Since)
	}
	if !s.group.OwnersKnown() {
		owner = "not known during this rebalance"
	}
	if row.Target != nil {
		target = row.Target.Label
	}
	var past []string
	for i, span := range slices.Backward(row.Spans) {
		if i == len(row.Spans)-1 || len(past) == 8 {
			continue
		}
		who := "paused"
		if span.Consumed() {
			who = span.Owner.Label
		}
		past = append(past, who+" "+seconds(row.Spans[i+1].From-span.From))
	}
	return []fact{
		{"owner", owner}, {"target", target}, {"log start", offset(row.Start)}, {"committed", offset(row.Committed)},
		{"end", offset(row.End)}, {"lag", offset(row.Lag())}, s.outlookFact([]*group.Row{row}), {"note", row.Note()},
		s.duplicatesFact(row.Duplicates), {"before that", strings.Join(past, " ← ")},
	}
}

func (s *screen) rebalanceFacts(r *group.Rebalance) []fact {
	var moves []string
	for _, move := range r.Moves {
		name := fmt.Sprint(move.Partition)
		if len(s.group.Topics) > 1 {
			name = move.Topic + "/" + name
		}
		moves = append(moves, name+":"+move.From+"→"+move.To)
	}
	took, waited, lost := duration(r, s.Now), "", ""
	if !r.Settled {
		took += " so far"
	}
	if r.WaitedFor != "" {
		waited = r.WaitedFor + ", " + seconds(r.Waited)
	}
	if r.Lost > 0 {
		lost = count(r.Lost, "partition") + ", taken from a member that never let go"
	}
	return []fact{
		{"trigger", r.Trigger()}, {"protocol", protocolName(r.Protocol, r.Assignor, r.Eager)},
		{"began", "at " + s.clock(r.Start)}, {"took", took},
		{"revoked", count(r.Revoked, "partition")}, {"lost", lost}, {"moved", count(r.Moved, "partition")},
		{"paused", paused(r, s.Now) + " partition-seconds"},
		s.duplicatesFact(r.Duplicates), {"waited for", waited}, {"moves", strings.Join(moves, " ")},
	}
}

// duplicatesFact is left out when watching, since polls cannot tell.
func (s *screen) duplicatesFact(n int64) fact {
	if s.state.Setup.Watching() {
		return fact{}
	}
	return fact{"duplicates", number(n)}
}
