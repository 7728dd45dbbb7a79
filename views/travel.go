package views

import (
	"fmt"
	"time"
)

// Travel says where in a history the picture is, when it is not live.
type Travel struct {
	From, To time.Duration
	// Speed is that of a replay, and zero in a live run. Playing means that
	// the picture moves.
	Speed   float64
	Playing bool
}

// travelBar shows that the picture is not live, and where it lies in the history.
func (s *screen) travelBar(a area) {
	t, travel := s.Theme, s.Travel
	badge, end := span{" PAUSED ", t.warn.reversed()}, "live "+s.clock(travel.To)
	if travel.Speed > 0 {
		end = s.clock(travel.To)
		switch {
		case travel.Playing:
			badge = span{" REPLAY ", t.calm.bolder().reversed()}
		case s.Now >= travel.To:
			badge = span{" THE END ", t.calm.bolder().reversed()}
		}
	}
	x := a.spans(0, 0, badge)
	if travel.Speed > 0 {
		x = a.spans(x, 0, span{fmt.Sprintf(" %g×", travel.Speed), t.text})
	}
	now := s.clock(s.Now)
	x = a.spans(x+1+max(0, len(s.clock(travel.To))-len(now)), 0, span{now, t.strong})
	bar := a.sub(x+1, 0, a.w-x-width(end)-2, 1)
	if bar.w < 4 {
		return
	}
	a.right(0, span{end, t.dim})
	at := bar.w - 1
	if travel.To > travel.From {
		at = int(min(max(float64(s.Now-travel.From)/float64(travel.To-travel.From), 0), 1) * float64(at))
	}
	bar.fill(0, "─", t.faint)
	bar.sub(0, 0, at, 1).fill(0, "━", t.calm)
	bar.put(at, 0, "●", t.calm.bolder())
}
