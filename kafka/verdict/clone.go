package verdict

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"partiscope/kafka/input"
	"partiscope/kafka/internal/packing"
)

// packedPartitions are a Judge's partitions, beginning with so many listed ones.
type packedPartitions struct {
	all    *packing.List[partition]
	listed int
}

// Clone returns a Judge that goes on independently of j.
func (j *Judge) Clone() Judge {
	out := j.cloneAllButPartitions()
	if j.byTP == nil && j.packed == nil {
		return out
	}
	copies, listed := j.copyPartitions()
	out.packed, out.partitions, out.byTP = nil, nil, make(map[input.TopicPartition]*partition, len(copies))
	for i := range copies {
		out.byTP[copies[i].TopicPartition] = &copies[i]
	}
	out.partitions = slices.Grow(out.partitions, listed)
	for i := range listed {
		out.partitions = append(out.partitions, &copies[i])
	}
	return out
}

// Pack returns a copy in less memory, which is good only for Clone and Size.
func (j *Judge) Pack() Judge {
	out := j.cloneAllButPartitions()
	if j.byTP != nil {
		copies, listed := j.copyPartitions()
		out.packed, out.partitions, out.byTP = &packedPartitions{packing.Pack(copies), listed}, nil, nil
	}
	return out
}

func (j *Judge) cloneAllButPartitions() Judge {
	out := *j
	out.members = slices.Clone(j.members)
	if j.byKey != nil {
		out.byKey = make(map[int]*member, len(j.byKey))
	}
	for i, m := range out.members {
		m = new(*m)
		m.troughs = slices.Clone(m.troughs)
		out.members[i], out.byKey[m.Key] = m, m
	}
	out.exits, out.restless = slices.Clone(j.exits), slices.Clone(j.restless)
	out.findings = slices.Clone(j.findings)
	return out
}

// copyPartitions puts them side by side and in order, since each review goes over them a
// dozen times. After the listed ones come those that are assigned and have yet to be read.
func (j *Judge) copyPartitions() (copies []partition, listed int) {
	if j.packed != nil {
		copies, listed = j.packed.all.Unpack(), j.packed.listed
	} else {
		copies, listed = make([]partition, 0, len(j.byTP)), len(j.partitions)
		for _, p := range j.partitions {
			copies = append(copies, *p)
		}
		for _, p := range j.unlisted() {
			copies = append(copies, *p)
		}
		// In a fixed order, so that the same inputs always pack to the same size.
		slices.SortFunc(copies[listed:], func(a, b partition) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
		})
	}
	for i := range copies {
		copies[i].failures = slices.Clone(copies[i].failures)
	}
	return copies, listed
}

func (j *Judge) unlisted() map[input.TopicPartition]*partition {
	if len(j.byTP) == len(j.partitions) {
		return nil
	}
	rest := maps.Clone(j.byTP)
	for _, p := range j.partitions {
		delete(rest, p.TopicPartition)
	}
	return rest
}

// Size estimates the bytes that a copy keeps alive.
func (j *Judge) Size() int {
	const mapEntry = 60
	size := len(j.byTP)*(sizeOf[partition]()+mapEntry) + len(j.exits)*sizeOf[exit]()
	if j.packed != nil {
		size += j.packed.all.Size()
	}
	for _, m := range j.members {
		size += sizeOf[member]() + mapEntry + len(m.troughs)*sizeOf[trough]()
	}
	return size
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }
