package views

import (
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
)

// scoreColumn is one figure of the score. Its value is for telling the worse
// from the better, in units that are more than noise.
type scoreColumn struct {
	title string
	value func(group.Score) float64
	text  func(group.Score) string
}

var scoreColumns = []scoreColumn{
	{"revoked", func(s group.Score) float64 { return float64(s.Revoked) }, func(s group.Score) string {
		if s.Lost > 0 {
			return number(s.Revoked) + "+" + number(s.Lost)
		}
		return number(s.Revoked)
	}},
	{"moved", func(s group.Score) float64 { return float64(s.Moved) }, func(s group.Score) string { return number(s.Moved) }},
	{" paused", func(s group.Score) float64 { return s.Paused.Duration().Seconds() }, func(s group.Score) string { return strings.TrimSuffix(tenths(s.Paused), " s") }},
	{"to settle", func(s group.Score) float64 { return s.Settling.Duration().Seconds() }, func(s group.Score) string { return tenths(s.Settling) }},
	{"peak lag", func(s group.Score) float64 { return float64(s.PeakLag) / 10 }, func(s group.Score) string { return shortNumber(s.PeakLag, 8) }},
	// Duplicates depend on when the last commit fell, and not on the protocol.
	{"dups", func(group.Score) float64 { return 0 }, func(s group.Score) string { return shortNumber(s.Duplicates, 4) }},
}

func tenths(d group.Seconds) string {
	if s := d.Duration().Seconds(); s < 1000 {
		return fmt.Sprintf("%.1f s", s)
	}
	return shortNumber(int64(d.Duration().Seconds()), 5) + " s"
}

// compare draws the groups' timelines one above the other, each under its score.
func (s *screen) compare(a area) {
	groups, scores := s.state.Groups, s.state.Scores(s.Now)
	partitions := max(len(s.group.Rows), 1)
	each := max((a.h-1)/len(groups), 1)
	rows := min(each-1, partitions)
	// Spare lines go to one axis, and then to an axis and a gap for each.
	ownAxes := each >= rows+2
	block := min(each, rows+3)
	corner := s.scoreLine(a.rows(0, 1), func(c scoreColumn) span { return span{c.title, s.Theme.dim} })
	for i, g := range groups {
		one := *s
		one.group, one.Lines = g, s.Lens.Lines(g)
		one.Row, one.RowFocus = max(0, min(s.Row, len(one.Lines)-1)), true // the same partitions in each
		band := a.rows(1+i*block, a.h)
		one.scoreRow(band.rows(0, 1), scores[i], scores)
		if len(one.Lines) == 0 {
			continue
		}
		labelWidth := one.naturalColumns(a.w).labelWidth
		axis, sc := one.strips(band.rows(1, rows+1), labelWidth, rows)
		if ownAxes || i == len(groups)-1 {
			one.axis(axis, sc)
		}
	}
	if hidden := len(s.Lines) - rows; hidden > 0 {
		shown := number(rows) + " of " + number(len(s.Lines))
		corner.put(0, 0, fit(corner.w, shown+" partitions ↑↓", shown), s.Theme.dim)
	}
}

// scoreLine draws a cell for each figure at the right of a, and returns what is
// left of it.
func (s *screen) scoreLine(a area, cell func(scoreColumn) span) area {
	const leastName = 12
	gap, shown := 2+min(max(a.w-78, 0)/12, 6), 0
	right := a.w
	for _, c := range scoreColumns {
		if right-len(c.title)-gap >= leastName {
			right, shown = right-len(c.title)-gap, shown+1
		}
	}
	x := right
	for _, c := range scoreColumns[:shown] {
		a.sub(x, 0, len(c.title)+gap, 1).right(0, cell(c))
		x += len(c.title) + gap
	}
	return a.sub(0, 0, right, 1)
}

func (s *screen) scoreRow(a area, score group.Score, all []group.Score) {
	g, t := s.group, s.Theme
	left := s.scoreLine(a, func(c scoreColumn) span {
		// A figure stands out only if it is well above the best.
		const wellAbove = 1.5
		if slices.ContainsFunc(all, func(other group.Score) bool { return c.value(score) > wellAbove*c.value(other)+1 }) {
			return span{c.text(score), t.warn}
		}
		return span{c.text(score), t.text}
	})
	name := string(g.Setup.Mode)
	if g.Setup.Mode.Protocol() == group.Consumer {
		name = "KIP-848"
	}
	state := s.groupState()
	switch silent := s.pick((*group.Member).Silent); {
	case s.age() > 0:
		state.text = "○ stale"
	case g.Open() != nil:
		state.text = "◆ " + ticking(g.Open().Duration(s.Now))
	case len(silent) > 0:
		state = span{"░ " + shortLabel(silent[0].Label, 4) + " " + s.status(silent[0], 7).text, t.warn}
	}
	left.spans(left.spans(0, 0, span{name, t.strong})+1, 0, state)
	if slices.ContainsFunc(g.Rows, s.flashing) {
		a.tint(t.flash)
	} else if t != Mono { // whose only tint is the flash
		a.tint(t.cursor)
	}
}

// compareTitle names the members, since a comparison has no grid to show which
// one is selected.
func (s *screen) compareTitle(a area) {
	t := s.Theme
	x := a.spans(0, 0, span{"Three protocols, same traffic, same keys", t.strong})
	if s.group.Setup.Static {
		x = facts(a, x, 0, t.text, "static")
	}
	var labels []span
	for _, m := range s.Members {
		switch {
		case m == s.Member:
			labels = append(labels, span{" [" + m.Label + "]", s.memberStyle(m).bolder()})
		case m.Running():
			labels = append(labels, span{" " + m.Label, s.memberStyle(m)})
		}
	}
	if s.Member != nil && spansWidth(labels) > a.w-x-1 {
		labels = []span{{"[" + s.Member.Label + "]", s.memberStyle(s.Member).bolder()}}
	}
	a.sub(x+1, 0, a.w, 1).right(0, labels...)
}

// compareStory tells what the last change cost each group.
func (s *screen) compareStory() (headline span, detail string) {
	last := s.group.Last()
	if last == nil || len(s.pick((*group.Member).Silent)) > 0 && s.group.Open() == nil {
		return s.narrate()
	}
	var revoked []string
	for _, g := range s.state.Groups {
		if g.Open() != nil {
			return span{s.heading(g.Open()) + "Each gap is a partition that nobody reads.", s.Theme.strong}, ""
		}
		if r := g.Last(); r != nil {
			revoked = append(revoked, number(r.Revoked))
		}
	}
	return span{s.heading(last) + "They revoked " + group.Names(revoked, "") + ".", s.Theme.strong}, "Paused is in partition-seconds. A + in revoked adds partitions that were lost."
}
