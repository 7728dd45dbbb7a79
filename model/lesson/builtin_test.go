package lesson_test

import (
	"slices"
	"testing"

	"partiscope/model/lesson"
)

func TestTheLongestChoiceDoesNotGiveTheAnswerAway(t *testing.T) {
	lessons, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range lessons {
		for _, step := range l.Steps {
			if ask := step.Ask; ask != nil {
				right := ask.Choices[ask.Answer-1]
				if !slices.ContainsFunc(ask.Choices, func(other string) bool { return other != right && len(other) >= len(right) }) {
					t.Errorf("%s: %q is the longest of %q", l.Name, right, ask.Choices)
				}
			}
		}
	}
}
