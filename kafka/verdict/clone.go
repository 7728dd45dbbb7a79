package verdict

import (
	"maps"
	"reflect"
	"slices"
)

// Clone returns a Judge that goes on independently of j.
func (j *Judge) Clone() Judge {
	out := *j
	out.members, out.byKey = slices.Clone(j.members), maps.Clone(j.byKey)
	for i, m := range out.members {
		m = new(*m)
		m.troughs = slices.Clone(m.troughs)
		out.members[i], out.byKey[m.Key] = m, m
	}
	out.exits, out.restless, out.findings = slices.Clone(j.exits), slices.Clone(j.restless), slices.Clone(j.findings)

	// The copies lie side by side and in order, since each review goes over them a dozen times.
	copies := make([]partition, 0, len(j.byTP))
	out.partitions, out.byTP = slices.Clone(j.partitions), maps.Clone(j.byTP)
	copyOf := func(p *partition) *partition {
		copies = append(copies, *p)
		p = &copies[len(copies)-1]
		p.failures, out.byTP[p.TopicPartition] = slices.Clone(p.failures), p
		return p
	}
	for i, p := range j.partitions {
		out.partitions[i] = copyOf(p)
	}
	if len(j.byTP) > len(j.partitions) { // some are assigned, and have yet to be read
		for tp, p := range j.byTP {
			if out.byTP[tp] == p {
				copyOf(p)
			}
		}
	}
	return out
}

// Size estimates the bytes that a copy keeps alive.
func (j *Judge) Size() int {
	const mapEntry = 60
	size := len(j.byTP)*(sizeOf[partition]()+mapEntry) + len(j.exits)*sizeOf[exit]()
	for _, m := range j.members {
		size += sizeOf[member]() + mapEntry + len(m.troughs)*sizeOf[trough]()
	}
	return size
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }
