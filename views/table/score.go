package table

import (
	"fmt"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

// Scores is the table that ends a comparison.
func Scores(scores []group.Score) string {
	seconds := func(s text.Seconds) string { return fmt.Sprintf("%.1f", s.Duration().Seconds()) }
	return render(scores, []column[group.Score]{
		{"MODE", func(s group.Score) string { return string(s.Mode) }},
		{"REBALANCES", func(s group.Score) string { return number(s.Rebalances) }},
		{"REVOKED", func(s group.Score) string { return number(s.Revoked) }},
		{"LOST", func(s group.Score) string { return number(s.Lost) }},
		{"MOVED", func(s group.Score) string { return number(s.Moved) }},
		{"PAUSED-S", func(s group.Score) string { return seconds(s.Paused) }},
		{"SETTLE-S", func(s group.Score) string { return seconds(s.Settling) }},
		{"PEAK-LAG", func(s group.Score) string { return number(s.PeakLag) }},
		{"DUPLICATES", func(s group.Score) string { return number(s.Duplicates) }},
	}, func(group.Score) string { return "" })
}
