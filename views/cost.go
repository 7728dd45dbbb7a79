package views

import (
	"fmt"
	"strings"
	"time"

	"partiscope/kafka/group"
)

const costSeparator = " · "

// cost sums a rebalance up, so far or in all.
func (s *screen) cost(r *group.Rebalance) string {
	parts := []string{"So far " + ticking(r.Duration(s.Now))}
	if r.Settled {
		parts[0] = "Took " + duration(r, s.Now)
	}
	if r.Partial {
		parts[0] = "Of what was seen"
	}
	if r.Revoked > 0 || r.Lost == 0 {
		parts = append(parts, number(r.Revoked)+" revoked")
	}
	if r.Lost > 0 {
		parts = append(parts, number(r.Lost)+" lost")
	}
	if r.Settled {
		parts = append(parts, number(r.Moved)+" moved")
	}
	parts = append(parts, paused(r, s.Now)+" partition-s paused")
	if r.CausedBy(group.CauseVanished) {
		parts[len(parts)-1] += ", more if it died"
	}
	if r.Duplicates > 0 {
		parts = append(parts, number(r.Duplicates)+" processed twice")
	}
	// Somebody is always last, which is news only if it took unusually long.
	if r.Settled && r.Waited > s.state.Setup.RevokeTime+time.Second/2 {
		parts = append(parts, "waited "+seconds(r.Waited)+" for "+r.WaitedFor)
	}
	return strings.Join(parts, costSeparator)
}

func duration(r *group.Rebalance, now time.Duration) string {
	if r.Partial {
		return "?"
	}
	if r.Estimated {
		return "~" + ticking(max(r.Duration(now), 100*time.Millisecond)) // polls cannot tell less
	}
	return seconds(max(r.Duration(now), time.Millisecond))
}

func paused(r *group.Rebalance, now time.Duration) string {
	text := fmt.Sprintf("%.1f", r.Paused(now).Seconds())
	if r.Estimated {
		return "~" + text
	}
	return text
}
