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
	for tp, p := range j.byTP {
		p = new(*p)
		p.failures = slices.Clone(p.failures)
		out.byTP[tp] = p
	}
	for i, p := range out.partitions {
		out.partitions[i] = out.byTP[p.TP]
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
