package views

import (
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/views/internal/format"
	"partiscope/views/internal/ui"
)

func header(s *screen, w int) ui.Block {
	title, source := titleLine, sourceLine
	if s.Tab == Compare {
		title = compareTitle
	}
	if s.Playback != nil {
		source = historyBar
	}
	return ui.Text(w, title(s, w), source(s, w), tabsLine(s, w))
}

func titleLine(s *screen, w int) ui.Line {
	g, state := s.group, groupState(s)
	room := w - ui.Width(state.Text) - 2
	line := ui.Line{ui.Bold.Of(ui.ClipStart(groupName(g), min(max(16, room/2), room)))}
	if groups := s.state.Groups; len(groups) > 1 {
		line = append(line, s.Theme.key().Of(fmt.Sprintf(" %d/%d", slices.Index(groups, g)+1, len(groups))))
	}
	protocol, generation := text.If(g.Setup.Static, "static ")+format.Protocol(g.Protocol, g.Assignor), "generation "
	if !g.Consumes() {
		protocol = g.ProtocolType
	} else if g.State == input.StateDead && s.watching() {
		protocol = ""
	}
	if g.Protocol.HasEpochs() {
		generation = "epoch "
	}
	line = withFacts(line, room, ui.Plain, protocol, text.If(g.Generation > 0, generation+text.Number(int(g.Generation))))
	if members, _ := g.Headcount(); !tabsFit(s, w) {
		line = withFacts(line, room, ui.Plain, ui.FirstFit(room-line.Width()-3, headcount(g), text.Count(members, "member")))
	}
	return ui.Spread(w, line, ui.Space, ui.Line{state})
}

// sourceLine says where the picture comes from.
func sourceLine(s *screen, w int) ui.Line {
	t, setup := s.Theme, s.state.Setup
	rec := recordingMark(s)
	broker := t.dim.Of(ui.Clip(text.If(setup.Embedded, "embedded ")+format.Broker(setup.Broker), w-ui.Width(rec.Text)-12))
	if s.watching() {
		polls, way := "inferred from polls every "+text.Duration(setup.Interval), ""
		if interval, inFleet := s.state.InFleet(); inFleet {
			polls, way = "polls every "+text.Duration(interval)+" while open", "esc: all groups"
		}
		return withFacts(ui.Line{rec, broker}, w, t.dim, "read-only", way, polls)
	}
	// The counts have room to grow, so that what is beside them does not come and go.
	const roomForCounts = 34
	facts := append([]string{text.Number(setup.Rate) + " msg/s"}, chosenSettings(s)...)
	switch {
	case s.group.Setup.Rolling():
		broker = t.calm.Of("rolling: " + rollProgress(s.group.Setup.Roll))
	case len(facts) > 1 && ui.Width(rec.Text+broker.Text+strings.Join(facts, " · "))+3 > w-roomForCounts,
		ui.Width(rec.Text+broker.Text+deliveryFaultSummary(s))+2 > w:
		broker.Text = "embedded"
		if !setup.Embedded {
			broker.Text = "Kafka"
		}
	}
	counts := ui.Line{t.warn.Of(deliveryFaultSummary(s))} // dropped last when the line is short
	line := withFacts(ui.Line{rec, broker}, w-counts.Width()-2, t.dim, facts...)
	if all := withFacts(ui.Line{t.dim.Of(trafficSummary(s))}, w, t.warn, deliveryFaultSummary(s)); line.Width()+2+all.Width() <= w {
		counts = all
	}
	revoke := "revoking takes " + text.Duration(setup.RevokeTime)
	switch m := newestLocalMember(s.group); {
	case s.group.Setup.Shares():
		revoke = ""
		if m != nil && m.Timing.RecordLock > 0 {
			revoke = "locks last " + text.Duration(m.Timing.RecordLock)
		}
	case setup.RevokeTime == 0:
		revoke = "revoking at true speed"
	}
	return ui.Spread(w, withFacts(line, w-max(counts.Width()+2, roomForCounts), t.dim, revoke), ui.Space, counts)
}

// deliveryFaultSummary counts the messages that were not processed once and in order.
// Over a comparison's scores, it adds those up.
func deliveryFaultSummary(s *screen) string {
	if g := s.group; s.Tab != Compare {
		return text.Join(" · ", text.If(g.Redelivered > 0, text.Number(g.Redelivered)+" redelivered"), deliveryFaultCounts(g.Duplicates, g.Skipped, g.OutOfOrder))
	}
	var duplicates, skipped, outOfOrder int64
	for _, score := range s.state.Scores(s.Now) {
		duplicates, skipped, outOfOrder = duplicates+score.Duplicates, skipped+score.Skipped, outOfOrder+score.OutOfOrder
	}
	all := deliveryFaultCounts(duplicates, skipped, outOfOrder)
	return text.If(all != "", all+" in all")
}

func deliveryFaultCounts(duplicates, skipped, outOfOrder int64) string {
	return text.Join(" · ", text.If(duplicates > 0, text.Count(duplicates, "duplicate")),
		text.If(skipped > 0, text.Number(skipped)+" skipped"), text.If(outOfOrder > 0, text.Number(outOfOrder)+" out of order"))
}

// trafficSummary sets what has been read beside what was sent for the same reader.
func trafficSummary(s *screen) string {
	sent := func(n int64) string { return text.Number(n) + " sent" }
	switch readers := s.state.Readers; {
	case !s.neverHadMember() && s.Tab == Compare: // each group has processed a number of its own
		var most int64
		for _, g := range s.state.Groups {
			most = max(most, g.Sent())
		}
		return sent(most)
	case !s.neverHadMember():
		return sent(s.group.Sent()) + " · " + text.Number(s.group.Processed) + " processed"
	case len(readers) > 0:
		newest := readers[len(readers)-1]
		var topics []string
		for tp := range newest.Next {
			topics = append(topics, tp.Topic)
		}
		return sent(max(s.state.SentTo(topics), newest.Processed)) + " · " + text.Number(newest.Processed) + " read by " + newest.Name
	}
	return sent(s.state.SentTo(s.group.Setup.Topics))
}

// withFacts adds those of the facts that fit in w cells, each behind a dot.
func withFacts(line ui.Line, w int, style *ui.Style, facts ...string) ui.Line {
	for _, fact := range facts {
		if fact != "" && line.Width()+3+ui.Width(fact) <= w {
			line = append(line, style.Of(" · "+fact))
		}
	}
	return line
}

// groupState is the broker's word for the group, or why there is none.
func groupState(s *screen) ui.Span {
	g, t := s.group, s.Theme
	brokerSaysSettled := g.State == input.StateStable || g.State == input.StateEmpty || g.State == input.StateDead
	switch open := g.Open(); {
	case s.staleFor() > 0:
		return t.warn.Of("○ stale, " + text.Ticking(s.staleFor()) + " old")
	case g.State == "" && g.Trouble() != "":
		return t.warn.Of("○ no answer")
	case g.State == "":
		return t.dim.Of("○ connecting")
	case open != nil && brokerSaysSettled:
		// As between the two rounds of a cooperative rebalance.
		return t.warn.Of("◆ rebalancing " + text.Ticking(open.Duration(s.Now)) + ui.FirstFit(s.Width-60, " (broker: "+g.State+")"))
	case open != nil:
		return t.warn.Of("◆ " + g.State + " " + text.Ticking(open.Duration(s.Now)))
	case g.State == input.StateDead:
		return t.dim.Of("○ no such group yet")
	case g.State == input.StateStable:
		return t.key().Of("● Stable")
	}
	if away := s.membersThat(func(m *group.Member) bool { return m.Phase == group.Away }); len(away) > 0 {
		return ui.Plain.Of("● " + g.State + ", " + ui.Abbreviate(format.Members(away), 10) + " away") // Kafka says Reconciling while a static member is away
	}
	return t.dim.Of("○ " + g.State)
}

func headcount(g *group.Group) string {
	members, idle := g.Headcount()
	return text.Count(members, "member") + text.If(idle > 0, ", "+text.Number(idle)+" idle")
}
