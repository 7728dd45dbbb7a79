package report

import (
	"cmp"
	"strconv"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// lesson is what a scenario told, and what the learner made of it.
type lesson struct {
	// last is its newest cue, or nil if the recording has no scenario.
	last *input.Cue
	// captions are what it said and asked, and the answers that it gave.
	captions  []group.Event
	questions []question
	// moves are those of a challenge, and the hints taken between them.
	moves []group.Event
	// strayed is the first expectation that was not met. Captions after it may not hold.
	strayed *group.Event
}

// question has no answer if the recording ends before that was given.
type question struct{ text, guess, answer string }

func (l *lesson) follow(in input.Timed, events []group.Event) {
	cue, ok := in.Input.(*input.Cue)
	if !ok {
		return
	}
	l.last = cue
	for _, e := range events {
		switch e.Type {
		case group.EventSay:
			l.captions = append(l.captions, e)
		case group.EventAsk:
			l.captions, l.questions = append(l.captions, e), append(l.questions, question{text: e.Text})
		case group.EventAnswer:
			l.captions = append(l.captions, e)
			if q := l.unsettled(); q != nil {
				q.guess, q.answer = cue.Guess, e.Text
			}
		case group.EventMove, group.EventHint:
			l.moves = append(l.moves, e)
		case group.EventExpect:
			if !e.Met && l.strayed == nil {
				l.strayed = &e
			}
		}
	}
	if c, q := cue, l.unsettled(); q != nil && 0 < c.Chosen && c.Chosen <= len(c.Choices) {
		q.guess = c.Choices[c.Chosen-1]
	}
}

func (l *lesson) unsettled() *question {
	if n := len(l.questions); n > 0 && l.questions[n-1].answer == "" {
		return &l.questions[n-1]
	}
	return nil
}

// tally counts the questions itself for a recording from before cues had a score.
func (l *lesson) tally() input.Tally {
	tally := l.last.Tally
	if tally.Questions > 0 {
		return tally
	}
	for _, q := range l.questions {
		if tally.Questions++; q.answer != "" {
			tally.Settle(q.guess, q.answer)
		}
	}
	return tally
}

func (l *lesson) heading(what string) string {
	return what + text.If(l.last.Title != "", ": "+safeName(l.last.Title))
}

// writeWork opens the report with the learner's answers and challenge result.
func (l *lesson) writeWork(d *document, clock clock) {
	if l.last == nil {
		return
	}
	if a := l.last.Attempt; a != nil {
		d.section(l.heading("Challenge"), func() { l.writeAttempt(d, clock, a) })
	}
	if l.tally().Answered > 0 {
		d.section(l.heading("Answers"), func() { l.writeAnswers(d) })
	}
}

func (l *lesson) writeAnswers(d *document) {
	d.add(block{Lead: "Score: " + l.tally().String() + "."})
	var rows [][]string
	for i, q := range l.questions[:min(len(l.questions), maxAnswers)] {
		result := "wrong"
		switch {
		case q.answer == "":
			result = "not settled"
		case q.guess == "":
			result = "skipped"
		case q.guess == q.answer:
			result = "right"
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), safeSentence(q.text), safeName(cmp.Or(q.guess, "none")), safeName(q.answer), result})
	}
	d.table([]column{{"No.", numeric}, {"Question", prose}, {"Prediction", prose}, {"Answer", prose}, {"Result", instant}}, rows)
	if len(rows) < len(l.questions) {
		d.note("These are the first %d of %s questions.", len(rows), text.Number(len(l.questions)))
	}
	if l.last.Kind != input.CueDone {
		d.note("The lesson was not finished: the recording ends at caption %d of %d.", l.last.Page, l.last.Pages)
	}
}

func (l *lesson) writeCaptions(d *document, clock clock) {
	if len(l.captions) == 0 {
		return
	}
	var rows [][]string
	for _, e := range l.captions[:min(len(l.captions), maxCaptions)] {
		rows = append(rows, []string{clock.at(e.At.Duration()), text.If(e.Type == group.EventAnswer, "Answer: ") + safeSentence(e.Text)})
	}
	d.section(l.heading("Lesson"), func() {
		d.table([]column{{"Time", instant}, {"Caption", prose}}, rows)
		if len(rows) < len(l.captions) {
			d.note("These are the first %d of %s captions.", len(rows), text.Number(len(l.captions)))
		}
		if l.strayed != nil {
			d.note("At %s the group did not do what the lesson expected, so a caption after that may not hold.", clock.at(l.strayed.At.Duration()))
		}
	})
}
