package report

import (
	"cmp"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/views/internal/format"
)

// lags is the group's total lag over time, and each partition's worst.
type lags struct {
	samples []sample
	highest sample
	peaks   map[input.TopicPartition]peak
}

type sample struct {
	at time.Duration
	group.Total
}

type peak struct {
	input.TopicPartition
	at    time.Duration
	lag   int64
	owner string
}

func (l *lags) update(g *group.Group, now time.Duration) {
	s := sample{now, g.Lag}
	l.samples = append(l.samples, s)
	if s.Counted > 0 && (l.highest.Counted == 0 || s.Sum > l.highest.Sum) {
		l.highest = s
	}
	for _, row := range g.Partitions {
		if lag := row.Lag().N; lag > 0 && lag > l.peaks[row.TopicPartition].lag {
			l.peaks[row.TopicPartition] = peak{row.TopicPartition, now, lag, holdersOf(g, row)}
		}
	}
}

// firstAt is the time of the first reading, or zero.
func (l *lags) firstAt() time.Duration {
	if len(l.samples) == 0 {
		return 0
	}
	return l.samples[0].at
}

func (l *lags) highestIn(s group.Stretch) (highest sample) {
	for _, sample := range l.samples {
		if sample.at >= s.From && sample.at <= s.To && sample.Sum > highest.Sum {
			highest = sample
		}
	}
	return highest
}

// holdersOf names the last owner of a partition that a rebalance has left with none.
func holdersOf(g *group.Group, row *group.Partition) string {
	if !g.OwnersKnown() || !g.Consumes() {
		return unknown
	}
	labels := format.Labels(row.Holders())
	if len(labels) == 0 && g.Open() != nil && row.Previous != nil {
		return "none, after " + row.Previous.Label
	}
	return cmp.Or(text.Names(labels, "members"), "no owner")
}
