package lesson

import (
	"time"

	"partiscope/kafka/group"
)

// baseline is what the costs in captions and expectations count from: the last say or ask.
type baseline struct {
	at time.Duration
	// scores are by each group's first name.
	scores map[string]group.Score
}

// reset has costs count from that State.
func (b *baseline) reset(s *group.State) {
	b.at, b.scores = s.Now, map[string]group.Score{}
	for _, g := range s.Groups {
		b.scores[g.FirstName] = g.Score(s.Now)
	}
}

// costSince is what the group's rebalances have cost since the baseline.
func (b *baseline) costSince(s *group.State, g *group.Group) group.Score {
	now, before := g.Score(s.Now), b.scores[g.FirstName]
	return group.Score{
		Rebalances: now.Rebalances - before.Rebalances, Revoked: now.Revoked - before.Revoked, Lost: now.Lost - before.Lost,
		Moved: now.Moved - before.Moved, Paused: now.Paused - before.Paused, Settling: now.Settling - before.Settling,
	}
}
