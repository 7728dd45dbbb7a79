package group

import (
	"encoding/binary"
	"slices"
	"time"
)

// Packed is a Checkpoint whose rows' recent offsets, which are half of its size, are held
// as differences of a byte or two. It never changes.
type Packed struct {
	// state lacks those. It is nil for the zero State.
	state  *State
	series []byte
	size   int
}

// Pack returns a Checkpoint in less memory.
func (s *State) Pack() *Packed {
	p := &Packed{state: s.Checkpoint()}
	for _, g := range p.state.AllGroups() {
		for _, row := range g.Rows {
			p.series = packLags(p.series, row.LagHistory)
			p.series = packReadings(packReadings(p.series, row.progress.ends, row.progress.latest), row.progress.troughs, row.progress.latest)
			row.LagHistory, row.progress.ends, row.progress.troughs = nil, nil, nil
		}
	}
	p.series = slices.Clone(p.series)
	p.size = p.state.CheckpointSize() + len(p.series)
	return p
}

// Size estimates the bytes that it keeps alive.
func (p *Packed) Size() int { return p.size }

// Unpack returns a State of its own each time.
func (p *Packed) Unpack() *State {
	if p.state == nil {
		return &State{}
	}
	s, series := p.state.Clone(), varints(p.series)
	for _, g := range s.AllGroups() {
		for _, row := range g.Rows {
			row.LagHistory = series.lags()
			row.progress.ends = series.readings(row.progress.latest)
			row.progress.troughs = series.readings(row.progress.latest)
		}
	}
	return s
}

// packLags writes runs of lags that are all known or all unknown, each run after its length.
func packLags(out []byte, lags []Offset) []byte {
	out = binary.AppendVarint(out, int64(len(lags)))
	var last int64
	for known := true; len(lags) > 0; known = !known {
		run := slices.IndexFunc(lags, func(lag Offset) bool { return lag.Known != known })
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

func packReadings(out []byte, readings []reading, last reading) []byte {
	out = binary.AppendVarint(out, int64(len(readings)))
	for _, r := range readings {
		out = binary.AppendVarint(out, int64(r.at-last.at))
		out = binary.AppendVarint(out, r.committed-last.committed)
		out, last = binary.AppendVarint(out, r.end-last.end), r
	}
	return out
}

// varints reads back what was packed.
type varints []byte

func (v *varints) next() int64 {
	n, size := binary.Varint(*v)
	*v = (*v)[size:]
	return n
}

// listOf is make, but for an empty list being nil, as it was before it was packed.
func listOf[T any](length int64) []T {
	if length == 0 {
		return nil
	}
	return make([]T, length)
}

func (v *varints) lags() []Offset {
	lags := listOf[Offset](v.next())
	var last int64
	for i, known := 0, true; i < len(lags); known = !known {
		for range v.next() {
			last += v.next()
			lags[i] = Offset{N: last, Known: known}
			i++
		}
	}
	return lags
}

func (v *varints) readings(last reading) []reading {
	readings := listOf[reading](v.next())
	for i := range readings {
		last.at += time.Duration(v.next())
		last.committed += v.next()
		last.end += v.next()
		readings[i] = last
	}
	return readings
}
