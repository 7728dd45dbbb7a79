package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
)

const (
	produceEvery = 20 * time.Millisecond
	// growthPatience is how long a message waits for partitions that are being added.
	growthPatience = 5 * time.Second
)

// rates are the steps of RateUp and RateDown. A member handles 50 messages a second by
// default, so on five partitions 70 needs two members, 100 three and 200 five.
var rates = []int{0, 1, 2, 5, 10, 20, 40, 70, 100, 200, 500, 1000, 2000, 5000, MaxRate}

// producer sends the numbers 1, 2, 3… to each topic in turn, and there to each
// partition in turn or by their keys.
type producer struct {
	config    *Config
	client    sarama.Client
	sender    sarama.SyncProducer
	reporter  *reporter
	footprint *footprint
	rate      atomic.Int64
	// listsOffsets is set once the run has a share group.
	listsOffsets atomic.Bool
	resting      atomic.Bool
	topics       atomic.Pointer[[]string]
	// jobs are what actions have asked to be sent, in order.
	jobs   chan func()
	number int64
	keys   *keyer
}

func newProducer(ctx context.Context, c *Config, r *reporter, f *footprint, stretch int) (*producer, error) {
	config := c.Settings.Sarama("partiscope-producer", connect.NewDialer(ctx))
	config.Metadata.RefreshFrequency = time.Duration(stretch) * time.Second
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
	return &producer{config: c, client: client, sender: sender, reporter: r, footprint: f, jobs: make(chan func(), 100), keys: newKeyer(c.Keys)}, nil
}

func (l *Lab) setRate(action Action) {
	switch action.Kind {
	case RateUp:
		at, _ := slices.BinarySearch(rates, l.rate+1)
		l.rate = rates[min(at, len(rates)-1)]
	case RateDown:
		at, _ := slices.BinarySearch(rates, l.rate)
		l.rate = rates[max(at-1, 0)]
	default:
		l.rate = min(max(action.Rate, 0), MaxRate)
	}
	l.producer.rate.Store(int64(l.rate))
	l.publishSetup(l.groups[0])
}

// RestProducer stops or resumes the steady flow of numbers, and keeps its rate.
func (l *Lab) RestProducer(rest bool) { l.producer.resting.Store(rest) }

func (l *Lab) produce(action Action) (brokerCall, error) {
	t, err := l.logFor(action)
	if err != nil {
		return nil, err
	}
	send := func() error { return l.producer.sendTyped(t.Name, action.Key, action.Value) }
	switch action.Kind {
	case SendNumbers:
		send = func() error { return l.producer.sendNumbers([]string{t.Name}, min(action.Count, MaxBatch)) }
	case Poison:
		if len(action.Partitions) == 0 {
			action.Partitions = []int32{0}
		}
		l.poisons++
		number := l.poisons
		send = func() error {
			if err := l.admin.checkNoKnownReader(t.Name); err != nil {
				return fmt.Errorf("poison stays out of topic %s, as %w", t.Name, err)
			}
			return l.producer.sendPoison(t.Name, action.Partitions, number)
		}
	}
	sent, size := make(chan error, 1), t.wanted
	job := func() {
		l.producer.awaitSize(l.ctx, t.Name, size)
		sent <- send()
	}
	select {
	case l.producer.jobs <- job:
	default:
		return nil, refuse("Your message was not sent: the producer is stuck")
	}
	return func() error {
		select {
		case err := <-sent:
			if err != nil {
				return failed("Your message was not sent: %v", l.config.explain(err))
			}
		case <-l.ctx.Done():
		}
		return nil
	}, nil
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
		case job := <-p.jobs:
			job()
		case now := <-ticker.C:
			if !p.resting.Load() {
				due += messagesDue(p.rate.Load(), now.Sub(last))
			}
			last = now
			if count := int(due); count > 0 {
				due -= float64(count)
				err := p.sendNumbers(*p.topics.Load(), count)
				if err != nil && !failing {
					p.reporter.notice("The producer cannot send: %v", p.config.explain(err))
				}
				failing = err != nil
			}
		}
	}
}

// messagesDue is how many messages to send for the time since the last were sent. A short
// stall is made up for, or a busy machine would lower the rate, and a challenge about lag
// would win itself. An outage is not, and no catching up holds a typed message back for long.
func messagesDue(rate int64, elapsed time.Duration) float64 {
	const longestStall, mostAtOnce = 2 * time.Second, MaxRate / 4
	return min(float64(rate)*min(elapsed, longestStall).Seconds(), mostAtOnce)
}

// sendNumbers sends in small batches. A fetch brings at least a whole batch, and
// a large one would keep a member on one partition.
func (p *producer) sendNumbers(topics []string, count int) (err error) {
	const largest = 500
	for ; count > 0 && err == nil; count -= largest {
		err = p.sendBatch(topics, min(count, largest))
	}
	return err
}

func (p *producer) sendBatch(topics []string, count int) error {
	batch := make([]*sarama.ProducerMessage, count)
	for i := range batch {
		topic := topics[p.number%int64(len(topics))]
		p.number++
		batch[i] = &sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(strconv.FormatInt(p.number, 10))}
		p.keys.give(batch[i], p.keys.next())
	}
	return p.send(batch...)
}

// send sets each message's partition and offset, and reports those that the broker acknowledged.
func (p *producer) send(messages ...*sarama.ProducerMessage) error {
	for _, m := range messages {
		m.Offset = -1 // until it is acknowledged
		if !p.config.embedded {
			m.Headers = append(m.Headers, sarama.RecordHeader{Key: []byte(runHeader), Value: []byte(p.footprint.stamp)})
		}
	}
	err := p.sender.SendMessages(messages)
	if failures, ok := errors.AsType[sarama.ProducerErrors](err); ok {
		err = failures[0].Err
	}
	var written []input.Position
	for _, m := range messages {
		if m.Offset >= 0 {
			at := input.Position{TopicPartition: input.TopicPartition{Topic: m.Topic, Partition: m.Partition}, Offset: m.Offset}
			written = append(written, at)
			p.footprint.noteRecord(at)
		}
	}
	p.reporter.addTraffic(func(t *input.Traffic) {
		t.Produced += len(written)
		if p.listsOffsets.Load() {
			t.Written = append(t.Written, written...)
		}
	})
	return err
}

func (p *producer) sendTyped(topic, key, value string) error {
	message := &sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(value)}
	message.Headers = []sarama.RecordHeader{{Key: []byte(typedHeader)}}
	p.keys.give(message, key)
	if err := p.send(message); err != nil {
		return err
	}
	p.reporter.addTraffic(func(t *input.Traffic) {
		t.Sent = append(t.Sent, input.Message{
			TopicPartition: input.TopicPartition{Topic: topic, Partition: message.Partition}, Offset: message.Offset,
			Key: truncate([]byte(key)), Value: truncate([]byte(value)), Typed: true,
		})
	})
	return nil
}

// sendPoison sends a poison message to each of the partitions.
func (p *producer) sendPoison(topic string, partitions []int32, number int) error {
	for _, partition := range partitions {
		message := &sarama.ProducerMessage{
			Topic: topic, Value: sarama.StringEncoder("poison"), Metadata: chosenPartition(partition),
			Headers: []sarama.RecordHeader{{Key: []byte(poisonHeader), Value: stamped(number)}},
		}
		if err := p.send(message); err != nil {
			return err
		}
		p.reporter.addTraffic(func(t *input.Traffic) {
			t.Sent = append(t.Sent, input.Message{TopicPartition: input.TopicPartition{Topic: topic, Partition: partition}, Offset: message.Offset, Poison: true})
		})
	}
	return nil
}

// awaitSize returns once the producer knows of that many partitions, and so hashes
// keys over them all.
func (p *producer) awaitSize(ctx context.Context, topic string, size int) {
	ctx, cancel := context.WithTimeout(ctx, growthPatience)
	defer cancel()
	for try := 0; ctx.Err() == nil; try++ {
		if known, _ := p.client.Partitions(topic); len(known) >= size {
			return
		}
		if try > 0 {
			sleep(ctx, retryBackoff/2)
		}
		_ = p.client.RefreshMetadata(topic) // a send tells of a broker that does not answer
	}
}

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
