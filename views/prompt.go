package views

// prompt draws the fields being typed. With one line to spare, it
// draws the one that has the focus.
func (s *screen) prompt(a area) {
	fields, focus := s.Prompt.Fields, s.Prompt.Focus
	if a.h < len(fields) {
		fields, focus = fields[focus:focus+1], 0
	}
	labelWidth := 0
	for _, field := range fields {
		labelWidth = max(labelWidth, width(field.Label)+2)
	}
	for y, field := range fields {
		line := a.sub(labelWidth, y, a.w, 1)
		if y != focus {
			a.put(0, y, field.Label, s.Theme.dim)
			line.spans(0, 0, span{field.Text, s.Theme.text}, s.blank(field))
			continue
		}
		a.put(0, y, field.Label, s.Theme.calm.bolder())
		runes := []rune(field.Text + " ")
		line.spans(0, 0,
			span{clipStart(string(runes[:field.Cursor]), line.w-3), s.Theme.text},
			span{string(runes[field.Cursor]), s.Theme.text.reversed()},
			span{string(runes[field.Cursor+1:]), s.Theme.text}, s.blank(field))
	}
	if s.Prompt.Problem != "" {
		a.spans(0, min(len(fields), a.h-1), span{s.Prompt.Problem, s.Theme.warn})
	} else {
		a.spans(0, len(fields), span{s.Prompt.Hint, s.Theme.dim})
	}
}

func (s *screen) blank(field Field) span {
	if field.Text != "" || field.Blank == "" {
		return span{}
	}
	return span{"(" + field.Blank + ")", s.Theme.dim}
}
