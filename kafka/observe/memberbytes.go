package observe

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"

	"partiscope/kafka/group"
)

// Every version of a classic member's subscription and assignment starts with a
// version number and a list of topics, and later versions only add to the end.
// Sarama's decoders reject a tail that they do not know; these stop before it.

// subscription returns the sorted topics, or nil if the bytes are malformed.
func subscription(data []byte) []string {
	reader := kbin.Reader{Src: data}
	reader.Int16()
	var topics []string
	for n := reader.ArrayLen(); n > 0 && reader.Ok(); n-- {
		topics = append(topics, reader.String())
	}
	if !reader.Ok() {
		return nil
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// assignment returns the partitions, or none if the bytes are malformed.
func assignment(data []byte) group.Partitions {
	reader := kbin.Reader{Src: data}
	reader.Int16()
	partitions := group.Partitions{}
	for n := reader.ArrayLen(); n > 0 && reader.Ok(); n-- {
		topic := reader.String()
		for n := reader.ArrayLen(); n > 0 && reader.Ok(); n-- {
			partitions.Add(group.TP{Topic: topic, Partition: reader.Int32()})
		}
	}
	if !reader.Ok() {
		return group.Partitions{}
	}
	for topic, numbers := range partitions {
		slices.Sort(numbers)
		partitions[topic] = slices.Compact(numbers)
	}
	return partitions
}
