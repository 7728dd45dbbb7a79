package lab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
)

// reader is a consumer that assigns itself partitions, and joins no group.
type reader struct {
	name string
	stop context.CancelFunc
	// done is closed once it has said that it stopped.
	done chan struct{}
}

// ReaderName is the name of the nth reader: R1, R2 and so on.
func ReaderName(n int) string { return "R" + strconv.Itoa(n+1) }

func (l *Lab) reader(name string) *reader {
	for _, r := range slices.Backward(l.readers) {
		if name == "" || r.name == name {
			return r
		}
	}
	return nil
}

func (l *Lab) read(action Action) (brokerCall, error) {
	t, err := l.logFor(action)
	switch {
	case err != nil:
		return nil, err
	case len(l.readers) >= MaxReaders:
		return nil, refuse("The playground holds at most %d readers", MaxReaders)
	case action.Member != "" && l.reader(action.Member) != nil:
		return nil, refuse("%s is reading already", action.Member)
	}
	name := action.Member
	for ; name == "" || l.reader(name) != nil; l.readersNamed++ {
		name = ReaderName(l.readersNamed)
	}
	ctx, stop := context.WithCancel(l.ctx)
	r := &reader{name, stop, make(chan struct{})}
	l.readers = append(l.readers, r)
	return func() error {
		logs, err := l.admin.logs(t.Name, action.Partitions)
		if err != nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.dropReader(r)
			close(r.done)
			return failed("%s cannot start: %v", name, err)
		}
		positions := l.startingPositions(name, logs, action.From)
		l.reporter.feed(&input.Reading{Reader: name, Positions: positions})
		l.tasks.Go(func() {
			defer close(r.done)
			if err := l.runReader(ctx, name, positions, action.From); err != nil {
				l.reporter.notice("%s cannot read: %v.", name, err)
			}
			l.reporter.feed(&input.Reading{Reader: name})
			l.mu.Lock()
			defer l.mu.Unlock()
			l.dropReader(r)
		})
		return nil
	}, nil
}

// startingPositions does what a consumer with Kafka's default auto.offset.reset
// does: asked for an offset that the log does not have, it goes to the end.
func (l *Lab) startingPositions(name string, logs []input.PartitionOffsets, from Origin) []input.Position {
	positions, told := make([]input.Position, len(logs)), false
	for i, log := range logs {
		positions[i] = input.Position{TopicPartition: log.TopicPartition, Offset: from.within(log)}
		if from.Place == AtOffset && positions[i].Offset != from.Offset {
			positions[i].Offset = log.End.N
			if !told {
				told = true
				l.reporter.notice("%s asked for offset %d, but %s runs from %d to %d. "+
					"It goes to the end, as auto.offset.reset=latest says.", name, from.Offset, log.Name(), log.Start.N, log.End.N)
			}
		}
	}
	return positions
}

func (l *Lab) dropReader(r *reader) {
	r.stop()
	l.readers = slices.DeleteFunc(l.readers, func(other *reader) bool { return other == r })
}

func (l *Lab) stopReading(name string) (brokerCall, error) {
	r := l.reader(name)
	if r == nil {
		return nil, errNoReader
	}
	l.dropReader(r)
	return func() error {
		<-r.done
		return nil
	}, nil
}

// runReader processes one message at a time until ctx ends.
func (l *Lab) runReader(ctx context.Context, name string, positions []input.Position, from Origin) error {
	config := l.config.Settings.Sarama(name, connect.NewDialer(ctx))
	useSmallFetches(config, fetchingFor(1, len(positions)))
	config.Metadata.Retry.Max = 0 // follow tries again, and a stop need not wait
	if from.Place == End || from.Place == AtOffset {
		config.Consumer.Offsets.Initial = sarama.OffsetNewest
	}
	client, err := sarama.NewClient(l.config.Settings.Brokers, config)
	if err != nil {
		return errNoClient(err)
	}
	defer client.Close()
	consumer, err := sarama.NewConsumerFromClient(client)
	if err != nil {
		return fmt.Errorf("cannot make a consumer: %w", err)
	}
	var oneAtATime sync.Mutex
	f := follower{client: client, consumer: consumer}
	f.jumped = func(to input.Position) {
		l.reporter.feed(&input.Reading{Reader: name, Positions: []input.Position{to}})
	}
	f.handle = func(record *sarama.ConsumerMessage) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		sleep(ctx, l.config.WorkTime)
		if ctx.Err() == nil {
			message := deliveryOf(record).Message
			message.Group, message.Member = input.NoGroup, name
			l.reporter.addTraffic(func(t *input.Traffic) { t.Processed = append(t.Processed, message) })
		}
	}
	var partitions sync.WaitGroup
	for _, position := range positions {
		partitions.Go(func() { f.follow(ctx, position) })
	}
	partitions.Wait()
	return nil
}
