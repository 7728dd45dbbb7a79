package grouptest

import (
	"reflect"
	"testing"
	"time"

	"partiscope/kafka/input"
)

func inputsOf(c Case) (inputs []input.Timed, truth *Truth) {
	truth = c.Run(func(in input.Timed) { inputs = append(inputs, in) })
	return inputs, truth
}

func TestACaseAlwaysRunsTheSameWay(t *testing.T) {
	for seed := range uint64(len(stories)) {
		inputs, truth := inputsOf(Draw(seed))
		again, truthAgain := inputsOf(Draw(seed))
		if !reflect.DeepEqual(inputs, again) || !reflect.DeepEqual(truth, truthAgain) {
			t.Errorf("two runs differ of %v", Draw(seed))
		}
	}
}

func TestInputsAreOnesThatKafkaCouldGive(t *testing.T) {
	for seed := range uint64(5 * len(stories)) {
		inputs, _ := inputsOf(Draw(seed))
		var clock time.Duration
		var last []input.PartitionOffsets
		for _, in := range inputs {
			if in.At <= clock {
				t.Fatalf("case %d: an input at %v follows one at %v", seed, in.At, clock)
			}
			clock = in.At
			if poll := input.As[*input.Poll](in); poll != nil && heldTwice(poll) {
				t.Fatalf("case %d: a partition has two owners in %+v", seed, poll)
			}
			reading := input.As[*input.Offsets](in)
			if reading == nil {
				continue
			}
			for i, row := range reading.Partitions {
				wentBack := last != nil && (row.Committed.N < last[i].Committed.N || row.End.N < last[i].End.N)
				if wentBack || max(row.Committed.N, row.Start.N) > row.End.N {
					t.Fatalf("case %d: %+v at %v", seed, row, in.At)
				}
			}
			last = reading.Partitions
		}
	}
}

func heldTwice(poll *input.Poll) bool {
	held := map[input.TopicPartition]bool{}
	for _, m := range poll.Members {
		for _, tp := range m.Assigned.Sorted() {
			if held[tp] {
				return true
			}
			held[tp] = true
		}
	}
	return false
}

// A score means little if the faults are mostly out of sight, or if a group with no fault stalls.
func TestFaultsShowAndOnlyFaults(t *testing.T) {
	const each = 8
	for i, s := range stories {
		shown := 0
		for n := range each {
			c := Draw(uint64(n*len(stories) + i))
			if c.Run(func(input.Timed) {}).Showable {
				shown++
			}
			w := newWorld(c)
			w.Faultless = true
			w.play(func(input.Timed) {})
			for _, m := range w.roll.past {
				if m.overdueAt > 0 || !m.listed {
					t.Errorf("%s stalls or drops out with no fault, in %v", m.process.name, c)
				}
			}
		}
		if faulty := s.lateBy != nil; faulty && shown < each/4 || !faulty && shown > 0 {
			t.Errorf("%s shows in %d of %d cases", s.name, shown, each)
		}
	}
}
