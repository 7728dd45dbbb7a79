package format

import (
	"testing"
	"time"

	"partiscope/kafka/group"
)

func TestShortNeverReadsAsZero(t *testing.T) {
	for _, c := range []struct {
		n    int64
		w    int
		want string
	}{{1234, 5, "1,234"}, {1234, 4, "1234"}, {12_345, 3, "12k"}, {345_678, 3, ".3M"}, {3_456_789, 3, "3M"}, {500, 2, ""}, {0, 1, "0"}} {
		if got := Short(c.n, c.w); got != c.want {
			t.Errorf("%d in %d cells: got %q, want %q", c.n, c.w, got, c.want)
		}
	}
}

func TestPauseShowsItsBoundsOnlyIfTheyAreFarApart(t *testing.T) {
	const s = time.Second
	for want, p := range map[string]group.Pause{
		"~36 s (3 to 52)": {Likely: 36 * s, Min: 3 * s, Max: 52 * s},
		"~87 s":           {Likely: 87 * s, Min: 80 * s, Max: 95 * s},
		"~1,200 s":        {Likely: 1200 * s, Min: 1200 * s, Max: 1200 * s},
	} {
		if got := Pause(p, true, "s"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
