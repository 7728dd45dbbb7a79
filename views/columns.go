package views

import (
	"slices"
	"strconv"

	"partiscope/kafka/group"
)

// Widths of a member's column: the most that looks good, the least that holds a
// status word, and the least at all.
const (
	widestColumn    = 18
	wordyColumn     = 7
	narrowestColumn = 4
)

// roomForOffsets is the width from which the offsets stay, however many members
// there are.
const roomForOffsets = 130

// columns is the horizontal plan of the grid.
type columns struct {
	labelWidth int
	// owner names each row's owner, once members no longer all have a column.
	owner int
	// members are the visible ones, each memberWidth wide, within membersWidth.
	members      []*group.Member
	memberWidth  int
	membersWidth int
	// hiddenLeft and hiddenRight count members scrolled out of view, and
	// folded are those left out because they hold nothing.
	hiddenLeft, hiddenRight int
	folded                  []*group.Member
	// The widths of the figures on the right; zero leaves one out.
	committed, end, lag, spark int
}

// left is where the members' columns begin.
func (c *columns) left() int { return c.labelWidth + c.owner }

func (c *columns) figuresWidth() int { return c.committed + c.end + c.lag + c.spark }

// planColumns fits the members in w cells. It narrows their columns, then folds
// away members that hold nothing, then drops the offsets, and only then scrolls.
func (s *screen) planColumns(w int) columns {
	c := s.naturalColumns(w)
	members := s.Members
	room := func() int { return max(w-c.left()-c.figuresWidth(), narrowestColumn) }
	if w < 60 {
		c.committed, c.end = 0, 0
	}
	if len(members)*narrowestColumn > room() {
		members = s.foldIdle(&c)
	}
	if len(members)*narrowestColumn > room() && w < roomForOffsets {
		c.committed, c.end = 0, 0
	}
	if len(members)*narrowestColumn > room() {
		c.owner = min(max(longestLabel(members), 3)+4, w/5)
		visible := room() / narrowestColumn
		inView := s.Member
		if s.RowFocus {
			inView = holder(s.Lines[s.Row].Rows[0])
		}
		first := window(slices.Index(members, inView), visible, len(members))
		c.hiddenLeft, c.hiddenRight = first, len(members)-first-visible
		members = members[first : first+visible]
	}
	// Planning for at least four keeps columns still while a small group grows.
	planned := len(members)
	if room()/4 >= wordyColumn {
		planned = max(planned, 4)
	}
	c.members, c.memberWidth = members, min(widestColumn, room()/max(planned, 1))
	c.spark += min(max(room()-max(planned, 6)*c.memberWidth, 0), 30)
	c.membersWidth = room()
	return c
}

func (s *screen) naturalColumns(w int) columns {
	g := s.group
	var highest int64
	var last int32
	for _, row := range g.Rows {
		highest, last = max(highest, row.End.N, row.Committed.N), max(last, row.Partition)
	}
	c := columns{spark: 6 + max(0, w-78)/6}
	c.labelWidth = max(len(strconv.Itoa(int(last)))+3, min(width(g.Topics[0]), 7)+1)
	if s.namesTopics() {
		longest := 0
		for _, topic := range g.Topics {
			longest = max(longest, width(topic))
		}
		c.labelWidth = min(longest, w/5) + len(strconv.Itoa(int(last))) + 3
	}
	digits, pad := len(number(highest)), 1+min(2, max(0, w-78)/20)
	c.committed, c.end = max(len("committed"), digits)+pad, max(5, digits)+pad
	c.lag = max(5, len(total(g.Lag, 11))) + pad
	return c
}

// foldIdle keeps the members that have a part in what is going on.
func (s *screen) foldIdle(c *columns) []*group.Member {
	involved := map[*group.Member]bool{s.Member: true}
	for _, row := range s.group.Rows {
		if row.Owner == nil || s.Now < row.FlashUntil {
			involved[row.Previous] = true
		}
		if row.Target != nil {
			involved[row.Target] = true
		}
	}
	var kept []*group.Member
	for _, m := range s.Members {
		if m.Owned() > 0 || involved[m] || m.Frozen {
			kept = append(kept, m)
		} else {
			c.folded = append(c.folded, m)
		}
	}
	return kept
}

func longestLabel(members []*group.Member) int {
	longest := 0
	for _, m := range members {
		longest = max(longest, width(m.Label))
	}
	return longest
}

// namesTopics reports whether a row's label needs its topic.
func (s *screen) namesTopics() bool { return len(s.group.Topics) > 1 || s.Lines[0].Folded }
