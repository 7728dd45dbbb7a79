package lab

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/observe"
)

// startPatience is how long a new topic or a first coordinator may take.
const startPatience = 20 * time.Second

// admin makes the playground's topic and groups, and remembers which it made.
type admin struct {
	ctx    context.Context
	config *Config

	// These are fixed by prepare.
	madeTopic           bool
	hasConsumerProtocol bool
	// consumerSession is the broker's KIP-848 session timeout, or zero.
	consumerSession time.Duration

	mu         sync.Mutex
	madeGroups []string
	groups     int // how many group names have been tried
}

func newAdmin(ctx context.Context, config *Config) *admin {
	return &admin{ctx: ctx, config: config, groups: 1}
}

// withAdmin runs use on connections that last for the call, or until ctx ends.
func (a *admin) withAdmin(ctx context.Context, use func(sarama.ClusterAdmin, *observe.Client) error) error {
	dialer := connect.NewDialer(ctx)
	defer dialer.Sever()
	config := a.config.Settings.Sarama("partiscope-admin", dialer)
	config.Admin.Timeout, config.Net.ReadTimeout = startPatience, startPatience
	config.Admin.Retry.Backoff = retryBackoff
	admin, err := sarama.NewClusterAdmin(a.config.Settings.Brokers, config)
	if err != nil {
		return a.config.explain(err)
	}
	defer admin.Close()
	reader := observe.NewClient(ctx, a.config.Settings)
	defer reader.Close()
	return a.config.explain(use(admin, reader))
}

// prepare makes sure that the topic exists, and returns its size. Nothing is
// written until everything has been checked and confirmed.
func (a *admin) prepare() (partitions int, err error) {
	c := a.config
	err = a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		groupExists, err := a.groupExists(reader, c.Group)
		if err != nil {
			return err
		}
		if a.hasConsumerProtocol, err = reader.SpeaksConsumerProtocol(c.Group); err != nil {
			return err
		}
		if c.Mode.Protocol() == group.Consumer && !a.hasConsumerProtocol {
			return fmt.Errorf("mode %s needs KIP-848, which this broker lacks: use Kafka 4.0 or later, or --mode eager or cooperative", c.Mode)
		}
		if partitions, _, err = topicSize(reader, c.Topic); err != nil {
			return err
		}
		if err := a.confirm(partitions, groupExists); err != nil {
			return err
		}
		if !groupExists {
			a.madeGroups = []string{c.Group}
		}
		if a.hasConsumerProtocol {
			a.consumerSession = consumerSession(admin, c.Group)
		}
		if partitions > 0 {
			return nil
		}
		partitions = c.Partitions
		return a.createTopic(admin, reader)
	})
	return partitions, err
}

func (a *admin) confirm(partitions int, groupExists bool) error {
	c := a.config
	topic := fmt.Sprintf("write to the existing topic %s (%s)", c.Topic, group.Count(partitions, "partition"))
	joining := fmt.Sprintf("join the existing group %s, take partitions from its members and commit offsets", c.Group)
	switch {
	case partitions > MaxPartitions:
		return fmt.Errorf("topic %s has %d partitions, and the playground holds at most %d", c.Topic, partitions, MaxPartitions)
	case partitions > 0 && groupExists:
		return c.Confirm(topic + " and " + joining)
	case partitions > 0:
		return c.Confirm(topic)
	case groupExists:
		return c.Confirm(joining)
	}
	return nil
}

func (a *admin) createTopic(admin sarama.ClusterAdmin, reader *observe.Client) error {
	c := a.config
	// A replication factor of -1 is the broker's default.
	err := admin.CreateTopic(c.Topic, &sarama.TopicDetail{NumPartitions: int32(c.Partitions), ReplicationFactor: -1}, false)
	// With no answer, the topic may have been made all the same.
	_, refused := errors.AsType[*sarama.TopicError](err)
	a.madeTopic = !refused
	if err != nil {
		return fmt.Errorf("cannot create topic %s: %w", c.Topic, err)
	}
	return a.retry(func() (bool, error) {
		size, led, err := topicSize(reader, c.Topic)
		if err == nil && (size < c.Partitions || led < size) {
			err = fmt.Errorf("topic %s was created, but its partitions have no leaders", c.Topic)
		}
		return err != nil, err // a broker busy making a large topic may not answer
	})
}

// topicSize counts a topic's partitions and those that have a leader. A topic
// that does not exist has none.
func topicSize(reader *observe.Client, topic string) (size, led int, err error) {
	metadata, err := reader.Metadata([]string{topic})
	if err != nil {
		return 0, 0, err
	}
	for _, described := range metadata.Topics {
		if described.Err == sarama.ErrTopicAuthorizationFailed {
			return 0, 0, fmt.Errorf("not allowed to use topic %s", topic)
		}
		for _, partition := range described.Partitions {
			size++
			if partition.Leader >= 0 {
				led++
			}
		}
	}
	return size, led, nil
}

func (a *admin) groupExists(reader *observe.Client, name string) (exists bool, err error) {
	err = a.retry(func() (bool, error) {
		// On a new cluster the first question creates the offsets topic.
		poll, err := reader.Describe(name)
		exists = err == nil && poll.State != group.StateDead
		answer, refused := errors.AsType[*observe.GroupError](err)
		return refused && answer.Passing(), err
	})
	return exists, err
}

// retry repeats try while it asks for that, and returns its last error.
func (a *admin) retry(try func() (again bool, err error)) error {
	ctx, cancel := context.WithTimeout(a.ctx, startPatience)
	defer cancel()
	for {
		if again, err := try(); !again || ctx.Err() != nil {
			return err
		}
		sleep(ctx, retryBackoff/2)
	}
}

// consumerSession reads the KIP-848 session timeout, or zero if it may not.
func consumerSession(admin sarama.ClusterAdmin, name string) time.Duration {
	const key = "group.consumer.session.timeout.ms"
	coordinator, err := admin.Coordinator(name)
	if err != nil {
		return 0
	}
	resource := &sarama.ConfigResource{Type: sarama.BrokerResource, Name: strconv.Itoa(int(coordinator.ID())), ConfigNames: []string{key}}
	results, _ := admin.DescribeConfigs([]*sarama.ConfigResource{resource}, sarama.DescribeConfigsOptions{})
	for _, result := range results {
		for _, entry := range result.Configs {
			if ms, err := strconv.Atoi(entry.Value); entry.Name == key && err == nil {
				return time.Duration(ms) * time.Millisecond
			}
		}
	}
	return 0
}

func (a *admin) growTopic(size int) error {
	return a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, _ *observe.Client) error {
		return admin.CreatePartitions(a.config.Topic, int32(size), nil, false)
	})
}

// succeedGroup makes a group under an unused name that starts where old ended,
// so that no message is processed twice on account of the move.
func (a *admin) succeedGroup(old string) (fresh string, err error) {
	err = a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		for taken := true; taken; {
			a.groups++
			fresh = a.config.Group + "-" + strconv.Itoa(a.groups)
			if taken, err = a.groupExists(reader, fresh); err != nil {
				return err
			}
		}
		a.mu.Lock()
		a.madeGroups = append(a.madeGroups, fresh)
		a.mu.Unlock()
		commits, err := reader.Commits(old)
		if err != nil {
			return err
		}
		offsets := map[int32]sarama.OffsetAndMetadata{}
		for tp, offset := range commits {
			if tp.Topic == a.config.Topic {
				offsets[tp.Partition] = sarama.OffsetAndMetadata{Offset: offset, LeaderEpoch: -1}
			}
		}
		if len(offsets) == 0 {
			return nil
		}
		response, err := admin.AlterConsumerGroupOffsets(fresh, map[string]map[int32]sarama.OffsetAndMetadata{a.config.Topic: offsets}, nil)
		if err != nil {
			return err
		}
		for _, code := range response.Errors[a.config.Topic] {
			if code != sarama.ErrNoError {
				return code
			}
		}
		return nil
	})
	return fresh, err
}
