package ui

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// The cells that a Box adds around its body.
const (
	BoxWidth  = 4
	BoxHeight = 2
)

// Box is a border with a title and a note in its top edge.
type Box struct {
	Border      lipgloss.Border
	Style       *Style
	Title, Note Line
}

// Around draws the box around body.
func (box Box) Around(body Block) Block {
	// Lip Gloss borders one line of stand-in text, and every line of the body gets
	// those edges: it would otherwise measure the whole body three times.
	standIn := strings.Repeat("x", max(body.width, 1))
	frame := lipgloss.NewStyle().Border(box.Border, false, true, true).BorderForeground(box.Style.gloss.GetForeground()).Padding(0, 1)
	sides, bottom, _ := strings.Cut(frame.Render(standIn), "\n")
	left, right, _ := strings.Cut(sides, standIn)
	w := body.width + BoxWidth
	top := slices.Concat(Line{box.Style.Of(box.Border.TopLeft)}, box.Rule(w-2), Line{box.Style.Of(box.Border.TopRight)})
	return Stack(Text(w, top), body.between(left, right, BoxWidth/2, BoxWidth/2), Block{width: w, lines: []string{bottom}})
}

// Rule is the top edge alone, for where there is no room for a whole box.
func (box Box) Rule(w int) Line {
	note := padded(box.Note.Clip(w - 2))
	return Spread(w, padded(box.Title.Clip(w-note.Width()-2)), box.Style.Of(box.Border.Top), note)
}

func padded(line Line) Line {
	if line.Width() == 0 {
		return nil
	}
	return slices.Concat(Line{Space}, line, Line{Space})
}
