package group

import "partiscope/kafka/input"

// Outcome is the part of an Event that tells how a challenge ended.
type Outcome struct {
	Won      bool           `json:"won"`
	Rating   string         `json:"rating,omitempty"`
	Figures  []input.Figure `json:"figures"`
	Hints    int            `json:"hints"`
	Solution bool           `json:"solution,omitempty"`
}

// applyAttempt tells of a cue that is about a challenge.
func (s *State) applyAttempt(kind input.CueKind, a *input.Attempt) {
	switch {
	case kind == input.CueChallenge:
		s.emit(Event{Type: EventChallenge, Text: a.Goal})
	case kind == input.CueMove && len(a.Moves) > 0:
		s.emit(Event{Type: EventMove, Text: a.Moves[len(a.Moves)-1]})
	case kind == input.CueHint:
		s.emit(Event{Type: EventHint, Text: a.Hint})
	case kind == input.CueOutcome:
		s.emit(Event{Type: EventOutcome, Text: a.Verdict(), Outcome: &Outcome{a.Won, a.Rating(), a.Figures, a.HintsTaken, a.Solution}})
	}
}
