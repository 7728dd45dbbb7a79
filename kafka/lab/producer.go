package lab

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

const (
	// typedHeader marks a message that the user typed.
	typedHeader  = "partiscope-typed"
	produceEvery = 20 * time.Millisecond
)

// rates are the steps of the rate keys. A member handles 50 messages a second by
// default, so on five partitions 70 needs two members, 100 three and 200 five.
var rates = []int{0, 1, 2, 5, 10, 20, 40, 70, 100, 200, 500, 1000, 2000, 5000, MaxRate}

// producer sends the numbers 1, 2, 3… to each partition in turn.
type producer struct {
	config   *Config
	client   sarama.Client
	sender   sarama.SyncProducer
	reporter *reporter
	rate     atomic.Int64
	typed    chan Action
	number   int64
}

func newProducer(ctx context.Context, c *Config, r *reporter) (*producer, error) {
	config := c.Settings.Sarama("partiscope-producer", connect.NewDialer(ctx))
	config.Metadata.RefreshFrequency = time.Second
	config.Producer.Return.Successes = true
	config.Producer.Partitioner = newPartitioner
	client, err := sarama.NewClient(c.Settings.Brokers, config)
	if err != nil {
		return nil, fmt.Errorf("cannot make the producer: %w", err)
	}
	sender, err := sarama.NewSyncProducerFromClient(client)
	if err != nil {
		_ = client.Close()
		return nil, fmt.Errorf("cannot make the producer: %w", err)
	}
	p := &producer{config: c, client: client, sender: sender, reporter: r, typed: make(chan Action, 100)}
	p.rate.Store(int64(c.Rate))
	return p, nil
}

func (p *producer) run(ctx context.Context) {
	defer p.client.Close()
	defer p.sender.Close()
	ticker := time.NewTicker(produceEvery)
	defer ticker.Stop()
	due, last, failing := 0.0, time.Now(), false
	for {
		select {
		case <-ctx.Done():
			return
		case action := <-p.typed:
			p.sendTyped(action.Key, action.Value)
		case now := <-ticker.C:
			// After a stall it carries on at its rate, and does not catch up.
			due += float64(p.rate.Load()) * min(now.Sub(last), 250*time.Millisecond).Seconds()
			last = now
			if count := int(due); count > 0 {
				due -= float64(count)
				err := p.sendNumbers(count)
				if err != nil && !failing {
					p.reporter.notice("The producer cannot send: %v", p.config.explain(err))
				}
				failing = err != nil
			}
		}
	}
}

func (p *producer) sendNumbers(count int) error {
	batch := make([]*sarama.ProducerMessage, count)
	for i := range batch {
		p.number++
		batch[i] = &sarama.ProducerMessage{Topic: p.config.Topic, Value: sarama.StringEncoder(strconv.FormatInt(p.number, 10))}
	}
	err := p.sender.SendMessages(batch)
	if failures, ok := err.(sarama.ProducerErrors); ok { //nolint:errorlint // never wrapped
		count, err = count-len(failures), failures[0].Err
	}
	p.reporter.addTraffic(func(t *group.Traffic) { t.Produced += count })
	return err
}

func (p *producer) sendTyped(key, value string) {
	message := &sarama.ProducerMessage{Topic: p.config.Topic, Value: sarama.StringEncoder(value), Headers: []sarama.RecordHeader{{Key: []byte(typedHeader)}}}
	if key != "" {
		message.Key = sarama.StringEncoder(key)
	}
	partition, offset, err := p.sender.SendMessage(message)
	if err != nil {
		p.reporter.notice("Your message was not sent: %v", p.config.explain(err))
		return
	}
	p.reporter.addTraffic(func(t *group.Traffic) {
		t.Produced++
		t.Sent = append(t.Sent, group.Message{
			TP: group.TP{Topic: p.config.Topic, Partition: partition}, Offset: offset,
			Key: shown([]byte(key)), Value: shown([]byte(value)), Typed: true,
		})
	})
}

// partitioner puts a key where Java's producer would, and takes turns without.
type partitioner struct{ keyed, unkeyed sarama.Partitioner }

func newPartitioner(topic string) sarama.Partitioner {
	return partitioner{sarama.NewMurmur2Partitioner(topic), sarama.NewRoundRobinPartitioner(topic)}
}

func (p partitioner) Partition(message *sarama.ProducerMessage, count int32) (int32, error) {
	if message.Key != nil {
		return p.keyed.Partition(message, count)
	}
	return p.unkeyed.Partition(message, count)
}

func (partitioner) RequiresConsistency() bool { return true }
