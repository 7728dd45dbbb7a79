package connect

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"partiscope/kafka/testwait"
)

func TestFramesAreFoundHoweverTheyAreSplit(t *testing.T) {
	testwait.Parallel(t)
	rapid.Check(t, func(t *rapid.T) {
		var stream, want, got []byte
		for id, extra := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 5).Draw(t, "sizes") {
			stream = append(append(stream, 0, 0, 0, byte(4+extra), 0, 0, 0, byte(id)), make([]byte, extra)...)
			want = append(want, byte(id))
		}
		scanner := frameScanner{head: make([]byte, 0, 8), ended: func(head []byte) { got = append(got, head[7]) }}
		for piece := range slices.Chunk(stream, rapid.IntRange(1, 40).Draw(t, "piece")) {
			scanner.scan(piece)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
