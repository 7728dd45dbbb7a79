package session_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
	"partiscope/kafka/session"
)

func TestRebalanceStepsStopAtTheRevocations(t *testing.T) {
	c := load(recordingOf(t, first(21, churn(1))))
	where := func() (text string) {
		c.Read(func(state *group.State) {
			r := state.Main().Last()
			text = fmt.Sprint(r.Number, ": ", r.Revoked, " ", c.Events()[len(c.Events())-1])
		})
		return text
	}
	var got []string
	for _, dir := range []int{1, -1} {
		for c.StepRebalance(dir) {
			got = append(got, where())
		}
	}
	stops := []string{"1: 0 A assigned [0, 1, 2, 3]", "2: 4 A revoked  [0, 1, 2, 3]", "3: 4 A revoked  [0, 1]"}
	if want := []string{stops[0], stops[1], stops[2], stops[1], stops[0]}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachRebalanceIsOneStepAcrossAChangeOfGroup(t *testing.T) {
	inputs := inputsIn("../record/testdata/v1/watch.jsonl")
	want := 0
	for _, e := range eventsOf(inputs) {
		if e.Type == group.EventRebalance {
			want += 2
		}
	}
	c, got := load(recordingOf(t, slices.Concat(inputs, inputs))), 0
	for c.StepRebalance(1) {
		got++
	}
	if got != want || want == 0 {
		t.Errorf("got %d steps, want %d", got, want)
	}
}

func TestLoadOfNothingAndOfDamage(t *testing.T) {
	path := recordingOf(t, nil)
	c := load(path)
	if c.Seek(time.Hour); c.Now() != 0 || c.StepEvent(1) || c.StepRebalance(-1) {
		t.Errorf("moved in an empty recording, to %v", c.Now())
	}
	if err := os.WriteFile(path, append(must(os.ReadFile(path)), "oops\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
	r := must(record.Open(path))
	defer r.Close()
	if _, err := session.Load(r); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestPauseHoldsThePictureAndCanFollowTheRun(t *testing.T) {
	s := session.New(nil)
	s.KeepHistory()
	inputs := first(400, churn(1000))
	feedAll(s, inputs[:100])
	c := s.Pause()
	var paused, live string
	s.Read(func(state *group.State) { paused = picture(state) })
	pausedAt := c.Now()
	for chunk := range slices.Chunk(inputs[100:], 50) {
		follower := s.Pause()
		feedAll(s, chunk)
		if !follower.StepEvent(1) {
			t.Fatal("cannot step into what came after the pause")
		}
	}
	feedAll(s, []input.Timed{{}})
	s.Read(func(state *group.State) { live = picture(state) })
	s.Close()
	if pictureAt(c) != paused {
		t.Error("the paused picture changed")
	}
	if c.Seek(s.Now()); pictureAt(c) != live {
		t.Errorf("at the end, got\n%s\nwant\n%s", pictureAt(c), live)
	}
	if c.Seek(pausedAt); pictureAt(c) != paused {
		t.Errorf("back at the pause, got\n%s\nwant\n%s", pictureAt(c), paused)
	}
}
