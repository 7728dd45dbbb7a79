package report_test

import (
	"strings"
	"testing"
	"time"

	"partiscope/kafka/input"
)

// homework is a lesson of four questions: one right, one wrong, one skipped, and one
// that the recording ends in. Its cues have a score only if scored is set.
func homework(scored bool) *script {
	s := newScript().play(input.Setup{Group: "nums", Mode: input.ModeEager, Assignor: "range"})
	c := input.Cue{Title: "Sharing", Pages: 9, Tally: input.Tally{Questions: 4}}
	feed := func(kind input.CueKind) {
		cue := c
		if cue.Kind = kind; !scored {
			cue.Tally = input.Tally{}
		}
		s.now += time.Second
		s.feed(input.Timed{Input: &cue})
	}
	for i, chosen := range []int{2, 1, 0, 1} {
		c.Page, c.Caption, c.Choices, c.Answer, c.Guess = 2*i+1, "80% go to A. Who gets the rest?", []string{"Nobody", "B"}, "", ""
		feed(input.CueAsk)
		c.Chosen, c.Wanted = chosen, "counts [2, 2, 1]"
		feed(input.CueAct)
		feed(input.CueMet)
		if i == 3 {
			break
		}
		c.Page, c.Caption, c.Answer, c.Guess = c.Page+1, `They own [2, 2, 1], and that is "fair"!`, "B", []string{"", "Nobody", "B"}[chosen]
		c.Choices, c.Chosen = nil, 0
		c.Tally.Settle(c.Guess, c.Answer)
		feed(input.CueSay)
	}
	return s
}

func TestALessonsAnswersComeFirst(t *testing.T) {
	for _, scored := range []bool{true, false} {
		s := homework(scored)
		text := s.markdown(t)
		says(t, text, "## Answers: Sharing\n\n**Score: 1 of 4 right, 2 not answered.**",
			"| 1 | 80% go to A. Who gets the rest? | B | B | right |", "| Nobody | B | wrong |", "| none | B | skipped |",
			"| Nobody |  | not settled |", "ends at caption 7 of 9", "They own `[2, 2, 1]`, and that is \"fair\"!")
		says(t, s.html(t), `<p class="lead">Score: 1 of 4 right, 2 not answered.</p>`, ">wrong</td>")
		if strings.Index(text, "## Answers") > strings.Index(text, "## Summary") || strings.Contains(text, "counts") && strings.Contains(text, "xpected") {
			t.Errorf("the answers are not first, or an expectation is told:\n%s", text)
		}
	}
}

func TestALessonWithNoPredictionsHasNoScore(t *testing.T) {
	s := comparison()
	s.feed(input.Timed{Input: &input.Cue{Kind: input.CueUnmet, Wanted: "counts [2, 2]", Tally: input.Tally{Questions: 2}}})
	text := s.markdown(t)
	says(t, text, "did not do what the lesson expected")
	if strings.Contains(text, "Score") || strings.Contains(text, "[2, 2]") {
		t.Errorf("it has a score or an expectation:\n%s", text)
	}
}
