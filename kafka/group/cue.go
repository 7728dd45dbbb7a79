package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// Prediction is the part of an Event that tells what a learner had answered.
type Prediction struct {
	Guess   string `json:"guess"`
	Correct bool   `json:"correct"`
}

func (s *State) applyCue(c *input.Cue) {
	s.noteTalk(c)
	s.Cue = c
	if c.Attempt != nil {
		s.applyAttempt(c.Kind, c.Attempt)
	}
	switch c.Kind {
	case input.CueSay:
		if c.Answer != "" {
			e := Event{Type: EventAnswer, Text: c.Answer}
			if c.Guess != "" {
				e.Prediction = &Prediction{c.Guess, c.Guess == c.Answer}
			}
			s.emit(e)
		}
		s.emit(Event{Type: EventSay, Text: c.Caption})
	case input.CueAsk:
		s.emit(Event{Type: EventAsk, Text: c.Caption, Choices: c.Choices})
	case input.CueMet, input.CueUnmet:
		// It is for the scenario's author, so it is printed but not kept for the screen.
		check := &Check{Met: c.Kind == input.CueMet, Wanted: c.Wanted, Seen: c.Seen}
		s.fresh = append(s.fresh, Event{At: text.Seconds(s.Now), Type: EventExpect, Check: check})
	case input.CueDone:
		e := Event{Type: EventDone, Text: c.Title}
		if c.Tally.Answered > 0 {
			e.Tally = &c.Tally
		}
		s.emit(e)
	}
}

// noteTalk looks back on a wait that the next cue ends, for its quiet last part.
func (s *State) noteTalk(next *input.Cue) {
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
