package views

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/views/internal/ui"
)

// hasCaption reports whether a scenario has something to say.
func (s *screen) hasCaption() bool {
	cue := s.cue()
	return cue != nil && (cue.Pages > 0 || cue.Caption != "" || cue.Attempt != nil)
}

func (s *screen) cue() *input.Cue { return cmp.Or(s.Cue, s.state.Lesson.Cue) }

// caption draws the scenario's band. Its height is the same for all but long
// captions, so that the picture under it keeps still.
func caption(s *screen, w, h int) ui.Block {
	const readable = 110
	c, inner, least, padded := s.cue(), w-4, 3, s.Height >= 45
	switch {
	case padded:
		least = 6
	case s.Height >= 34:
		least = 4
	case s.Tab == Compare || s.Height < 20:
		least = 2
	}
	lines := captionLines(s, min(inner, readable), padded)
	height := min(max(least, len(lines)), h-1)
	if len(lines) > height {
		lines = lines[:max(height, 1)]
		lines[len(lines)-1] = append(lines[len(lines)-1], ui.Plain.Of(" …"))
	}
	corner := ui.Line{ui.Plain.Of(text.If(c.Page > 0, " "+text.Number(c.Page)+" of "+text.Number(c.Pages)))}
	if c.Kind == input.CueDone {
		corner[0].Text = " the end"
		if tally := c.Tally; tally.Answered > 0 {
			score := ui.FirstFit(inner/2, "score: "+tally.String(), fmt.Sprintf("score: %d of %d", tally.Right, tally.Questions))
			corner = append(corner, ui.Space, badge(ui.Bold, cmp.Or(score, fmt.Sprintf("%d/%d", tally.Right, tally.Questions))))
		}
	}
	if a := c.Attempt; a != nil {
		if !a.Over() {
			corner = nil
		}
		corner = append(corner, attemptBadge(s, a)...)
	}
	switch {
	case s.Hold == HoldEarlier:
		corner = append(corner, ui.Space, badge(s.Theme.button, "n forward").For(KeyPress("n")))
	case c.Waits && c.Kind != input.CueAsk && s.Playback == nil:
		corner = append(corner, ui.Space, badge(s.Theme.button, "n next").For(KeyPress("n")))
	}
	if note := holdNote(s, inner-ui.Width(c.Title)-corner.Width()-4); note != "" {
		corner = append(ui.Line{s.Theme.button.Of(note + " ·")}, corner...)
	}
	body := ui.Text(inner, lines...).Fit(height)
	if s.boxed() {
		body = ui.CentredLines(inner, height, lines)
	}
	return ui.Stack(ui.Text(inner, ui.Spread(inner, ui.Line{ui.Plain.Of(c.Title)}, ui.Space, corner)), body).Band(s.Theme.caption, s.Theme.button)
}

// holdNote says, in at most w cells, why the picture stands still.
func holdNote(s *screen, w int) string {
	switch s.Hold {
	case HoldLatest:
		return ui.FirstFit(max(w, 4), "picture held; the consumers run on", "held; consumers run on", "picture held", "held")
	case HoldEarlier:
		return ui.FirstFit(max(w, 7), "an earlier picture", "earlier")
	}
	return ""
}

func captionLines(s *screen, w int, padded bool) (lines []ui.Line) {
	c := s.cue()
	add := func(more []ui.Line) {
		if padded && len(lines) > 0 && len(more) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, more...)
	}
	say := func(style *ui.Style, text string) { add(ui.Paragraph(style.Of(text), w)) }
	if c.Attempt != nil {
		for _, part := range attemptLines(s, c.Attempt, w) {
			add(part)
		}
	}
	switch {
	case c.Answer == "":
	case c.Guess == c.Answer:
		say(ui.Bold, "✓ Right: "+c.Answer)
	case c.Guess == "":
		say(ui.Bold, "The answer: "+c.Answer)
	default:
		say(s.Theme.wrong, "× Not so. The answer: "+c.Answer)
	}
	say(ui.Bold, c.Caption)
	if c.Kind == input.CueAsk {
		add(choiceLines(s, c.Choices, w))
	}
	predicted := 0 < c.Chosen && c.Chosen <= len(c.Choices)
	asking := c.Kind == input.CueAsk && s.Hold != HoldEarlier
	if predicted && !asking {
		say(ui.Plain, "Your prediction: "+c.Choices[c.Chosen-1])
	}
	if c.Waits && c.Wanted != "" {
		say(s.Theme.wrong, "Waiting for "+c.Wanted+". Press n to go on without.")
	}
	return lines
}

// choiceLines puts the choices side by side if they fit, or else one on a line.
func choiceLines(s *screen, choices []string, w int) (lines []ui.Line) {
	widest := 0
	for i, choice := range choices {
		key := strconv.Itoa(i + 1)
		lines = append(lines, ui.Line{badge(s.Theme.button, key).For(KeyPress(key)), ui.Bold.Of(" " + choice).For(KeyPress(key)), ui.Plain.Of("  ")})
		widest = max(widest, lines[i].Width())
	}
	if joined := slices.Concat(lines...); len(joined) > 0 && joined.Width()-2 <= w {
		return []ui.Line{joined[:len(joined)-1]}
	}
	for i, line := range lines {
		lines[i] = ui.Spread(min(widest-2, w), line[:2], ui.Space, nil)
	}
	return lines
}

// Hold is how the picture belongs to a lesson's caption.
type Hold int

// The holds.
const (
	NoHold      Hold = iota
	HoldLatest       // the picture is the one that the newest caption describes
	HoldEarlier      // the picture is the one that an earlier caption described
	HoldStepped      // the user has stepped away from the caption's picture
	HoldAgain        // the lead-up to the caption's picture is being replayed
)
