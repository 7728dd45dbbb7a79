package record

import (
	"time"

	"partiscope/kafka/input"
)

// These types are part of the file format, as those of format.go are.

type attempt struct {
	Goal       text          `json:"goal,omitempty"`
	Targets    []target      `json:"targets,omitempty"`
	Hold       time.Duration `json:"hold_ns,omitempty"`
	Figures    []figure      `json:"figures,omitempty"`
	Moves      []text        `json:"moves,omitempty"`
	Hint       text          `json:"hint,omitempty"`
	HintNumber int           `json:"hint_number,omitempty"`
	HintsTaken int           `json:"hints_taken,omitempty"`
	Hints      int           `json:"hints,omitempty"`
	Solution   bool          `json:"solution,omitempty"`
	Won        bool          `json:"won,omitempty"`
	Lost       bool          `json:"lost,omitempty"`
}

type target struct {
	Wanted text `json:"wanted,omitempty"`
	Seen   text `json:"seen,omitempty"`
	Met    bool `json:"met,omitempty"`
}

type figure struct {
	Name  text     `json:"name"`
	Value float64  `json:"value"`
	Par   *float64 `json:"par,omitempty"`
	Limit *float64 `json:"limit,omitempty"`
}

func encodeAttempt(a *input.Attempt) *attempt {
	if a == nil {
		return nil
	}
	return &attempt{
		Goal: textOf(a.Goal), Hold: a.Hold, Moves: each(a.Moves, textOf),
		Targets: each(a.Targets, func(t input.Target) target { return target{textOf(t.Wanted), textOf(t.Seen), t.Met} }),
		Figures: each(a.Figures, func(f input.Figure) figure { return figure{textOf(f.Name), f.Value, f.Par, f.Limit} }),
		Hint:    textOf(a.Hint), HintNumber: a.HintNumber, HintsTaken: a.HintsTaken, Hints: a.Hints,
		Solution: a.Solution, Won: a.Won, Lost: a.Lost,
	}
}

func (a *attempt) decode() *input.Attempt {
	if a == nil {
		return nil
	}
	return &input.Attempt{
		Goal: a.Goal.raw(), Hold: a.Hold, Moves: each(a.Moves, text.raw),
		Targets: each(a.Targets, target.decode), Figures: each(a.Figures, figure.decode),
		Hint: a.Hint.raw(), HintNumber: a.HintNumber, HintsTaken: a.HintsTaken, Hints: a.Hints,
		Solution: a.Solution, Won: a.Won, Lost: a.Lost,
	}
}

func (t target) decode() input.Target {
	return input.Target{Wanted: t.Wanted.raw(), Seen: t.Seen.raw(), Met: t.Met}
}

func (f figure) decode() input.Figure {
	return input.Figure{Name: f.Name.raw(), Value: f.Value, Par: f.Par, Limit: f.Limit}
}
