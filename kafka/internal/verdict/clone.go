package verdict

import (
	"reflect"
	"slices"
)

// Clone returns a Judge that goes on independently of j.
func (j *Judge) Clone() Judge {
	out := *j
	out.members, out.partitions = slices.Clone(j.members), slices.Clone(j.partitions)
	if j.byKey != nil {
		out.byKey = make(map[int]*member, len(j.byKey))
	}
	for i, m := range out.members {
		m = new(*m)
		m.troughs = slices.Clone(m.troughs)
		out.members[i], out.byKey[m.Key] = m, m
	}
	if j.byTP != nil {
		out.byTP = make(map[TP]*partition, len(j.byTP))
	}
	// Side by side and in order, since each review goes over them a dozen times.
	copies := make([]partition, 0, len(j.byTP))
	add := func(p *partition) *partition {
		copies = append(copies, *p)
		p = &copies[len(copies)-1]
		p.failures, out.byTP[p.TP] = slices.Clone(p.failures), p
		return p
	}
	for i, p := range out.partitions {
		out.partitions[i] = add(p)
	}
	if len(out.byTP) < len(j.byTP) { // some are assigned, and have yet to be read
		for tp, p := range j.byTP {
			if out.byTP[tp] == nil {
				add(p)
			}
		}
	}
	out.exits, out.restless = slices.Clone(j.exits), slices.Clone(j.restless)
	out.findings = slices.Clone(j.findings)
	return out
}

// Size estimates the bytes that a Clone keeps alive.
func (j *Judge) Size() int {
	const mapEntry = 60
	size := len(j.byTP)*(sizeOf[partition]()+mapEntry) + len(j.exits)*sizeOf[exit]()
	for _, m := range j.members {
		size += sizeOf[member]() + mapEntry + len(m.troughs)*sizeOf[trough]()
	}
	return size
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }
