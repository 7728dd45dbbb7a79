package format

import (
	"testing"
	"time"

	"partiscope/kafka/group"
)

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
