package group_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/exchange"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/testwait"
)

func TestEveryStepHasWordsAndItsPlaceInTime(t *testing.T) {
	kinds := map[exchange.StepKind]bool{}
	for seed := range uint64(100) {
		var state group.State
		for _, in := range anyInputs(seed, 300) {
			state.Apply(in)
		}
		for _, x := range state.Main().Wire.Exchanges() {
			var before time.Duration = -1
			for _, step := range x.Diagram().Steps {
				words := step.Text + step.Sentence
				if step.Sentence == "" || strings.ContainsAny(words, "{|}\x1b") || step.At < before || len(step.Parts) == 0 && step.Kind != exchange.StepQuiet {
					t.Fatalf("seed %d: %+v", seed, step)
				}
				before, kinds[step.Kind] = step.At, true
			}
		}
	}
	if len(kinds) != 14 {
		t.Errorf("only these kinds were seen: %v", kinds)
	}
}

func TestAskingForTheWireChangesNoOtherEvent(t *testing.T) {
	told := 0
	for _, seed := range seeds(30) {
		plain, wired := group.State{}, group.State{TellsWire: true}
		for _, in := range anyInputs(seed, 200) {
			want, all := plain.Apply(in), wired.Apply(in)
			got := slices.DeleteFunc(slices.Clone(all), func(e group.Event) bool { return e.Type == group.EventWire })
			if told += len(all) - len(got); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) || wired.EventCount != plain.EventCount {
				t.Fatalf("seed %d: got %v, want %v", seed, got, want)
			}
			if _, err := json.Marshal(all); err != nil {
				t.Fatal(err)
			}
		}
	}
	if told == 0 {
		t.Error("no wire event was told")
	}
}

// rounds feeds the messages of eager rounds, a minute apart, to members that are all new each time.
func rounds(state *group.State, count, members int) {
	state.Apply(input.Timed{Input: &input.Setup{Group: "g", Mode: input.ModeEager, Assignor: "range"}})
	for round := range count {
		at, poll := time.Duration(round+1)*time.Minute, &input.Poll{Group: "g", State: input.StateStable, Protocol: input.Classic}
		id := func(i int) string { return fmt.Sprint("m", round, "-", i) }
		for _, msg := range []input.Wire{
			{API: input.JoinGroup, Direction: input.Request}, {API: input.JoinGroup, Direction: input.Response, Generation: int32(round + 1), Leader: id(0)},
			{API: input.SyncGroup, Direction: input.Request}, {API: input.SyncGroup, Direction: input.Response, HasPartitions: true},
		} {
			for i := range members {
				at += time.Microsecond
				msg.Group, msg.Client, msg.ClientID, msg.MemberID = "g", 1+round*members+i, id(i), id(i)
				state.Apply(input.Timed{At: at, Input: new(msg)})
			}
		}
		for i := range members {
			poll.Members = append(poll.Members, input.PolledMember{ID: id(i), ClientID: id(i)})
		}
		for _, poll.Asked = range []time.Duration{at, at + 5*time.Second} {
			state.Apply(input.Timed{At: poll.Asked, Input: new(*poll)})
		}
	}
}

func TestTheWireOfALargeGroupFoldsAndStaysBounded(t *testing.T) {
	testwait.SkipIfShort(t)
	var short, long group.State
	rounds(&short, 5, 500)
	rounds(&long, 20, 500)
	exchanges := long.Main().Wire.Exchanges()
	if got, want := len(exchanges), len(short.Main().Wire.Exchanges()); got != want {
		t.Errorf("%d exchanges are kept after 20 rounds, and %d after 5", got, want)
	}
	var got []string
	for _, step := range exchanges[len(exchanges)-1].Diagram().Steps {
		got = append(got, fmt.Sprint(len(step.Parts), " ", cmp.Or(string(step.API), step.Text), " ", len(step.Waiting)))
	}
	if want := []string{"500 JoinGroup 500", "500 removed 500", "1 JoinGroup 499", "499 JoinGroup 0", "500 SyncGroup 500", "500 SyncGroup 0"}; !slices.Equal(got, want) {
		t.Errorf("members, request and those waiting: got %q, want %q", got, want)
	}
	if m := long.Main().Members[0]; !long.Main().WireOf(m).Tapped || !long.Main().WireOf(m).Leader {
		t.Errorf("the newest leader has %+v", long.Main().WireOf(m))
	}
}
