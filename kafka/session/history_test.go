package session_test

import (
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/session"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// overflow feeds twice what the history can hold, as it cannot be compressed.
func overflow(s *session.Session) {
	for range 160 {
		noise := make([]byte, 50_000)
		rand.Read(noise)
		var inputs []input.Timed
		for range 2 {
			inputs = append(inputs, input.Timed{Input: &input.Traffic{Processed: []input.Message{{Key: fmt.Sprintf("%x", noise)}}}})
		}
		feedAll(s, inputs)
	}
}

func TestHistoryDropsItsStartButNotACursorThere(t *testing.T) {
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

func TestSaveOfAWholeRunGivesItsEvents(t *testing.T) {
	var live []group.Event
	s := session.New(func(events []group.Event) { live = append(live, events...) })
	s.KeepHistory()
	w, _ := newRecording(t)
	if _, err := s.Save(w); err == nil {
		t.Error("saved nothing with no complaint")
	}
	feedAll(s, first(200, churn(1000)))
	s.Close()
	w, path := newRecording(t)
	must(s.Save(w))
	if got := eventsOf(inputsIn(path)); jsonOf(got) != jsonOf(live) {
		t.Errorf("got %v\nwant %v", got, live)
	}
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
