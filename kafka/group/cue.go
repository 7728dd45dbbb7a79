package group

// Cue is where a scenario stands. It is sent whole whenever a part of it changes.
type Cue struct {
	Kind  CueKind
	Title string
	// Page numbers the questions and the captions that wait, from 1 to Pages.
	Page, Pages int
	// Caption is the last thing said or asked.
	Caption string
	// Choices belong to a question, and Chosen is the user's, from 1, or zero.
	Choices []string
	Chosen  int
	// Answer settles the last question on the caption after it. Guess is what
	// the user had chosen, if anything.
	Answer, Guess string
	// Wanted and Seen describe the expectation that is being waited for.
	Wanted, Seen string
	// Waits is set while the scenario waits for the user's key.
	Waits bool
	// View and Group are what the scenario last asked to have on the screen.
	View, Group string
}

// CueKind says what a cue is about.
type CueKind string

// The kinds of cue. CueAct is any step that has nothing to tell.
const (
	CueSay   CueKind = "say"
	CueAsk   CueKind = "ask"
	CueAct   CueKind = "act"
	CueMet   CueKind = "met"
	CueUnmet CueKind = "unmet"
	CueDone  CueKind = "done"
)

func (s *State) applyCue(c *Cue) {
	s.Cue = c
	switch c.Kind {
	case CueSay:
		if c.Answer != "" {
			s.emit(Event{Type: EventAnswer, Text: c.Answer})
		}
		s.emit(Event{Type: EventSay, Text: c.Caption})
	case CueAsk:
		s.emit(Event{Type: EventAsk, Text: c.Caption, Choices: c.Choices})
	case CueMet, CueUnmet:
		s.emit(Event{Type: EventExpect, Check: &Check{Met: c.Kind == CueMet, Wanted: c.Wanted, Seen: c.Seen}})
	case CueDone:
		s.emit(Event{Type: EventDone, Text: c.Title})
	}
}
