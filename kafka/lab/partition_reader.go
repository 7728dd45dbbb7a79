package lab

import (
	"context"
	"errors"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

// partitionReader reads partitions as Java's client does. Sarama gives a partition up
// when the log start overtakes it; Java's applies auto.offset.reset and reads on.
type partitionReader struct {
	client   sarama.Client
	consumer sarama.Consumer
	jumped   func(to input.Position)
	handle   func(*sarama.ConsumerMessage)
}

func (f partitionReader) follow(ctx context.Context, at input.Position) {
	for ctx.Err() == nil {
		partition, err := f.consumer.ConsumePartition(at.Topic, at.Partition, at.Offset)
		if errors.Is(err, sarama.ErrOffsetOutOfRange) {
			if offset, err := f.client.GetOffset(at.Topic, at.Partition, f.client.Config().Consumer.Offsets.Initial); err == nil {
				at.Offset = offset
				f.jumped(at)
				continue
			}
		}
		if err != nil {
			sleep(ctx, retryBackoff)
			continue
		}
		forget := context.AfterFunc(ctx, partition.AsyncClose)
		for record := range partition.Messages() {
			f.handle(record)
			at.Offset = record.Offset + 1
		}
		forget()
	}
}

func deliveryOf(record *sarama.ConsumerMessage) delivery {
	d := newDelivery(input.TopicPartition{Topic: record.Topic, Partition: record.Partition}, record.Offset, record.Key, record.Value)
	for _, h := range record.Headers {
		d.readHeader(string(h.Key), h.Value)
	}
	return d
}
