package views

import (
	"cmp"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
	"partiscope/views/internal/ui"
)

func findingsPage(s *screen, w, h int) ui.Block {
	return s.arrange(w, h, layout{main: findingsPanel(s, w, true), middle: gridPanel(s), detail: lagChart(s), below: timelineOrOverview(s)})
}

// findingsPanel explains each finding, and then those that are over, in a panel of that width.
func findingsPanel(s *screen, width int, scrolls bool) panel {
	cards := findingCards(s, width-onlyIf(s.boxed(), ui.BoxWidth))
	return panel{title: "findings", lines: max(cards.Height(), 3), draw: func(w, h int) ui.Block {
		switch {
		case cards.Height() == 0:
			watched := "Watched for " + text.Ticking(s.Now-s.group.FirstSeen) + ". A stall or growing lag takes 20 s to 5 min to show."
			return ui.Centred(w, h, ui.Bold.Of(noFindingsSentence(s)), s.Theme.dim.Of(watched))
		case cards.Height() <= h || !scrolls:
			return cards
		}
		s.maxScroll = cards.Height() - h + 1
		first := min(s.Scroll, s.maxScroll)
		more := ui.More(first, s.maxScroll-first) + " lines"
		return ui.Stack(cards.Scroll(first, h-1), ui.Text(w, ui.Right(w, s.Theme.dim.Of(more))))
	}}
}

// withPastFindings lists a group's findings, and then the latest of those that are over.
func withPastFindings(state *group.State, g *group.Group) []group.Finding {
	const mostPast = 5
	all := slices.Clone(g.Findings)
	for _, e := range slices.Backward(state.Events) {
		if e.Type != group.EventFinding || e.Group != g.Name {
			continue
		}
		listed := slices.ContainsFunc(all, func(f group.Finding) bool { return f.ID == e.ID })
		if !listed && len(all) < len(g.Findings)+mostPast {
			all = append(all, *e.Finding)
		}
	}
	return all
}

func findingCards(s *screen, w int) ui.Block {
	t, all := s.Theme, withPastFindings(s.state, s.group)
	cards := ui.Text(w)
	if len(all) > 0 && len(s.group.Findings) == 0 {
		cards = ui.Text(w, ui.Line{ui.Bold.Of(noFindingsSentence(s))})
	}
	for i, f := range all {
		if cards.Height() > 0 {
			cards = ui.Stack(cards, ui.Blank(w, 1))
		}
		title, advice := findingLine(s, f, w, ""), t.calm
		if i >= len(s.group.Findings) {
			advice = t.dim
			title = ui.Spread(w, ui.Line{badge(t.dim, "over"), ui.Bold.Of(" " + f.Title)},
				ui.Space, ui.Line{t.dim.Of(" began " + s.clock(f.Onset.Duration()) + text.If(s.group.Predates(f), " or earlier"))})
		}
		who, what := suspectsAndPartitions(f)
		cut := !slices.ContainsFunc(title, func(span ui.Span) bool { return span.Text == " "+f.Title })
		cards = ui.Stack(cards, ui.Text(w, title), ui.Sheet(w, []ui.Entry{
			{Name: t.dim.Of("What:"), Value: ui.Bold.Of(text.If(cut, f.Title))},
			{Name: t.dim.Of("Who:"), Value: ui.Plain.Of(who)}, {Name: t.dim.Of("Where:"), Value: ui.Plain.Of(what)},
			{Name: t.dim.Of("Seen:"), Value: ui.Plain.Of(f.Evidence)}, {Name: t.dim.Of("Try:"), Value: advice.Of(f.Advice)},
		}))
	}
	return cards
}

// findingLine is a finding's severity, title and age.
func findingLine(s *screen, f group.Finding, w int, suffix string) ui.Line {
	style := severityStyle(s.Theme, f.Severity)
	word := f.Severity.String()
	if f.Severity == verdict.Critical {
		word = strings.ToUpper(word)
	}
	left, onset := ui.Line{badge(style, word), style.Bold().Of(" " + f.Title)}, f.Onset.Duration()
	since, age := "  since "+s.clock(onset), text.Roughly(s.Now-onset)
	if s.group.Predates(f) {
		since, age = since+" or earlier", "over "+age
	}
	when := ui.FirstFit(w-left.Width(), since+", for "+age+suffix, since+suffix, since)
	return ui.Spread(w, left, ui.Space, ui.Line{s.Theme.dim.Of(cmp.Or(when, " for "+age))})
}

// suspectsAndPartitions names a finding's suspects and its partitions.
func suspectsAndPartitions(f group.Finding) (who, what string) {
	if f.Subjects == nil {
		return "", ""
	}
	const most = 4
	var suspects, topics []string
	for _, m := range f.Suspects[:min(len(f.Suspects), most)] {
		ids := text.Join(", ", text.If(m.ClientID != m.Member, "client id "+m.ClientID),
			text.If(m.InstanceID != "", "instance id "+m.InstanceID), text.If(m.Host != "", "host "+strings.TrimPrefix(m.Host, "/")))
		suspects = append(suspects, m.Member+text.If(ids != "", " ("+ids+")"))
	}
	partitions := input.Partitions{}
	for _, partition := range f.Affected {
		partitions.Add(partition.TopicPartition())
	}
	for _, topic := range partitions.Topics() {
		topics = append(topics, topic+" "+text.PartitionList(partitions[topic]))
	}
	more := text.If(len(f.Suspects) > most, "; "+text.Number(len(f.Suspects)-most)+" more")
	return strings.Join(suspects, "; ") + more, ui.Clip(strings.Join(topics, ", "), 200)
}

func severityStyle(t *Theme, severity verdict.Severity) *ui.Style {
	if severity == verdict.Info {
		return t.calm
	}
	return t.warn
}

// noFindingsSentence says that there are no findings, and no more than that.
func noFindingsSentence(s *screen) string {
	g := s.group
	unowned := func(partition *group.Partition) bool { return partition.Owner == nil && !partition.Unsubscribed }
	switch {
	case g.Trouble() != "" || s.staleFor() > 0 || g.State == "":
		return "Nothing can be found while the broker does not answer."
	case !s.watching():
		return "Seen from outside, as partiscope watch sees it, nothing is wrong yet."
	case g.State == input.StateNotReady:
		return "No finding yet, though the broker assigns no tasks."
	case g.Consumes() && !g.SelfAssigned() && slices.ContainsFunc(g.Partitions, unowned):
		return "No finding yet, though some partitions have no " + termsOf(g).owner + "."
	}
	return "Nothing looks wrong now."
}
