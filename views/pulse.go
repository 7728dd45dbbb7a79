package views

import (
	"cmp"
	"time"

	"partiscope/kafka/exchange"
	"partiscope/kafka/group"
	"partiscope/views/internal/ui"
)

// signs are the marks beside a member's name, in at most w cells: the leader's star, and
// a heart while its heartbeats are answered.
func signs(s *screen, m *group.Member, w int) (line ui.Line) {
	wire, style := s.group.WireOf(m), s.memberStyle(m)
	if wire.Leader {
		line = append(line, style.Of("★"))
	}
	if beating, lit := pulse(s, m, wire); beating && lit {
		line = append(line, style.Of("♥"))
	} else if beating {
		line = append(line, s.Theme.dim.Of("♡"))
	}
	if len(line) > 0 && len(line) < w {
		line = append(ui.Line{ui.Space}, line...)
	}
	return line[:min(len(line), max(w, 0))]
}

// pulse says whether a member's heartbeats go on, and whether its heart is lit. Slow
// ones light it each. Fast ones would flicker, so it turns after each half second's worth.
func pulse(s *screen, m *group.Member, wire exchange.Status) (beating, lit bool) {
	const blink = 500 * time.Millisecond
	if wire.Heartbeats == 0 || m.Silent() || m.Expired || m.Phase == group.Gone || m.Phase == group.Evicted {
		return false, false
	}
	// An outside classic client does not say how often it beats. Kafka advises a third of its session.
	every := cmp.Or(wire.HeartbeatInterval, m.Timing.Heartbeat, wire.SessionTimeout/3, blink)
	quiet := s.Now - wire.LastHeartbeat
	if every > blink {
		return quiet < every+2*blink, quiet < blink || s.NoFlash
	}
	return quiet < every+2*blink, wire.Heartbeats/int64(blink/every)%2 == 0 || s.NoFlash
}
