package text

import "testing"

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
