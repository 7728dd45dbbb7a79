package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/views/internal/format"
	"partiscope/views/internal/ui"
)

// fact is one line of details. One with no value is left out.
type fact struct{ name, value string }

func detailsBox(s *screen, w, h int) ui.Block {
	const readable = 96
	p, inner := detailsPanel(s, s.Overlay), min(w, readable)-ui.BoxWidth
	body := p.draw(inner, h-ui.BoxHeight)
	return s.dialog(ui.Line{ui.Bold.Of(p.title)}, ui.Line{s.Theme.dim.Of("esc").For(KeyPress("esc"))}, body.Fit(min(body.Height(), h-ui.BoxHeight)))
}

// detailsPanel tells all about what is selected.
func detailsPanel(s *screen, of Overlay) panel {
	title, facts := "Details", []fact{{"", "nothing is selected"}}
	switch g := s.group; {
	case of == MemberDetails && s.Member != nil:
		title, facts = "Member "+s.Member.Label, memberFacts(s, s.Member)
	case of == PartitionDetails && s.Row < len(s.Lines) && s.Lines[s.Row].Folded:
		rows := s.Lines[s.Row].Rows
		title = "Topic " + rows[0].Topic
		facts = []fact{{"partitions", format.Number(len(rows))}, {"lag", format.Total(group.LagOf(rows), 20)}, outlookFact(s, rows)}
	case of == PartitionDetails && s.Row < len(s.Lines):
		row := s.Lines[s.Row].Rows[0]
		title, facts = fmt.Sprintf("Partition %d of %s", row.Partition, row.Topic), partitionFacts(s, row)
	case of == RebalanceDetails && len(g.Rebalances) > 0:
		r := g.Rebalances[selectedRebalance(s)]
		title, facts = fmt.Sprintf("Rebalance #%d", r.Number), rebalanceFacts(s, r)
	}
	return panel{title: title, draw: func(w, h int) ui.Block {
		const nameWidth = 14
		entries := make([]ui.Entry, len(facts))
		for i, f := range facts {
			entries[i] = ui.Entry{Name: s.Theme.dim.Of(f.name), Value: ui.Plain.Of(ui.Clip(f.value, max(h/6, 2)*(w-nameWidth)))}
		}
		return ui.Sheet(w, entries)
	}}
}

func memberFacts(s *screen, m *group.Member) []fact {
	g, status, source := s.group, m.Status(), "polls of the broker"
	if m.Stuck && !m.Expired {
		status = hangWords(m)
	}
	switch in := (narrator{s}).countdown(m); {
	case in != "" && m.PollDeadline > 0:
		status += "; its poll interval ends" + in
	case in != "":
		status += "; its session ends" + in
	case m.Stalled:
		status += "; no commit since " + s.clock(m.StalledSince)
	}
	wire := m.Wire()
	if m.Local {
		source = "its own callbacks"
	}
	if m.Mode == group.ModeShare {
		source = "its own word on records, and polls on what it holds"
	}
	incoming := group.Partitions{}
	for _, row := range g.Rows {
		if row.Target == m {
			incoming.Add(row.TP)
		}
	}
	first := []fact{{"status", status + format.If(m.Slow && m.Status() != "slow", ", slow") + format.If(wire.Leader, "; the leader")}}
	return slices.Concat(first, threadFacts(g, m), []fact{
		{termsOf(g).owns, cmp.Or(format.Partitions(g, m.Partitions()), "nothing")},
		{"will get", format.Partitions(g, incoming)},
		{"lag", format.Total(m.Lag(), 20)}, outlookFact(s, m.Held()),
		{"processed", format.If(m.Local, format.Count(m.Processed, "message")+", "+format.Count(m.Duplicates, "duplicate"))},
		{"settings", format.Join(" · ", timings(s, m)...)},
		{"heartbeats", format.If(wire.Heartbeats > 0, format.Number(wire.Heartbeats)+", the last "+format.Ticking(s.Now-wire.LastHeartbeat)+" ago")},
		{"member id", cmp.Or(m.ID, "not known yet")}, {"client id", m.ClientID}, {"instance id", m.InstanceID}, {"host", m.Host},
		{"protocol", format.If(m.Protocol != g.Protocol, format.Protocol(m.Protocol, ""))},
		{"epoch", format.If(g.Protocol.HasEpochs(), format.Number(int(m.Epoch))+format.If(m.Behind, ", behind the group's"))},
		{"subscribes", subscription(m)}, {"known from", source},
	})
}

func partitionFacts(s *screen, row *group.Row) []fact {
	owner, target := "nobody", ""
	if m := row.Owner; m != nil {
		owner = m.Label + map[cellState]string{cellRevoking: ", revoking", cellSilent: ", silent"}[stateOf(s, row, m)]
	}
	if !s.group.OwnersKnown() {
		owner = "not known during this rebalance"
	} else if !row.Adopted && (row.Owner == nil || !row.Owner.Stalled) {
		owner += " for " + format.Ticking(s.Now-row.Since)
	}
	if row.Target != nil {
		target = row.Target.Label
	}
	var past []string
	spans := tail(row.Spans, 9)
	for i, span := range slices.Backward(spans[:max(len(spans)-1, 0)]) {
		who := "paused"
		if span.Owner != nil {
			who = span.Owner.Label + format.If(span.Others > 0, "+"+format.Number(span.Others)) + format.If(span.Stalled, " silent")
		}
		past = append(past, who+" "+format.Duration(spans[i+1].From-span.From))
	}
	holders, committed := []fact{{"owner", owner}, {"also held by", labelsOf(row.Sharers)}, {"target", target}}, "committed"
	if s.group.Protocol == group.ShareProtocol {
		holders, committed = []fact{{"held by", cmp.Or(labelsOf(row.Holders()), owner)}}, "start offset"
	}
	return slices.Concat(holders, taskFacts(s.group, row), []fact{
		{"log start", format.Offset(row.Start)}, {committed, format.Offset(row.Committed)}, {"end", format.Offset(row.End)},
		{"lag", format.Offset(row.Lag())}, outlookFact(s, []*group.Row{row}), {"work", workRate(s, row).Text}, {"note", row.Note()},
		{"duplicates", format.If(!s.watching(), format.Number(row.Duplicates))}, {"before that", strings.Join(past, " ← ")},
	})
}

func rebalanceFacts(s *screen, r *group.Rebalance) []fact {
	var moves []string
	for _, move := range r.Moves {
		topic := format.If(len(s.group.Topics) > 1, move.Topic+"/")
		moves = append(moves, fmt.Sprintf("%s%d:%s→%s", topic, move.Partition, s.shortLabel(move.From, 10), s.shortLabel(move.To, 10)))
	}
	return []fact{
		{"trigger", r.Trigger()}, {"protocol", format.Protocol(r.Protocol, r.Assignor)},
		{"began", "at " + s.clock(r.Start)}, {"took", format.Took(r, s.Now) + format.If(!r.Settled, " so far")},
		{"revoked", format.Count(r.Revoked, "partition")},
		{"lost", format.If(r.Lost > 0, format.Count(r.Lost, "partition")+", taken from a member that never let go")},
		{"moved", format.Count(r.Moved, "partition")}, {"paused", format.Pause(r.Pause(s.Now), r.Estimated, "partition-seconds")},
		{"duplicates", format.If(!s.watching() && r.Protocol != group.ShareProtocol, format.Number(r.Duplicates))},
		{"waited for", format.If(r.WaitedFor != "", r.WaitedFor+", "+format.Duration(r.Waited))}, {"moves", strings.Join(moves, "  ")},
	}
}

func outlookFact(s *screen, rows []*group.Row) fact {
	o := group.OutlookOf(rows)
	return fact{"trend", format.If(o.TrendKnown, format.Join(" · ", trend(s.Theme, o).Text, format.Estimate(o.Behind)+" behind",
		format.If(o.CatchUp.Endless, "not catching up"), format.If(o.CatchUp.Time > 0, "catches up in "+format.Estimate(o.CatchUp))))}
}
