package views

import (
	"time"

	"partiscope/kafka/group"
)

// cutSign stands on a time axis where a lesson's pause at a caption was left out.
const cutSign = "//"

// timeCuts are the stretches, in order, that the charts leave out. Drawn time is the
// time that remains.
type timeCuts []group.Stretch

func (cs timeCuts) drawn(at time.Duration) time.Duration {
	drawn := at
	for _, c := range cs {
		drawn -= max(min(at, c.To)-c.From, 0)
	}
	return drawn
}

// actual undoes drawn.
func (cs timeCuts) actual(drawn time.Duration) time.Duration {
	for _, c := range cs {
		if drawn > c.From {
			drawn += c.To - c.From
		}
	}
	return drawn
}

// drawnAge is how long ago a moment was, as the charts show it.
func (s *screen) drawnAge(at time.Duration) time.Duration {
	pauses := timeCuts(s.state.Lesson.CaptionPauses)
	return pauses.drawn(s.Now) - pauses.drawn(at)
}
