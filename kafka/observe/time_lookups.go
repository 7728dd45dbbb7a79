package observe

import (
	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

// timeLookup asks for a partition's first record that is stamped at or after a time.
type timeLookup struct {
	input.TopicPartition
	millis int64
	// found has a negative offset if there is no such record. It is set only if answered.
	found    stamp
	answered bool
}

// lookUpTimes sends a leader one ListOffsets, which can name each partition once.
func (c *Client) lookUpTimes(address string, lookups []timeLookup) error {
	request := sarama.NewOffsetRequest(c.config.Version)
	for _, l := range lookups {
		request.AddBlock(l.Topic, l.Partition, l.millis, 1)
	}
	response, err := ask(c, route{address, forTimes}, func(b *sarama.Broker) (*sarama.OffsetResponse, error) { return b.GetAvailableOffsets(request) })
	if err != nil {
		return err
	}
	for i := range lookups {
		l := &lookups[i]
		if block := response.GetBlock(l.Topic, l.Partition); block != nil && block.Err == sarama.ErrNoError {
			// A service that only imitates Kafka may give an offset with no timestamp.
			l.found, l.answered = stamp{block.Offset, block.Timestamp}, block.Offset < 0 || block.Timestamp >= l.millis
		}
	}
	return nil
}
