package views

// help lists the keys by section, in as many columns as it takes, and explains
// the grid's glyphs.
func (s *screen) help(a area) {
	t := s.Theme
	var sections [][]Key
	for i, k := range s.Keys {
		if k.Help == "" {
			continue
		}
		if len(sections) == 0 || k.Section != s.Keys[i-1].Section {
			sections = append(sections, nil)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], k)
	}
	const glyphLines = 4
	keys := a.rows(0, max(a.h-glyphLines, min(a.h, 16)))
	columnWidth := min(48, a.w/2+1)
	x, y := 0, 0
	for _, section := range sections {
		if y > 0 && y+1+len(section) > min(keys.h, 16) {
			x, y = x+columnWidth, 0
		}
		nameWidth := 0
		for _, k := range section {
			nameWidth = max(nameWidth, width(k.Name)+2)
		}
		column := keys.sub(x, y, columnWidth-1, keys.h)
		column.put(0, 0, section[0].Section, t.strong)
		for i, k := range section {
			column.put(0, 1+i, k.Name, t.calm.bolder())
			column.spans(nameWidth, 1+i, span{k.Help, t.text})
		}
		y += len(section) + 2
	}
	glyphs := a.rows(min(keys.h, 16), glyphLines)
	s.rule(glyphs, "")
	s.legend(glyphs.rows(1, 1))
	glyphs.spans(0, 2, span{"new", t.dim.reversed()}, span{" just assigned  ", t.dim}, span{"back", t.dim.reversed()}, span{" revoked, then given to the same member again", t.dim})
	glyphs.spans(0, 3, span{"Timeline: ━━ being consumed, a gap is a pause, ·· held, unread; ▲ a trigger.", t.dim})
}
