package gate

import (
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// Status is how a group stands against the conditions at one moment.
type Status struct {
	// State is empty, and Members nil, while the group cannot be seen.
	State   string
	Members *int
	// Stable is how long it has been seen to be settled.
	Stable time.Duration
	Lag    input.Offset
	// lagAtMost is what a limit was compared with, where the lag itself is not known.
	lagAtMost input.Offset
	// Unread are the topics that a limit on lag leaves out, since no member reads them.
	Unread []string
	Unmet  []Unmet
}

func (s *Status) add(condition Condition, text string) {
	s.Unmet = append(s.Unmet, Unmet{condition, text})
}

// Ready reports whether every condition holds.
func (s Status) Ready() bool { return len(s.Unmet) == 0 }

// String says what does not hold or, if everything does, how the group stands.
func (s Status) String() string {
	var parts []string
	for _, unmet := range s.Unmet {
		parts = append(parts, unmet.Text)
	}
	if !s.Ready() {
		return strings.Join(parts, "; ")
	}
	parts = append(parts, text.Count(*s.Members, "member"))
	if s.Stable >= time.Second {
		parts = append(parts, "stable for "+text.FlagDuration(s.Stable))
	}
	if s.Lag.Known {
		parts = append(parts, "lag "+text.Number(s.Lag.N))
	} else if s.lagAtMost.Known {
		parts = append(parts, "lag at most "+text.Number(s.lagAtMost.N))
	}
	phrase := strings.Join(parts, ", ")
	if len(s.Unread) > 0 {
		phrase += " (the lag leaves out " + text.Names(s.Unread, "topics") + ", which no member reads)"
	}
	return phrase
}

// Progress picks the statuses that are worth a line in a log.
type Progress struct {
	last   Status
	toldAt time.Duration
}

// Due reports whether to tell a status that is not ready. One with other conditions
// unmet or other members is told once the last line has stood for a moment, and the
// rest now and then, so that a CI job is not taken for hung.
func (p *Progress) Due(s Status, now time.Duration) bool {
	const soonest, reminder = 500 * time.Millisecond, 10 * time.Second
	same := slices.EqualFunc(s.Unmet, p.last.Unmet, func(a, b Unmet) bool {
		counts := a.Condition == StableFor || a.Condition == MaxLag || a.Condition == Alive || a.Condition == Visible
		return a.Condition == b.Condition && (counts || a.Text == b.Text)
	}) && s.Stable >= p.last.Stable
	if since := now - p.toldAt; since < soonest || same && since < reminder {
		return false
	}
	p.last, p.toldAt = s, now
	return true
}
