package group

import (
	"fmt"
	"slices"
	"time"
)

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
	// Tally counts the predictions that have been settled.
	Tally Tally
	// Attempt is set from the start of a challenge to the scenario's end.
	Attempt *Attempt
}

// Tally is a learner's score in a lesson. Its JSON form is a public interface.
type Tally struct {
	// Questions counts all of the lesson's, whether or not they have been asked yet.
	Questions int `json:"questions"`
	Answered  int `json:"answered"`
	Right     int `json:"right"`
}

// Settle counts a prediction, if one was made.
func (t *Tally) Settle(guess, answer string) {
	if guess != "" {
		t.Answered++
	}
	if guess == answer {
		t.Right++
	}
}

func (t Tally) String() string {
	text := fmt.Sprintf("%d of %d right", t.Right, t.Questions)
	if t.Answered < t.Questions {
		text += fmt.Sprintf(", %d not answered", t.Questions-t.Answered)
	}
	return text
}

// Prediction is the part of an Event that tells what a learner had answered.
type Prediction struct {
	Guess   string `json:"guess"`
	Correct bool   `json:"correct"`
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

	CueChallenge CueKind = "challenge"
	CueMove      CueKind = "move"
	CueHint      CueKind = "hint"
	CueOutcome   CueKind = "outcome"
)

func (s *State) applyCue(c *Cue) {
	s.noteTalk(c)
	s.Cue = c
	if c.Attempt != nil {
		s.applyAttempt(c.Kind, c.Attempt)
	}
	switch c.Kind {
	case CueSay:
		if c.Answer != "" {
			e := Event{Type: EventAnswer, Text: c.Answer}
			if c.Guess != "" {
				e.Prediction = &Prediction{c.Guess, c.Guess == c.Answer}
			}
			s.emit(e)
		}
		s.emit(Event{Type: EventSay, Text: c.Caption})
	case CueAsk:
		s.emit(Event{Type: EventAsk, Text: c.Caption, Choices: c.Choices})
	case CueMet, CueUnmet:
		// It is for the scenario's author, so it is printed but not kept for the screen.
		check := &Check{Met: c.Kind == CueMet, Wanted: c.Wanted, Seen: c.Seen}
		s.fresh = append(s.fresh, Event{At: Seconds(s.Now), Type: EventExpect, Check: check})
	case CueDone:
		e := Event{Type: EventDone, Text: c.Title}
		if c.Tally.Answered > 0 {
			e.Tally = &c.Tally
		}
		s.emit(e)
	}
}

// noteTalk looks back on a wait that the next cue ends, for its quiet last part.
func (s *State) noteTalk(next *Cue) {
	const margin, shortest, kept = 500 * time.Millisecond, 2 * time.Second, 100
	waited := s.Cue != nil && s.Cue.Waits
	if !waited {
		s.waitingSince = s.Now
	}
	if !waited || next.Waits {
		return
	}
	quiet := s.waitingSince
	for _, g := range s.Groups {
		if last := g.Last(); last != nil {
			quiet = max(quiet, last.Start+last.Duration(s.Now))
		}
		if n := len(g.Marks); n > 0 {
			quiet = max(quiet, g.Marks[n-1].At)
		}
	}
	if talk := (Stretch{quiet + margin, s.Now - margin}); talk.To-talk.From >= shortest {
		s.Talks = keepLast(append(slices.Clip(s.Talks), talk), kept) // clones share the old array
	}
}
