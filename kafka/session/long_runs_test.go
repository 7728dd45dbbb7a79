//go:build !race

// These tests compute much and do one thing at a time, so the race detector would
// only make them twenty times as slow. make test also runs this package without it.

package session_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record/recordtest"
	"partiscope/kafka/session"
	"partiscope/kafka/testwait"
)

func TestSeekShowsWhatWasShownLive(t *testing.T) {
	testwait.SkipIfShort(t)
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
	testwait.SkipIfShort(t)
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

// overflow feeds twice what the history can hold, as it cannot be compressed.
func overflow(s *session.Session) {
	random := rand.NewChaCha8([32]byte{})
	for range 160 {
		noise := make([]byte, 50_000)
		_, _ = random.Read(noise) // it never fails
		var inputs []input.Timed
		for range 2 {
			inputs = append(inputs, input.Timed{Input: &input.Traffic{Processed: []input.Message{{Key: fmt.Sprintf("%x", noise)}}}})
		}
		feedAll(s, inputs)
	}
}

func TestHistoryDropsItsStartButNotACursorThere(t *testing.T) {
	testwait.SkipIfShort(t)
	before := heapInUse()
	s := session.New(nil)
	s.KeepHistory()
	feedAll(s, first(13, churn(1)))
	c := s.Pause()
	paused := pictureAt(c)
	overflow(s)
	s.Close()
	if grown := heapInUse() - before; grown > 11<<20 {
		t.Errorf("the history takes %d bytes", grown)
	}
	from, _ := c.Range()
	if from <= c.Now() || pictureAt(c) != paused || c.StepEvent(-1) {
		t.Fatalf("the cursor is at %v, and the history starts at %v", c.Now(), from)
	}
	if !c.StepEvent(1) || c.Now() < from || len(c.Events()) != 1 {
		t.Errorf("a step led to %v with %v, and the history starts at %v", c.Now(), c.Events(), from)
	}

	w, path := newRecording(t)
	span := must(s.Save(w))
	saved := load(path)
	if start, end := saved.Range(); start < from || end-start != span || span <= 0 {
		t.Errorf("saved %v to %v as %v, of a history from %v", start, end, span, from)
	}
	saved.Seek(time.Hour)
	saved.Read(func(state *group.State) {
		if g := state.Main(); len(g.Members) != 2 || g.Member("B").Owned() != 2 || g.Open() != nil {
			t.Errorf("the saved file ends with\n%s", picture(state))
		}
	})
}

// owners is the part of the picture that a prologue must get right.
func owners(state *group.State) string {
	var text strings.Builder
	for _, g := range state.Groups {
		fmt.Fprintln(&text, g.Name, g.State, g.Protocol, g.Assignor, g.Generation, g.Trouble(), g.Lag)
		for _, m := range g.Members {
			if m.Phase != group.Gone {
				fmt.Fprintln(&text, m.Label, m.Local, m.Status(), m.Deadline, m.Partitions())
			}
		}
		for _, row := range g.Partitions {
			fmt.Fprintln(&text, row.TopicPartition, row.Holding, row.Committed, row.End)
		}
	}
	return text.String()
}

func TestRealRunsGoOnFromAPrologueAtAnyRest(t *testing.T) {
	testwait.SkipIfShort(t)
	t.Parallel()
	ownership := func(events []group.Event) string {
		return fmt.Sprint(slices.DeleteFunc(events, func(e group.Event) bool {
			return !slices.Contains([]group.EventType{group.EventAssigned, group.EventRevoked, group.EventLost, group.EventJoined, group.EventLeft}, e.Type)
		}))
	}
	for _, path := range []string{playFixture, "../record/testdata/v1/watch.jsonl"} {
		inputs, rests := inputsIn(path), 0
		var state group.State
		for i, in := range inputs {
			if state.Apply(in); !state.AtRest() || i%3 != 0 {
				continue
			}
			rests++
			live, saved := state.Clone(), &group.State{}
			for _, in := range state.Prologue() {
				saved.Apply(in)
			}
			if r := saved.Main().Last(); r != nil {
				t.Fatalf("%s: the prologue after input %d invents a rebalance: %s", path, i, r.Trigger())
			}
			for j, in := range inputs[i+1:] {
				if got, want := owners(saved), owners(live); got != want {
					t.Fatalf("%s, %d inputs after %d: got\n%s\nwant\n%s", path, j, i, got, want)
				}
				if got, want := ownership(saved.Apply(in)), ownership(live.Apply(in)); got != want {
					t.Fatalf("%s, %d inputs after %d: got %s, want %s", path, j, i, got, want)
				}
			}
		}
		if rests < len(inputs)/6 {
			t.Errorf("%s is at rest only %d times", path, rests)
		}
	}
}
