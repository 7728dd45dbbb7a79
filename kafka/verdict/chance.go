package verdict

import (
	"math"
	"time"
)

// This file says how far chance alone can put a head start off. Each rests on two counts,
// the backlog and what has come since, and with little traffic both are small.

// arrivals sums up how many messages came in each rateWindow.
type arrivals struct{ windows, sum, squares float64 }

func (a *arrivals) add(n float64) { a.windows, a.sum, a.squares = a.windows+1, a.sum+n, a.squares+n*n }

// scatter is 1 if messages come at random, and near 0 if they come like clockwork.
func (r *review) scatter() float64 {
	var variance, mean float64
	for _, p := range r.partitions {
		if a := p.arrivals; a.windows >= 2 {
			variance, mean = variance+(a.squares-a.sum*a.sum/a.windows)/(a.windows-1), mean+a.sum/a.windows
		}
	}
	if mean == 0 {
		return 1
	}
	return min(max(variance/mean, 0), 1)
}

// mayBeChance reports whether two partitions can have stopped together for all that
// their head starts differ.
func (r *review) mayBeChance(a, b *partition, scatter float64) bool {
	const deviations = 3
	variance := func(p *partition) float64 {
		seen := p.Inflow * min(r.now-r.firstLook, time.Minute).Seconds()
		return scatter * math.Pow(p.headStart().Seconds(), 2) * (1/max(float64(p.wait.earlier), 1) + 1/max(seen, 1))
	}
	return (r.stoodFor(a) - r.stoodFor(b)).Seconds() <= deviations*math.Sqrt(variance(a)+variance(b))
}
