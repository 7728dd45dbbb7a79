package session_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
	"partiscope/kafka/record/recordtest"
	"partiscope/kafka/session"
)

func TestSeekShowsWhatWasShownLive(t *testing.T) {
	t.Parallel()
	for name, inputs := range map[string][]input.Timed{
		"real": inputsIn(playFixture), "long": first(8000, churn(50)), "watch": first(600, largeWatch(600)),
		"busy": first(1200, recordtest.BusyWatch(300)),
	} {
		random := rand.New(rand.NewPCG(1, 2))
		want := map[time.Duration]string{}
		var times []time.Duration
		var state group.State
		for i, in := range inputs {
			if state.Apply(in); i == 0 || i == len(inputs)-1 || random.IntN(len(inputs)) < 12 {
				times, want[in.At] = append(times, in.At), picture(&state)
			}
		}
		c := load(recordingOf(t, inputs))
		if from, to := c.Range(); from != inputs[0].At || to != state.Now || c.Now() != from || pictureAt(c) != want[from] {
			t.Errorf("%s: starts at %v in %v to %v", name, c.Now(), from, to)
		}
		for _, i := range random.Perm(len(times)) {
			if c.Seek(times[i]); c.Now() != times[i] || pictureAt(c) != want[times[i]] {
				t.Fatalf("%s at %v: got\n%s\nwant\n%s", name, times[i], pictureAt(c), want[times[i]])
			}
		}
		if c.Seek(1000 * time.Hour); c.Now() != state.Now {
			t.Errorf("%s: went past the end, to %v", name, c.Now())
		}
	}
}

func TestPlaybackKeepsOneState(t *testing.T) {
	t.Parallel()
	c := load(recordingOf(t, first(8000, churn(50))))
	var atStart, atEnd *group.Group
	c.Read(func(state *group.State) { atStart = state.Main() })
	for _, to := c.Range(); c.Now() < to; {
		c.Seek(c.Now() + time.Second)
	}
	if c.Read(func(state *group.State) { atEnd = state.Main() }); atEnd != atStart || atEnd.Last().Number < 500 {
		t.Errorf("the group was replaced, or stopped at rebalance %d", atEnd.Last().Number)
	}
}

func TestStepsVisitEveryEventBothWays(t *testing.T) {
	t.Parallel()
	inputs := first(50, churn(3000)) // enough for checkpoints to lie among the steps
	var want []string
	var state group.State
	for _, in := range inputs {
		if events := state.Apply(in); len(events) > 0 {
			want = append(want, fmt.Sprint(in.At, state.EventCount, jsonOf(events)))
		}
	}
	c := load(recordingOf(t, inputs))
	step := func(dir, to int) {
		moved := c.StepEvent(dir)
		c.Read(func(state *group.State) {
			if got := fmt.Sprint(c.Now(), state.EventCount, jsonOf(c.Events())); !moved || got != want[to] {
				t.Fatalf("step %d to %d: got %s, want %s", dir, to, got, want[to])
			}
		})
	}
	for i := 1; i < len(want); i++ {
		step(1, i)
	}
	if c.StepEvent(1) {
		t.Error("stepped past the last event")
	}
	if c.Seek(c.Now() + 1); len(c.Events()) > 0 {
		t.Error("a seek kept the events of a step")
	}
	for i := range slices.Backward(want) {
		step(-1, i)
	}
	if c.StepEvent(-1) {
		t.Error("stepped past the first event")
	}
}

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
