package input

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"partiscope/kafka/text"
)

// Attempt is how a challenge stands. It is part of a Cue, and never changed once sent.
type Attempt struct {
	Goal string
	// Targets are the parts of the goal, which must all be met for as long as Hold.
	Targets []Target
	Hold    time.Duration
	// Figures are the attempt's costs so far, such as its moves, for each cost that has a par or a
	// limit.
	Figures []Figure
	// Moves are the latest, oldest first.
	Moves []string
	// Hint is the one on the screen, and HintNumber its place, from 1, among Hints.
	Hint                          string
	HintNumber, HintsTaken, Hints int
	// Solution means that the scenario's own solution makes the moves.
	Solution  bool
	Won, Lost bool
}

// Target is one condition of a goal. Seen is what there is instead, if that is known.
type Target struct {
	Wanted, Seen string
	Met          bool
}

// Figure is one cost of an attempt. Its JSON form is a public interface.
type Figure struct {
	Name  string   `json:"name"`
	Value float64  `json:"value"`
	Par   *float64 `json:"par,omitempty"`
	Limit *float64 `json:"limit,omitempty"`
}

// The ratings of a challenge that was won.
const (
	UnderPar = "under par"
	AtPar    = "at par"
	OverPar  = "over par"
)

// Over reports whether the challenge is won or lost.
func (a *Attempt) Over() bool { return a.Won || a.Lost }

// Met reports whether every target is met.
func (a *Attempt) Met() bool {
	return !slices.ContainsFunc(a.Targets, func(t Target) bool { return !t.Met })
}

// Rating is over par if any figure is, and otherwise under par if any is.
func (a *Attempt) Rating() string {
	switch {
	case !a.Won:
		return ""
	case slices.ContainsFunc(a.Figures, Figure.OverPar):
		return OverPar
	case slices.ContainsFunc(a.Figures, func(f Figure) bool { return f.Par != nil && f.Value < *f.Par }):
		return UnderPar
	}
	return AtPar
}

// Verdict tells the end in a sentence.
func (a *Attempt) Verdict() string {
	if at := slices.IndexFunc(a.Figures, Figure.OverLimit); at >= 0 {
		f := a.Figures[at]
		return "Lost: " + f.Label() + " went past the limit of " + FormatFigure(*f.Limit) + ", which ends it at once."
	}
	var figures []string
	for _, f := range a.Figures {
		if f.Par != nil {
			figures = append(figures, f.Label()+" "+FormatFigure(f.Value)+" (par "+FormatFigure(*f.Par)+")")
		}
	}
	if a.HintsTaken > 0 {
		figures = append(figures, "with "+text.Count(a.HintsTaken, "hint"))
	}
	if !a.Won {
		return "Lost."
	}
	return "Won " + a.Rating() + ": " + strings.Join(figures, ", ") + "."
}

// OverPar reports whether the figure has a par, and is above it.
func (f Figure) OverPar() bool { return f.Par != nil && f.Value > *f.Par }

// OverLimit reports whether the figure has a limit, and is above it.
func (f Figure) OverLimit() bool { return f.Limit != nil && f.Value > *f.Limit }

// Label is the figure's name for people.
func (f Figure) Label() string {
	return cmp.Or(map[string]string{"paused": "partition-s paused", "out_of_order": "out of order"}[f.Name], f.Name)
}

// FormatFigure writes a figure's value, par or limit.
func FormatFigure(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
