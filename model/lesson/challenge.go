package lesson

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
)

// This file reads the step that hands the keys to the learner.

const (
	maxHints    = 9
	maxGoals    = 8
	maxFigure   = 1e9
	defaultHold = 3 * time.Second
)

// Challenge is a goal for the learner to reach with the playground's keys.
type Challenge struct {
	Goal string
	// The Until expectations must all hold at once, for as long as Hold.
	Until []*Expectation
	Hold  time.Duration
	Hints []string
	// Solution makes the moves when there is no learner.
	Solution []Step
	// figures have their pars and limits, and allowed is what the learner may do.
	figures []input.Figure
	allowed []lab.ActionKind
}

// Challenge returns the scenario's challenge, or nil.
func (s *Scenario) Challenge() *Challenge {
	for _, step := range s.Steps {
		if step.Challenge != nil {
			return step.Challenge
		}
	}
	return nil
}

// attemptCost is what an attempt has come to. Its score counts from the attempt's start.
type attemptCost struct {
	group.Score
	moves int
	took  time.Duration
}

// cost is something that can have a par or a limit.
type cost struct {
	name  string
	value func(attemptCost) float64
}

var costs = []cost{
	{"moves", func(s attemptCost) float64 { return float64(s.moves) }},
	{"seconds", func(s attemptCost) float64 { return math.Floor(s.took.Seconds()) }},
	{"paused", func(s attemptCost) float64 { return math.Round(s.Paused.Duration().Seconds()*10) / 10 }},
	{"rebalances", func(s attemptCost) float64 { return float64(s.Rebalances) }},
	{"revoked", func(s attemptCost) float64 { return float64(s.Revoked) }},
	{"moved", func(s attemptCost) float64 { return float64(s.Moved) }},
	{"duplicates", func(s attemptCost) float64 { return float64(s.Duplicates) }},
	{"skipped", func(s attemptCost) float64 { return float64(s.Skipped) }},
	{"out_of_order", func(s attemptCost) float64 { return float64(s.OutOfOrder) }},
}

func (c *validator) challenge(v value) *Challenge {
	if c.challenged {
		v.fail("a scenario has at most one challenge")
		return nil
	}
	c.challenged = true
	ch := &Challenge{Hold: defaultHold}
	for _, m := range moves {
		if m.usual {
			ch.allowed = append(ch.allowed, m.kinds...)
		}
	}
	var solution value
	v.fields("",
		field{"goal", func(v value) { ch.Goal = v.text(maxCaption) }},
		field{"hold", func(v value) { ch.Hold = v.duration(0, maxWait) }},
		field{"par", func(v value) { ch.readFigures(v, func(f *input.Figure, n float64) { f.Par = &n }) }},
		field{"limit", func(v value) { ch.readFigures(v, func(f *input.Figure, n float64) { f.Limit = &n }) }},
		field{"allow", ch.readAllowed},
		field{"hints", ch.readHints},
		field{"solution", func(v value) { solution, ch.Solution = v, c.steps(v) }},
		// The goal may name a member that the solution adds.
		field{"until", func(v value) {
			for _, item := range v.list() {
				ch.Until = append(ch.Until, c.expectation(item))
			}
			if len(ch.Until) > maxGoals {
				v.fail("until: want at most %d expectations, not %d", maxGoals, len(ch.Until))
			}
		}},
	)
	switch {
	case ch.Goal == "":
		v.fail("a challenge needs a goal, which tells the learner what to do")
	case ch.Until == nil:
		v.fail("a challenge needs until, which says when it is won, as in until: {lag: {max: 10}}")
	case !slices.ContainsFunc(ch.figures, func(f input.Figure) bool { return f.Par != nil }):
		v.fail("a challenge needs a par, as in par: {moves: 2}")
	case ch.Solution == nil:
		v.fail("a challenge needs a solution: a list of steps that wins it")
	}
	ch.checkSolution(solution)
	return ch
}

func (ch *Challenge) readFigures(v value, set func(*input.Figure, float64)) {
	var fields []field
	for _, c := range costs {
		fields = append(fields, field{c.name, func(v value) {
			text, _ := v.scalar()
			n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if inRange := 0 <= n && n <= maxFigure; err != nil || !inRange {
				v.check(errors.New("want a number from 0, such as 2 or 7.5"))
			}
			at := slices.IndexFunc(ch.figures, func(f input.Figure) bool { return f.Name == c.name })
			if at < 0 {
				at, ch.figures = len(ch.figures), append(ch.figures, input.Figure{Name: c.name})
			}
			f := &ch.figures[at]
			set(f, n)
			if f.Par != nil && f.Limit != nil && *f.Limit < *f.Par {
				v.fail("the limit on %s is below its par", c.name)
			}
		}})
	}
	v.fields("moves", fields...)
}

func (ch *Challenge) readAllowed(v value) {
	var names []string
	for _, m := range moves {
		names = append(names, m.name)
	}
	ch.allowed = nil
	for _, item := range v.list() {
		if at := slices.Index(names, choose(item, "move", names)); at >= 0 {
			ch.allowed = append(ch.allowed, moves[at].kinds...)
		}
	}
}

func (ch *Challenge) readHints(v value) {
	for _, item := range v.list() {
		ch.Hints = append(ch.Hints, item.text(maxCaption))
	}
	if len(ch.Hints) > maxHints {
		v.fail("hints: want at most %d, not %d", maxHints, len(ch.Hints))
	}
}

// checkSolution refuses one that a learner could not follow.
func (ch *Challenge) checkSolution(v value) {
	for _, step := range ch.Solution {
		v.line = step.Line
		if step.Say != nil || step.Ask != nil || step.View != nil {
			v.fail("a solution has only actions, wait and expect")
		}
		for _, a := range step.Actions {
			switch name := moveName(a.Kind); {
			case name == "":
				v.fail("this step is no move, so it cannot be in a solution")
			case !slices.Contains(ch.allowed, a.Kind):
				v.fail("the learner may not do this: list %s under allow", name)
			}
		}
	}
}
