package lab

import (
	"github.com/IBM/sarama"
)

// chosenPartition, as a message's Metadata, overrides the partitioner.
type chosenPartition int32

// partitioner puts a key where Java's producer would, and goes round robin without one.
type partitioner struct{ keyed, unkeyed sarama.Partitioner }

func newPartitioner(topic string) sarama.Partitioner {
	return partitioner{sarama.NewMurmur2Partitioner(topic), sarama.NewRoundRobinPartitioner(topic)}
}

func (p partitioner) Partition(message *sarama.ProducerMessage, count int32) (int32, error) {
	if chosen, ok := message.Metadata.(chosenPartition); ok {
		return int32(chosen), nil
	}
	if message.Key != nil {
		return p.keyed.Partition(message, count)
	}
	return p.unkeyed.Partition(message, count)
}

func (partitioner) RequiresConsistency() bool { return true }
