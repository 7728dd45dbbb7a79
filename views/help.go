package views

const (
	helpColumnWidth = 39
	helpColumnLines = 16
	glyphLines      = 4
)

// helpPages sets the keys out by section, in as many columns and pages as it takes.
func helpPages(keys []Key, w, h int) (pages [][][][]Key) {
	var sections [][]Key
	for _, k := range keys {
		switch last := len(sections) - 1; {
		case k.Help == "":
		case last < 0 || sections[last][0].Section != k.Section:
			sections = append(sections, []Key{k})
		default:
			sections[last] = append(sections[last], k)
		}
	}
	var columns [][][]Key
	y := 0
	for _, section := range sections {
		// A section too long for any column goes on in the next.
		for len(section) > 0 {
			part := section[:min(len(section), max(h-1, 1))]
			if y == 0 || y+1+len(part) > h {
				columns, y = append(columns, nil), 0
			}
			columns[len(columns)-1] = append(columns[len(columns)-1], part)
			y, section = y+len(part)+2, section[len(part):]
		}
	}
	for across := max(1, w/helpColumnWidth); len(columns) > 0; columns = columns[min(across, len(columns)):] {
		pages = append(pages, columns[:min(across, len(columns))])
	}
	return pages
}

// help lists the keys, a page at a time, and explains the grid's glyphs.
func (s *screen) help(a area) {
	t := s.Theme
	keys := a.rows(0, min(a.h-1, helpColumnLines))
	pages := helpPages(s.Keys, keys.w, keys.h)
	if len(pages) == 0 {
		return
	}
	at := (s.HelpPage%len(pages) + len(pages)) % len(pages)
	columnWidth := min(48, (keys.w+2)/max(1, keys.w/helpColumnWidth))
	for x, sections := range pages[at] {
		column := keys.sub(x*columnWidth, 0, columnWidth-1, keys.h)
		for _, section := range sections {
			s.helpSection(column, section)
			column = column.rows(len(section)+2, column.h)
		}
	}
	glyphs := a.rows(keys.h, glyphLines)
	if s.rule(glyphs, ""); len(pages) > 1 {
		glyphs.right(0, span{" page " + number(at+1) + " of " + number(len(pages)) + ", ", t.text}, span{"→", t.calm.bolder()}, span{" for more keys", t.text})
	}
	s.legend(glyphs.rows(1, 1))
	glyphs.spans(0, 2, span{"new", t.dim.reversed()}, span{" just assigned  ", t.dim}, span{"back", t.dim.reversed()}, span{" revoked, then given to the same member again", t.dim})
	glyphs.spans(0, 3, span{"Timeline: ━━ being consumed, a gap is a pause, ·· held, unread; ▲ a trigger.", t.dim})
}

func (s *screen) helpSection(a area, keys []Key) {
	nameWidth := 0
	for _, k := range keys {
		nameWidth = max(nameWidth, width(k.Name)+2)
	}
	a.put(0, 0, keys[0].Section, s.Theme.strong)
	for i, k := range keys {
		a.put(0, 1+i, k.Name, s.Theme.calm.bolder())
		a.spans(nameWidth, 1+i, span{k.Help, s.Theme.text})
	}
}
