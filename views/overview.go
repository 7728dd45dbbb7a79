package views

import (
	"cmp"

	"partiscope/kafka/group"
)

// overview draws every partition in one cell, so that a group of any size is
// seen whole. It groups them by member if that fits, and otherwise by topic.
func (s *screen) overview(a area) {
	if a.h > 0 && len(s.group.Rows) > 0 && !s.overviewByMember(a) {
		s.overviewByTopic(a)
	}
}

// holder is the member whose cell a partition is drawn as.
func holder(row *group.Row) *group.Member { return cmp.Or(row.Owner, row.Previous) }

func (s *screen) overviewByMember(a area) (fits bool) {
	if len(s.group.Rows) > a.w*a.h {
		return false
	}
	held := map[*group.Member][]*group.Row{}
	for _, row := range s.group.Rows {
		held[holder(row)] = append(held[holder(row)], row)
	}
	var members []*group.Member
	labelWidth, most, placed := 0, 0, 0
	for _, m := range s.group.Members {
		if rows := held[m]; len(rows) > 0 {
			members = append(members, m)
			labelWidth, most, placed = max(labelWidth, width(m.Label)), max(most, len(rows)), placed+len(rows)
		}
	}
	itemWidth := labelWidth + 1 + most + 2
	across := (a.w + 2) / itemWidth
	if placed < len(s.group.Rows) || across*a.h < len(members) {
		return false
	}
	for i, m := range members {
		item := a.sub(i/a.h*itemWidth, i%a.h, itemWidth, 1)
		item.sub(0, 0, labelWidth, 1).right(0, span{m.Label, s.memberStyle(m).bolder()})
		for x := range held[m] {
			s.overviewCell(item.sub(labelWidth+1+x, 0, 1, 1), held[m][x:x+1], s.memberStyle(m))
		}
	}
	return true
}

func (s *screen) overviewByTopic(a area) {
	blocks, labelWidth := [][]*group.Row{s.group.Rows}, 0
	if topics := s.group.Topics; len(topics) > 1 && len(topics) < a.h {
		blocks = nil
		for rows := s.group.Rows; len(rows) > 0; {
			n := 1
			for n < len(rows) && rows[n].Topic == rows[0].Topic {
				n++
			}
			labelWidth = max(labelWidth, min(width(rows[0].Topic), a.w/4)+1)
			blocks, rows = append(blocks, rows[:n]), rows[n:]
		}
	}
	cells := a.sub(labelWidth, 0, a.w, a.h)
	lines := func(per int) (n int) {
		for _, rows := range blocks {
			n += (len(rows) + per*cells.w - 1) / (per * cells.w)
		}
		return n
	}
	per := 1
	if lines(1) > a.h {
		for lines(per) > max(a.h-1, len(blocks)) {
			per++
		}
		a.right(a.h-1, span{"each cell is " + count(per, "partition"), s.Theme.dim})
	}
	y := 0
	for _, rows := range blocks {
		if labelWidth > 0 {
			a.put(0, y, clipStart(rows[0].Topic, labelWidth-1), s.Theme.dim)
		}
		i := 0
		for ; i*per < len(rows); i++ {
			s.overviewCell(cells.sub(i%cells.w, y+i/cells.w, 1, 1), rows[i*per:min(len(rows), (i+1)*per)], s.Theme.calm)
		}
		y += (i + cells.w - 1) / cells.w
	}
}

// overviewCell shows the most eventful of rows, in the given style unless that is
// a revocation. Where no names are shown, members' colours would only hide it.
func (s *screen) overviewCell(a area, rows []*group.Row, st style) {
	state, flashing := cellNone, false
	for _, row := range rows {
		state = max(state, s.cellState(row, holder(row)))
		flashing = flashing || s.flashing(row)
	}
	if state == cellNone || state >= cellRevoked {
		st = s.cellStyle(state, nil)
	}
	a.put(0, 0, cellGlyphs[state], st)
	if flashing {
		a.tint(s.Theme.flash)
	}
}
