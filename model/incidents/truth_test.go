package incidents

import "fmt"

const (
	// callbackReach is how far from a rebalance a callback may be and still belong to it.
	// A static member's return can end a pause with no rebalance at all.
	callbackReach = 10.0
	// rounding is what the JSON's decimals may take from a bound.
	rounding = 0.05
)

// pause is a time in which nobody read a partition.
type pause struct{ from, to float64 }

// pauses run from when a partition's owner stopped reading until the next assigned callback that has it.
// Every staged hang outlasts the poll interval, and so ends in an eviction.
func (j journal) pauses() (list []pause) {
	owners, stopped := map[string]string{}, map[string]float64{}
	stop := func(e entry, partition string) {
		// An evicted member hears late of its loss, when the partition may be another's.
		if _, already := stopped[partition]; !already && owners[partition] == e.Process {
			stopped[partition] = e.T
		}
	}
	for _, e := range j {
		switch e.What {
		case "assigned":
			for _, p := range e.Partitions {
				if from, was := stopped[p]; was {
					list = append(list, pause{from, e.T})
				}
				owners[p] = e.Process
				delete(stopped, p)
			}
		case "revoked", "lost":
			for _, p := range e.Partitions {
				stop(e, p)
			}
		case "kill", "freeze", "hang", "closed":
			for p := range owners {
				stop(e, p)
			}
		}
	}
	return list
}

// cost is a rebalance as told, with what the callbacks say that it cost.
type cost struct {
	event
	truth float64
}

func (c cost) inBounds() bool {
	return c.PausedMin-rounding <= c.truth && c.truth <= c.PausedMax+rounding
}

func (c cost) String() string {
	start, end := c.span()
	return fmt.Sprintf("rebalance #%d (%s) from %.1f to %.1f s: truth %.2f, bounds %.2f to %.2f, estimate %.2f",
		c.Number, c.Trigger, start, end, c.truth, c.PausedMin, c.PausedMax, c.Paused)
}

// costs gives each pause to the rebalance nearest to its end. Stray is the sum of those near none.
func costs(log journal, said events) (list []cost, stray float64) {
	for _, e := range said.ofType("rebalance") {
		list = append(list, cost{event: e})
	}
	for _, p := range log.pauses() {
		if p.to < 0 {
			continue
		}
		var nearest *cost
		least := callbackReach
		for i := range list {
			start, end := list[i].span()
			if distance := max(start-p.to, p.to-end, 0); distance < least {
				nearest, least = &list[i], distance
			}
		}
		if nearest == nil {
			stray += p.to - p.from
			continue
		}
		nearest.truth += p.to - max(p.from, 0) // a cost counts from when the watch began
	}
	return list, stray
}
