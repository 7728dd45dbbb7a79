package views

import (
	"fmt"
	"math"
	"time"

	"partiscope/kafka/group"
)

// lag lists partitions with where their lag is heading.
func (s *screen) lag(a area) {
	g, t := s.group, s.Theme
	if s.noLines(a) {
		return
	}
	o := group.OutlookOf(g.Rows)
	x := a.spans(0, 0, span{"total lag " + total(g.Lag, 20), t.strong})
	var items []string
	if g.Lag.Unknown > 0 {
		items = append(items, number(g.Lag.Unknown)+" unknown")
	}
	if o.TrendKnown {
		items = append(items, s.trend(o).text)
	}
	if o.Behind.Known {
		items = append(items, "up to "+estimate(o.Behind)+" behind")
	}
	if o.InflowKnown {
		items = append(items, rate(o.Inflow)+" arriving")
	}
	facts(a, x, 0, t.text, items...)

	a = a.rows(1, a.h)
	lines, cursor := page(s, a, s.Lines, s.Row, 1)
	nameWidth, noteWidth := len("partition"), 0
	for _, line := range lines {
		nameWidth, noteWidth = max(nameWidth, width(lineName(line))), max(noteWidth, width(lineNote(line)))
	}
	nameWidth = min(nameWidth, a.w/4)
	ownerWidth := min(max(len("owner"), longestLabel(g.Members)), a.w/7)
	if !s.RowFocus {
		cursor = -1
	}
	s.table(a, []column{
		{title: "partition", width: nameWidth},
		{title: "owner", width: ownerWidth, optional: 1},
		{title: "committed", width: 13, right: true, optional: 4},
		{title: "end", width: 13, right: true, optional: 5},
		{title: "lag", width: 9, right: true},
		{title: "trend", width: 8, right: true},
		{title: "behind", width: 8, right: true},
		{title: "catch up", width: 8, right: true, optional: 1},
		{title: "note", width: min(noteWidth, 8), grow: noteWidth > 0, optional: 2},
	}, len(lines), cursor, func(i int) []span {
		line, row := lines[i], lines[i].Rows[0]
		o, owner := group.OutlookOf(line.Rows), span{"-", t.dim}
		committed, end, lag := offset(row.Committed), offset(row.End), offset(row.Lag())
		if row.Owner != nil && g.OwnersKnown() {
			owner = span{shortLabel(row.Owner.Label, ownerWidth), s.memberStyle(row.Owner)}
		}
		if line.Folded {
			owner.text, committed, end, lag = "", "", "", total(group.LagOf(line.Rows), 9)
		}
		return []span{
			{clipStart(lineName(line), nameWidth), t.text}, owner, {committed, t.dim}, {end, t.dim}, {lag, t.text},
			s.trend(o), {estimate(o.Behind), t.text}, s.catchUp(o), {lineNote(line), t.warn},
		}
	})
}

func lineName(line Line) string {
	if line.Folded {
		return line.Rows[0].Topic + " ×" + number(len(line.Rows))
	}
	return line.Rows[0].Name()
}

func lineNote(line Line) string {
	if line.Folded {
		return ""
	}
	return line.Rows[0].Note()
}

func (s *screen) trend(o group.Outlook) span {
	switch {
	case !o.TrendKnown:
		return span{"-", s.Theme.dim}
	case o.Trend > 0:
		return span{"↑" + rate(o.Trend), s.Theme.warn}
	case o.Trend < 0:
		return span{"↓" + rate(-o.Trend), s.Theme.calm}
	}
	return span{"steady", s.Theme.dim}
}

func (s *screen) catchUp(o group.Outlook) span {
	switch {
	case o.CatchUp.Endless:
		return span{"never", s.Theme.warn}
	case o.CatchUp.Known && o.CatchUp.Time == 0:
		return span{"keeps up", s.Theme.dim}
	}
	return span{estimate(o.CatchUp), s.Theme.text}
}

func rate(perSecond float64) string {
	if perSecond < 10 {
		return fmt.Sprintf("%.1f/s", perSecond)
	}
	return shortNumber(int64(math.Round(perSecond)), 5) + "/s"
}

// estimate writes a time no more exactly than it is known.
func estimate(e group.Estimate) string {
	switch d := e.Time; {
	case !e.Known:
		return "-"
	case d == 0:
		return "0 s"
	case d < time.Second:
		return "<1 s"
	case d < 1000*time.Hour:
		return "~" + roughly(d)
	}
	return ">1000 h"
}

func roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

// outlookFact is the line that an outlook adds to a details page.
func (s *screen) outlookFact(rows []*group.Row) fact {
	o := group.OutlookOf(rows)
	if !o.TrendKnown {
		return fact{}
	}
	ending := ""
	if o.CatchUp.Endless {
		ending = " · not catching up"
	} else if o.CatchUp.Time > 0 {
		ending = " · catches up in " + estimate(o.CatchUp)
	}
	return fact{"trend", s.trend(o).text + " · " + estimate(o.Behind) + " behind" + ending}
}
