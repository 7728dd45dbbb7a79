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
	if s.Travel != nil {
		source = travelBar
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
		ui.Width(rec.Text+broker.Text+mishaps(s))+2 > w:
		broker.Text = "embedded"
		if !setup.Embedded {
			broker.Text = "Kafka"
		}
	}
	counts := ui.Line{t.warn.Of(mishaps(s))} // the last to go
	line := withFacts(ui.Line{rec, broker}, w-counts.Width()-2, t.dim, facts...)
	if all := withFacts(ui.Line{t.dim.Of(traffic(s))}, w, t.warn, mishaps(s)); line.Width()+2+all.Width() <= w {
		counts = all
	}
	revoke := "revoking takes " + text.Duration(setup.RevokeTime)
	switch m := anyLocal(s.group); {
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

// mishaps counts the messages that were not processed once and in order.
// Over a comparison's scores, it adds those up.
func mishaps(s *screen) string {
	if g := s.group; s.Tab != Compare {
		return text.Join(" · ", text.If(g.Redelivered > 0, text.Number(g.Redelivered)+" redelivered"), faults(g.Duplicates, g.Skipped, g.OutOfOrder))
	}
	var duplicates, skipped, outOfOrder int64
	for _, score := range s.state.Scores(s.Now) {
		duplicates, skipped, outOfOrder = duplicates+score.Duplicates, skipped+score.Skipped, outOfOrder+score.OutOfOrder
	}
	all := faults(duplicates, skipped, outOfOrder)
	return text.If(all != "", all+" in all")
}

func faults(duplicates, skipped, outOfOrder int64) string {
	return text.Join(" · ", text.If(duplicates > 0, text.Count(duplicates, "duplicate")),
		text.If(skipped > 0, text.Number(skipped)+" skipped"), text.If(outOfOrder > 0, text.Number(outOfOrder)+" out of order"))
}

// traffic sets what has been read beside what was sent for the same reader.
func traffic(s *screen) string {
	sent := func(n int64) string { return text.Number(n) + " sent" }
	switch readers := s.state.Readers; {
	case !s.unused() && s.Tab == Compare: // each group has processed a number of its own
		var most int64
		for _, g := range s.state.Groups {
			most = max(most, g.Sent())
		}
		return sent(most)
	case !s.unused():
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
	switch open := g.Open(); {
	case s.age() > 0:
		return t.warn.Of("○ stale, " + text.Ticking(s.age()) + " old")
	case g.State == "" && g.Trouble() != "":
		return t.warn.Of("○ no answer")
	case g.State == "":
		return t.dim.Of("○ connecting")
	case open != nil && (g.State == input.StateStable || g.State == input.StateEmpty || g.State == input.StateDead):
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
		return ui.Plain.Of("● " + g.State + ", " + ui.Abbreviate(format.Members(away), 10) + " away") // Kafka's word, though nothing moves
	}
	return t.dim.Of("○ " + g.State)
}

func headcount(g *group.Group) string {
	members, idle := g.Headcount()
	return text.Count(members, "member") + text.If(idle > 0, ", "+text.Number(idle)+" idle")
}

// tabsFit reports whether the tabs leave room for the headcount, whichever is the current one.
func tabsFit(s *screen, w int) bool {
	const aroundCurrent, findingsCount = 3, 2
	needed := aroundCurrent + findingsCount + len(headcount(s.group))
	for _, tab := range Tabs(s.state.Setup) {
		needed += len(tab.String()) + 1
	}
	return needed <= w
}

func tabsLine(s *screen, w int) ui.Line {
	t, tabs := s.Theme, Tabs(s.state.Setup)
	count := ui.Line{ui.Plain.Of(text.If(tabsFit(s, w), " "+headcount(s.group)))}
	room, fill := w-count.Width(), t.faint.Of("─")
	if s.boxed() {
		fill = ui.Space
	}
	draw := func(shown []Tab, gap string) (line ui.Line) {
		for i, tab := range shown {
			label := t.dim.Of(" " + tab.String())
			if n := len(s.group.Findings); tab == Findings && n > 0 {
				label = severityStyle(t, s.group.Findings[0].Severity).Of(" " + text.Count(n, "finding"))
			}
			if tab == s.Tab {
				label.Style = t.key().Reversed()
			}
			if last := i+1 == len(shown); last || tab == s.Tab || shown[i+1] == s.Tab {
				label.Text += " "
			} else {
				label.Text += gap
			}
			line = append(line, label.For(tab))
		}
		return line
	}
	line := draw(tabs, " ")
	// Tabs go from the end, or from the start if the current one is last.
	for line.Width() > room && len(tabs) > 0 {
		line = draw(tabs, "")
		if tabs[len(tabs)-1] == s.Tab {
			tabs = tabs[1:]
		} else {
			tabs = tabs[:len(tabs)-1]
		}
	}
	return ui.Spread(w, line, fill, count)
}

// keyHints draws as many of the keys as fit, dropping the highest ranks first, and
// says what the lens is doing, so that it is never forgotten.
func keyHints(s *screen, w int) ui.Block {
	lens := ui.Line{s.Theme.calm.Of(ui.Clip(lensSummary(s), w/2))}
	keys := slices.DeleteFunc(slices.Clone(s.Keys), func(k Key) bool { return k.Hint == "" })
	needed := -2
	for _, k := range keys {
		needed += ui.Width(k.Name+k.Hint) + 3
	}
	for needed > w-lens.Width() && len(keys) > 1 {
		last := slices.Index(keys, slices.MaxFunc(keys, func(a, b Key) int { return a.Rank - b.Rank }))
		needed -= ui.Width(keys[last].Name+keys[last].Hint) + 3
		keys = slices.Delete(keys, last, last+1)
	}
	var line ui.Line
	for i, k := range keys {
		line = append(line, ui.Plain.Of(text.If(i > 0, "  ")), s.Theme.key().Of(k.Name).For(k.Click), s.Theme.dim.Of(" "+k.Hint).For(k.Click))
	}
	return ui.Text(w, ui.Spread(w, line, ui.Space, lens))
}
