package lesson

import (
	"errors"
	"regexp"
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
)

// This file keeps a comparison's table and its captions on the same count.

func zeroScore(v value) []lab.Action {
	if !v.empty() {
		v.check(errors.New("want nothing after it"))
	}
	return []lab.Action{{Kind: lab.ZeroScore}}
}

var costFigure = regexp.MustCompile(`\{(revoked|moved|rebalances|took|paused)\}`)

// withZeroes sets the score to zero wherever a caption's costs count from.
func withZeroes(steps []Step) []Step {
	tellsCosts := false
	for i, step := range slices.Backward(steps) {
		var text string
		if step.Say != nil {
			text = step.Say.Text
		} else if step.Ask != nil {
			text = step.Ask.Text
		}
		if waits := step.Ask != nil || step.Say != nil && step.Say.Waits; waits && tellsCosts {
			steps, tellsCosts = slices.Insert(steps, i+1, Step{Line: step.Line, Actions: []lab.Action{{Kind: lab.ZeroScore}}}), false
		}
		tellsCosts = tellsCosts || costFigure.MatchString(text)
	}
	return steps
}

func onlyZeroes(step Step) bool {
	return len(step.Actions) == 1 && step.Actions[0].Kind == lab.ZeroScore
}

// told is the score that a caption tells of. In a comparison it is the table's.
func (s *snapshot) told() group.Score {
	if s.state.Setup.Compare {
		return s.group.ScoreSinceZero(s.state.Now)
	}
	told := s.cost
	told.Duplicates = s.group.Duplicates
	return told
}
