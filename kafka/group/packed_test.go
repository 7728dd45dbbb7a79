package group_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"partiscope/kafka/group"
)

func TestAPackedStateComesBackAsItsCheckpoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var state group.State
	state.Apply(group.Input{Setup: &group.Setup{Group: "g", Interval: time.Second}})
	for second := range int64(80) {
		sometimes := group.Known(second)
		if random.IntN(3) == 0 {
			sometimes = group.Offset{}
		}
		reading := &group.Offsets{Group: "g"}
		for i, offsets := range [][2]group.Offset{
			{group.Known(second / 5 * 50), group.Known(10 * second)},
			{sometimes, group.Known(second + 3)},
			{{}, {}},
			{group.Known(random.Int64()), group.Known(math.MaxInt64 - random.Int64N(2))},
		} {
			reading.Partitions = append(reading.Partitions, group.PartitionOffsets{TP: group.TP{Topic: "t", Partition: int32(i)}, Committed: offsets[0], End: offsets[1]})
		}
		state.Apply(group.Input{At: time.Duration(second) * 1001 * time.Millisecond, Offsets: reading})
		packed := state.Pack()
		packed.Unpack().Apply(group.Input{At: time.Hour, Offsets: reading}) // which must leave it as it was
		if got := packed.Unpack(); !reflect.DeepEqual(got, state.Checkpoint()) || len(got.Main().Rows) != 4 {
			t.Fatalf("after %d s, got %+v", second, got.Main().Rows)
		}
	}
	if packed, whole := state.Pack().Size(), state.CheckpointSize(); packed >= whole {
		t.Errorf("it takes %d bytes packed, and %d whole", packed, whole)
	}
}

func TestAPackedStateOutlastsChangesToItsOriginal(t *testing.T) {
	w := twins{filled: map[string]bool{}}
	for seed := range uint64(200) {
		var state group.State
		inputs, cut := anyInputs(seed, 300), int(seed)
		for _, in := range inputs[:cut] {
			state.Apply(in)
		}
		want, packed := state.Checkpoint(), state.Pack()
		for _, in := range inputs[cut:] {
			state.Apply(in)
		}
		first, second := packed.Unpack(), packed.Unpack()
		if problems := append(w.compare(want, first), w.compare(first, second)...); len(problems) > 0 {
			t.Fatalf("seed %d: %q", seed, problems)
		}
	}
}
