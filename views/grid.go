package views

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// gridFrameLines are the two lines of member names and statuses, and the totals.
const gridFrameLines = 3

// grid draws a row for each of rows partitions and a column for each member.
func (s *screen) grid(a area, c columns, rows, rowHeight int) {
	first := window(s.Row, rows, len(s.Lines))
	s.gridHead(a, c)
	visible := s.Lines[first : first+rows]
	scale := s.lagScale(visible, c.spark)
	for i, line := range visible {
		band, middle := a.rows(2+i*rowHeight, rowHeight), (rowHeight-1)/2
		s.lineLabel(band.sub(0, middle, c.labelWidth, 1), line, s.RowFocus && first+i == s.Row)
		if line.Folded {
			s.foldedRow(band.rows(middle, 1), c, line.Rows)
		} else {
			s.gridRow(band, c, line.Rows[0])
			s.sparkline(band.sub(a.w-c.spark+1, middle, c.spark, 1), line.Rows[0], scale)
		}
		if slices.ContainsFunc(line.Rows, s.flashing) {
			band.sub(0, 0, c.left()+c.membersWidth, band.h).tint(s.Theme.flash)
		}
	}
	foot := a.rows(2+rows*rowHeight, 2)
	s.gridFoot(foot, c)
	if rows < len(s.Lines) {
		s.more(a, 1, first, len(s.Lines)-first-rows)
	}
	if len(c.folded) > 0 {
		s.foldedMembers(foot.rows(1, 1), c.folded)
	}
}

func (c *columns) member(a area, i int) area {
	return a.sub(c.left()+i*c.memberWidth, 0, c.memberWidth, a.h)
}

// figures draws the committed, end and lag columns of one line.
func (c *columns) figures(a area, y int, committed, end, lag span) {
	x := c.left() + c.membersWidth
	a.sub(x, 0, c.committed, a.h).right(y, committed)
	a.sub(x+c.committed, 0, c.end, a.h).right(y, end)
	a.sub(x+c.committed+c.end, 0, c.lag, a.h).right(y, lag)
}

func (s *screen) gridHead(a area, c columns) {
	t := s.Theme
	title := "topic"
	if !s.namesTopics() {
		title = fit(c.labelWidth-1, s.group.Topics[0], "part.", "#")
	}
	a.put(0, 0, title, t.strong)
	a.sub(c.labelWidth+1, 0, c.owner-1, 1).put(0, 0, "owner", t.dim)
	for i, name := range distinctLabels(c.members, max(c.memberWidth-2, 3)) {
		m, column := c.members[i], c.member(a, i)
		if m == s.Member {
			name = fit(c.memberWidth, "["+name+"]", "▶"+name)
		}
		column.centre(0, name, s.memberStyle(m).bolder())
		status := s.status(m, c.memberWidth-1)
		column.centre(1, status.text, status.style)
	}
	c.figures(a, 0, span{"committed", t.dim}, span{"end", t.dim}, span{"lag", t.dim})
	if c.hiddenLeft > 0 {
		a.sub(0, 1, c.left()-1, 1).right(0, span{"◀" + number(c.hiddenLeft), t.text})
	}
	if c.hiddenRight > 0 {
		a.put(c.left()+c.membersWidth, 0, number(c.hiddenRight)+"▶", t.text)
	}
	if len(c.members) == 0 && len(c.folded) == 0 {
		a.sub(c.left(), 0, c.membersWidth, 1).centre(0, "no members", t.dim)
	}
}

// shortStatuses are the statuses again, for narrower columns.
var shortStatuses = map[string][]string{
	"joining": {"join", "new"}, "revoking": {"revoke", "▒▒"}, "waiting": {"wait", "…"}, "leaving": {"leave", "bye"},
	"restarting": {"restart", "down", "…"}, "evicted": {"evict", "out"}, "frozen": {"**"},
	"behind": {"late", "◀"}, "idle": {"0"}, "slow": {"slo"}, "gone": {"out"}, "killed": {"dead", "░░"}, "away": {"░░"},
}

// status says in at most w cells what a member is doing.
func (s *screen) status(m *group.Member, w int) span {
	word, t := m.Status(), s.Theme
	choices := append([]string{word}, shortStatuses[word]...)
	st := t.warn
	switch {
	case word == "consuming":
		return span{cmp.Or(fit(w-1, "owns "+number(m.Owned())), shortNumber(int64(m.Owned()), w)), t.dim}
	case m.Silent() && m.Deadline > s.Now:
		left := m.Deadline - s.Now
		tenths, whole := fmt.Sprintf("%.1fs", left.Seconds()), fmt.Sprintf("%ds", (left+time.Second-1)/time.Second)
		brief := fit(4, choices...)
		choices = []string{brief + ", " + ticking(left) + " left", brief + " " + tenths, brief + " " + whole, tenths, whole}
	case word == "idle", word == "active", word == "joining", word == "waiting":
		st = t.text
	case word == "gone":
		st = t.dim
	}
	return span{fit(w, choices...), st}
}

func (s *screen) gridRow(a area, c columns, row *group.Row) {
	t, y := s.Theme, (a.h-1)/2
	if m := holder(row); c.owner > 0 && s.cellState(row, m) != cellNone {
		owner := a.sub(c.labelWidth+1, y, c.owner-1, 1)
		s.overviewCell(owner.sub(0, 0, 1, 1), []*group.Row{row}, s.memberStyle(m))
		owner.put(2, 0, shortLabel(m.Label, owner.w-3), s.memberStyle(m))
	}
	for i, m := range c.members {
		s.cell(c.member(a, i), row, m)
	}
	if row.Owner == nil {
		s.noOwner(a.sub(c.left(), y, c.membersWidth, 1), c, row)
	}
	lag := span{offset(row.Lag()), t.text}
	if row.Note() != "" {
		lag.style = t.warn
	}
	c.figures(a, y, span{offset(row.Committed), t.dim}, span{offset(row.End), t.dim}, lag)
}

// foldedRow counts each member's partitions of one topic.
func (s *screen) foldedRow(a area, c columns, rows []*group.Row) {
	owned := map[*group.Member]int64{}
	for _, row := range rows {
		owned[row.Owner]++
	}
	for i, m := range c.members {
		switch n := owned[m]; {
		case n == 0:
			c.member(a, i).centre(0, cellGlyphs[cellNone], s.Theme.faint)
		case s.group.OwnersKnown():
			c.member(a, i).centre(0, shortNumber(n, c.memberWidth-1), s.memberStyle(m).bolder())
		default:
			c.member(a, i).centre(0, cellGlyphs[cellUnknown], s.memberStyle(m))
		}
	}
	c.figures(a, 0, span{}, span{}, span{total(group.LagOf(rows), c.lag-1), s.Theme.text})
}

func (s *screen) lineLabel(a area, line Line, selected bool) {
	row := line.Rows[0]
	label := strconv.Itoa(int(row.Partition))
	if line.Folded {
		label = "×" + strconv.Itoa(len(line.Rows))
	}
	if s.namesTopics() {
		label = clipStart(row.Topic, a.w-width(label)-2) + " " + label
	} else {
		a = a.sub(0, 0, max(4, len(strconv.Itoa(len(s.group.Rows)))+2), 1)
	}
	if selected {
		a.right(0, span{"▶" + label, s.Theme.calm.bolder()})
	} else {
		a.right(0, span{label, s.Theme.text})
	}
}

// noOwner says so in a stretch of the row that shows nothing else: the last that
// is long enough, so that the notes of several rows line up, or else the longest.
func (s *screen) noOwner(a area, c columns, row *group.Row) {
	const enough = len(" no owner 10.0 s")
	var best area
	start := 0
	for i := 0; i <= len(c.members); i++ {
		end := i * c.memberWidth
		if i == len(c.members) {
			end = a.w
		} else if s.cellState(row, c.members[i]) == cellNone {
			continue
		}
		if end-start > min(best.w, enough-1) {
			best = a.sub(start, 0, end-start, 1)
		}
		start = end + c.memberWidth
	}
	age := ticking(s.Now - row.Since)
	note := span{fit(best.w-1, "no owner "+age, "none "+age, "none"), s.Theme.warn}
	switch g := s.group; {
	case !g.OwnersKnown():
		note = span{fit(best.w-1, "owner not known", "?"), s.Theme.dim}
	case row.Unsubscribed:
		note = span{fit(best.w-1, "not subscribed", "unread"), s.Theme.dim}
	case g.SelfAssigned():
		note = span{fit(best.w-1, "self-assigned", "self"), s.Theme.dim}
	case s.state.Setup.Watching() && len(g.Members) == 0 && row.Previous == nil:
		note = span{fit(best.w-1, "no owner", "none"), s.Theme.dim} // since before the first look
	}
	if note.text != "" {
		best.right(0, span{" " + note.text, note.style})
	}
}

// lagScale is the lag of a full bar. All rows share it, so that they can be
// compared, and it has a floor, so that the sawtooth of healthy commits stays low.
func (s *screen) lagScale(lines []Line, samples int) int64 {
	scale := int64(40)
	for _, line := range lines {
		row := line.Rows[0]
		scale = max(scale, int64(10*row.Outlook().Inflow))
		for _, sample := range tail(row.LagHistory, samples, 0) {
			scale = max(scale, sample.N)
		}
	}
	return scale
}

func (s *screen) sparkline(a area, row *group.Row, scale int64) {
	bars := []string{"▁", "▂", "▃", "▄", "▅", "▆", "▇"}
	samples := tail(row.LagHistory, a.w, 0)
	for i, sample := range samples {
		if sample.Known {
			level := float64(max(sample.N, 0)) / float64(scale)
			st := s.Theme.dim
			if level > 0.5 {
				st = s.Theme.warn
			}
			a.put(a.w-len(samples)+i, 0, bars[int(level*float64(len(bars)-1)+0.5)], st)
		}
	}
}

func (s *screen) gridFoot(a area, c columns) {
	t := s.Theme
	a.put(1, 0, "lag", t.dim)
	for i, m := range c.members {
		if m.Owned() > 0 {
			c.member(a, i).centre(0, total(m.Lag(), c.memberWidth-1), s.memberStyle(m))
		}
	}
	c.figures(a, 0, span{}, span{"total", t.dim}, span{total(s.group.Lag, c.lag-1), t.strong})
}

// foldedMembers accounts for the members that were given no column.
func (s *screen) foldedMembers(a area, folded []*group.Member) {
	counts := map[string]int{}
	var statuses, names []string
	for _, m := range folded {
		if counts[m.Status()]++; counts[m.Status()] == 1 {
			statuses = append(statuses, m.Status())
		}
		if len(names) < a.w/2 {
			names = append(names, m.Label)
		}
	}
	for i, status := range statuses {
		statuses[i] = number(counts[status]) + " " + status
	}
	a.spans(1, 0, span{"also " + strings.Join(statuses, ", ") + ": ", s.Theme.text}, span{strings.Join(names, " "), s.Theme.dim})
}
