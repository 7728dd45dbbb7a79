package report

import (
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// writeAttempt tells how a challenge went.
func (l *lesson) writeAttempt(d *document, clock clock, a *input.Attempt) {
	if a.Over() {
		d.add(block{Lead: safeSentence(a.Verdict())})
	} else {
		d.add(block{Lead: "Not finished: the recording ends before the goal was met."})
	}
	if a.Solution {
		d.add(block{Warning: "The challenge's own solution made these moves, and no learner."})
	}
	d.text("The goal: %s", safeSentence(a.Goal))
	optional := func(n *float64) string {
		if n == nil {
			return "none"
		}
		return input.FormatFigure(*n)
	}
	var rows [][]string
	for _, f := range a.Figures {
		rows = append(rows, []string{safeName(f.Label()), input.FormatFigure(f.Value), optional(f.Par), optional(f.Limit)})
	}
	if len(rows) > 0 {
		d.table([]column{{"Cost", prose}, {"Spent", numeric}, {"Par", numeric}, {"Limit", numeric}}, rows)
	}
	rows = nil
	for _, e := range l.moves[:min(len(l.moves), maxMoves)] {
		rows = append(rows, []string{clock.at(e.At.Duration()), text.If(e.Type == group.EventHint, "Took a hint: ") + safeSentence(e.Text)})
	}
	if len(rows) == 0 {
		d.text("No move was made.")
		return
	}
	d.table([]column{{"Time", instant}, {"Move", prose}}, rows)
	if len(rows) < len(l.moves) {
		d.note("These are the first %d of %s.", len(rows), text.Number(len(l.moves)))
	}
}
