package lab

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNoOffsetIsTakenForAcknowledgedUnlessItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offsets := rapid.SliceOf(rapid.Int64Range(0, 99)).Draw(t, "offsets")
		inOrder := rapid.Bool().Draw(t, "in order")
		if inOrder {
			slices.Sort(offsets)
		}
		var a acknowledged
		for _, offset := range offsets {
			a.add(offset)
		}
		log := offsetRange{rapid.Int64Range(0, 50).Draw(t, "start"), 110}
		missing := a.missing(log)
		for offset := range log.end {
			got := slices.ContainsFunc(missing, func(r offsetRange) bool { return r.start <= offset && offset < r.end })
			want := offset >= log.start && !slices.Contains(offsets, offset)
			exact := inOrder && len(a.gaps) < maxGaps
			if want && !got || exact && got != want {
				t.Fatalf("offset %d: missing is %v", offset, missing)
			}
		}
	})
}
