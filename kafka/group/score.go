package group

import (
	"cmp"
	"time"
)

// Score adds up what all of a group's rebalances have cost. Its JSON form is a
// public interface.
type Score struct {
	Group      string  `json:"group"`
	Mode       Mode    `json:"mode"`
	Assignor   string  `json:"assignor"`
	Rebalances int     `json:"rebalances"`
	Revoked    int     `json:"revoked"`
	Lost       int     `json:"lost"`
	Moved      int     `json:"moved"`
	Paused     Seconds `json:"paused_partition_s"`
	// Settling is the time spent rebalancing.
	Settling   Seconds `json:"settle_s"`
	PeakLag    int64   `json:"peak_lag"`
	Duplicates int64   `json:"duplicates"`
	Skipped    int64   `json:"skipped,omitempty"`
	OutOfOrder int64   `json:"out_of_order,omitempty"`
}

func (s *Score) add(r *Rebalance, now time.Duration) {
	s.Rebalances++
	s.Revoked += r.Revoked
	s.Lost += r.Lost
	s.Moved += r.Moved
	s.Paused += Seconds(r.Paused(now))
	s.Settling += Seconds(r.Duration(now))
}

// Score is the group's score so far, with the rebalance under way.
func (g *Group) Score(now time.Duration) Score {
	score := g.closed
	if untold := cmp.Or(g.Open(), g.unpublished); untold != nil {
		score.add(untold, now)
	}
	score.Group, score.Mode, score.Assignor = g.Name, g.Setup.Mode, g.Assignor
	score.PeakLag, score.Duplicates = g.peakLag, g.Duplicates
	score.Skipped, score.OutOfOrder = g.Skipped, g.OutOfOrder
	return score
}

// Scores lists the score of each group.
func (s *State) Scores(now time.Duration) []Score {
	scores := make([]Score, len(s.Groups))
	for i, g := range s.Groups {
		scores[i] = g.Score(now)
	}
	return scores
}
