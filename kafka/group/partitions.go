package group

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// TP names one partition of one topic.
type TP struct {
	Topic     string
	Partition int32
}

// Compare orders by topic, then by partition.
func (a TP) Compare(b TP) int {
	return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// Name is the partition as Kafka's logs write it, such as orders-3.
func (a TP) Name() string { return a.Topic + "-" + strconv.Itoa(int(a.Partition)) }

// Partitions is a set of partitions by topic, as Kafka clients pass them.
type Partitions map[string][]int32

// Add puts tp in the set.
func (p Partitions) Add(tp TP) {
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
func (p Partitions) Sorted() []TP {
	list := make([]TP, 0, p.Len())
	for topic, numbers := range p {
		for _, number := range numbers {
			list = append(list, TP{topic, number})
		}
	}
	slices.SortFunc(list, TP.Compare)
	return list
}

// Topics lists the topics in order.
func (p Partitions) Topics() []string {
	return slices.Sorted(maps.Keys(p))
}

// FormatList writes sorted partition numbers as [0, 1, 2], and long runs as
// [0-99].
func FormatList(numbers []int32) string {
	const longRun = 7
	var parts []string
	for i := 0; i < len(numbers); {
		end := i + 1
		for end < len(numbers) && numbers[end] == numbers[end-1]+1 {
			end++
		}
		if end-i >= longRun {
			parts = append(parts, strconv.Itoa(int(numbers[i]))+"-"+strconv.Itoa(int(numbers[end-1])))
		} else {
			for _, number := range numbers[i:end] {
				parts = append(parts, strconv.Itoa(int(number)))
			}
		}
		i = end
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
