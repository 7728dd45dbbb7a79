package views

import "partiscope/views/internal/ui"

// wirePage lists the steps of the newest exchange.
func wirePage(s *screen, w, h int) ui.Block {
	exchanges := s.group.Exchanges()
	if len(exchanges) == 0 {
		return s.framed(s.notice("wire", "no message has been seen"), w, h, true)
	}
	steps := exchanges[len(exchanges)-1].Steps()
	return s.framed(panel{title: "wire", draw: func(w, h int) ui.Block {
		var lines []ui.Line
		for _, step := range tail(steps, h) {
			lines = append(lines, ui.Line{s.Theme.dim.Of(s.clock(step.At) + " "), ui.Plain.Of(step.Sentence)})
		}
		return ui.Text(w, lines...)
	}}, w, h, true)
}
