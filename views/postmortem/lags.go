package postmortem

import (
	"time"

	"partiscope/kafka/group"
)

// lags is the group's total lag over time, and each partition's worst.
type lags struct {
	samples []sample
	highest sample
	peaks   map[group.TP]peak
}

type sample struct {
	at time.Duration
	group.Total
}

type peak struct {
	group.TP
	at    time.Duration
	lag   int64
	owner string
}

func (l *lags) look(g *group.Group, now time.Duration) {
	s := sample{now, g.Lag}
	l.samples = append(l.samples, s)
	if s.Counted > 0 && (l.highest.Counted == 0 || s.Sum > l.highest.Sum) {
		l.highest = s
	}
	for _, row := range g.Rows {
		if lag := row.Lag().N; lag > 0 && lag > l.peaks[row.TP].lag {
			l.peaks[row.TP] = peak{row.TP, now, lag, ownerOf(g, row)}
		}
	}
}

func ownerOf(g *group.Group, row *group.Row) string {
	switch {
	case !g.OwnersKnown() || !g.Consumes():
		return unknown
	case row.Owner == nil:
		return "no owner"
	}
	return row.Owner.Label
}
