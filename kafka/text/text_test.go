package text

import (
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	abcd := []string{"a", "b", "c", "d"}
	for _, c := range [][2]string{
		{Number(-1234567), "-1,234,567"}, {Count(1, "member"), "1 member"}, {Count(2000, "member"), "2,000 members"},
		{Duration(0), "0 s"}, {Duration(4 * ms), "4 ms"}, {Duration(600 * ms), "0.6 s"}, {Duration(125 * s), "2 min 5 s"},
		{Length(3780 * s), "1 h 3 min"}, {Ticking(40 * ms), "0.0 s"}, {Roughly(200 * s), "3 min"}, {Bounds(3900*ms, 40100*ms), "3 to 41"},
		{List(nil), ""}, {List(abcd[:1]), "a"}, {List(abcd[:3]), "a, b and c"}, {Alternatives(abcd[:2]), "a or b"},
		{SomeOf(abcd, 2), "a, b and 2 more"}, {Names(abcd, "members"), "4 members"}, {Join(", ", "a", "", "b"), "a, b"},
		{Tail("orders-consumer-7f9c4-abcde"), "…mer-7f9c4-abcde"}, {Suggest("eger", []string{"eager", "share"}), "did you mean eager?"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
