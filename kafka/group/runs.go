package group

import (
	"cmp"
	"slices"
)

// keptRuns bounds each set of offsets that a partition keeps.
const keptRuns = 32

// Run is the offsets from First to Last, both included.
type Run struct{ First, Last int64 }

// Len counts the run's offsets.
func (r Run) Len() int64 { return r.Last - r.First + 1 }

// Runs is a set of offsets, in order and with gaps between its runs.
type Runs []Run

// find returns the place of the first run that does not end before offset.
func (rs Runs) find(offset int64) int {
	at, _ := slices.BinarySearchFunc(rs, offset, func(r Run, offset int64) int { return cmp.Compare(r.Last, offset) })
	return at
}

// Has reports whether the set holds an offset.
func (rs Runs) Has(offset int64) bool {
	at := rs.find(offset)
	return at < len(rs) && rs[at].First <= offset
}

// with adds a run, in place.
func (rs Runs) with(r Run) Runs {
	from := rs.find(r.First - 1)
	to := from
	for ; to < len(rs) && rs[to].First-1 <= r.Last; to++ {
		r = Run{min(r.First, rs[to].First), max(r.Last, rs[to].Last)}
	}
	return slices.Replace(rs, from, to, r)
}

// marked adds a run, and forgets the lowest if there are too many.
func (rs Runs) marked(r Run) Runs { return keepLast(rs.with(r), keptRuns) }

// unmarked removes an offset that the set has, in place.
func (rs Runs) unmarked(offset int64) Runs {
	at := rs.find(offset)
	return keepLast(slices.Replace(rs, at, at+1, Runs{{offset, offset}}.lacks(rs[at])...), keptRuns)
}

// lacks returns the parts of r that are not in the set.
func (rs Runs) lacks(r Run) (parts Runs) {
	for _, held := range rs[rs.find(r.First):] {
		if held.First > r.Last {
			break
		}
		if held.First > r.First {
			parts = append(parts, Run{r.First, held.First - 1})
		}
		r.First = held.Last + 1
	}
	if r.First <= r.Last {
		parts = append(parts, r)
	}
	return parts
}
