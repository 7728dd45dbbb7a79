package group

import (
	"encoding/binary"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/internal/packing"
)

// Packed is a Checkpoint in a quarter of the memory, if its groups are large. It never changes.
type Packed struct {
	// state is nil for the zero State.
	state *State
	size  int
}

// Pack returns a Checkpoint in less memory.
func (s *State) Pack() *Packed {
	packed := s.clone(packedCopy)
	return &Packed{state: packed, size: packed.CheckpointSize()}
}

// Size estimates the bytes that it keeps alive.
func (p *Packed) Size() int { return p.size }

// Unpack returns a State of its own each time.
func (p *Packed) Unpack() *State {
	if p.state == nil {
		return &State{}
	}
	return p.state.Clone()
}

// packedRows are the rows of a group in a Packed. That group's Partitions, and its members' and
// rebalances' pointers to rows, still lead to the originals. Those go on changing, so the
// pointers only tell which row is meant, and are never followed once Pack has returned.
type packedRows struct {
	rows *packing.List[Partition]
	// series has the rows' recent offsets, as differences of a byte or two.
	series []byte
}

func (c *cloner) packRows(g *Group) {
	g.Partitions, g.rows = slices.Clone(g.Partitions), nil
	for _, row := range g.Partitions {
		c.rows[row] = row
	}
	copies := valuesOf(g.Partitions)
	var series []byte
	var above progress
	for i := range copies {
		row, p := &copies[i], copies[i].progress
		series = packLags(series, row.LagHistory)
		series = packReadings(series, p.ends, above.ends, p.latest)
		series, above = packReadings(series, p.troughs, above.troughs, p.latest), p
		row.LagHistory, row.progress.ends, row.progress.troughs = nil, nil, nil
		c.deepenRow(row)
	}
	g.packed = &packedRows{rows: packing.Pack(copies), series: slices.Clone(series)}
}

func (p *packedRows) restoreSeries(rows []*Partition) {
	series := varints{bytes: p.series}
	var above progress
	for _, row := range rows {
		row.LagHistory = series.lags()
		row.progress.ends = series.readings(above.ends, row.progress.latest)
		row.progress.troughs = series.readings(above.troughs, row.progress.latest)
		above = row.progress
	}
}

// packLags writes runs of lags that are all known or all unknown, each run after its length.
func packLags(out []byte, lags []input.Offset) []byte {
	out = binary.AppendVarint(out, int64(len(lags)))
	var last int64
	for known := true; len(lags) > 0; known = !known {
		run := slices.IndexFunc(lags, func(lag input.Offset) bool { return lag.Known != known })
		if run < 0 {
			run = len(lags)
		}
		out = binary.AppendVarint(out, int64(run))
		for _, lag := range lags[:run] {
			out, last = binary.AppendVarint(out, lag.N-last), lag.N
		}
		lags = lags[run:]
	}
	return out
}

// likelyTime guesses when a reading was taken: most often just when that of the row above was.
func likelyTime(above []reading, i int, last reading) time.Duration {
	if i < len(above) {
		return above[i].at
	}
	return last.at
}

func packReadings(out []byte, readings, above []reading, last reading) []byte {
	out = binary.AppendVarint(out, int64(len(readings)))
	for i, r := range readings {
		out = binary.AppendVarint(out, int64(r.at-likelyTime(above, i, last)))
		out = binary.AppendVarint(out, r.committed-last.committed)
		out, last = binary.AppendVarint(out, r.end-last.end), r
	}
	return out
}

// varints reads back what was packed.
type varints struct {
	bytes []byte
	at    int
}

// next is binary.Varint, small enough to be inlined.
func (v *varints) next() int64 {
	var zigzag uint64
	for shift := 0; ; shift += 7 {
		b := v.bytes[v.at]
		v.at++
		if zigzag |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
}

// listOf is make, but for an empty list being nil, as it was before it was packed.
func listOf[T any](length int64) []T {
	if length == 0 {
		return nil
	}
	return make([]T, length)
}

func (v *varints) lags() []input.Offset {
	lags := listOf[input.Offset](v.next())
	var last int64
	for i, known := 0, true; i < len(lags); known = !known {
		for range v.next() {
			last += v.next()
			lags[i] = input.Offset{N: last, Known: known}
			i++
		}
	}
	return lags
}

func (v *varints) readings(above []reading, last reading) []reading {
	readings := listOf[reading](v.next())
	for i := range readings {
		last.at = likelyTime(above, i, last) + time.Duration(v.next())
		last.committed += v.next()
		last.end += v.next()
		readings[i] = last
	}
	return readings
}
