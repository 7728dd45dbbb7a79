package input

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// TopicPartition names one partition of one topic.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Compare orders by topic, then by partition.
func (a TopicPartition) Compare(b TopicPartition) int {
	return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// Name is the partition as Kafka's logs write it, such as orders-3.
func (a TopicPartition) Name() string { return a.Topic + "-" + strconv.Itoa(int(a.Partition)) }

// Partitions is a set of partitions by topic, as Kafka clients pass them.
type Partitions map[string][]int32

// Add puts tp in the set.
func (p Partitions) Add(tp TopicPartition) {
	p[tp.Topic] = append(p[tp.Topic], tp.Partition)
}

// Len counts the partitions.
func (p Partitions) Len() int {
	n := 0
	for _, numbers := range p {
		n += len(numbers)
	}
	return n
}

// Sorted lists the partitions in order.
func (p Partitions) Sorted() []TopicPartition {
	list := make([]TopicPartition, 0, p.Len())
	for topic, numbers := range p {
		for _, number := range numbers {
			list = append(list, TopicPartition{topic, number})
		}
	}
	slices.SortFunc(list, TopicPartition.Compare)
	return list
}

// Topics lists the topics in order.
func (p Partitions) Topics() []string {
	return slices.Sorted(maps.Keys(p))
}

// Without returns the partitions that are not in other, or nil if there are none.
func (p Partitions) Without(other Partitions) Partitions {
	var rest Partitions
	for topic, numbers := range p {
		drop := make(map[int32]bool, len(other[topic]))
		for _, n := range other[topic] {
			drop[n] = true
		}
		if kept := slices.DeleteFunc(slices.Clone(numbers), func(n int32) bool { return drop[n] }); len(kept) > 0 {
			if rest == nil {
				rest = Partitions{}
			}
			rest[topic] = kept
		}
	}
	return rest
}

// AddAll puts the partitions of other in the set.
func (p Partitions) AddAll(other Partitions) {
	for topic, numbers := range other {
		p[topic] = append(p[topic], numbers...)
	}
}
