package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func TestACaptionPauseIsOnlyTheQuietEndOfAWait(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	say := func(waits bool) { s.feed(input.Timed{Input: &input.Cue{Kind: input.CueSay, Waits: waits}}) }
	say(true)
	s.after(2 * time.Second)
	say(false)
	s.want("after a short wait", len(s.Lesson.CaptionPauses), 0)

	say(true)
	s.after(5*time.Second).report("A", input.ReportFrozen)
	frozen := s.now
	s.after(10 * time.Second)
	say(false)
	s.want("after a long one", s.Lesson.CaptionPauses, []group.Stretch{{From: frozen + 500*ms, To: s.now - 500*ms}})
}
