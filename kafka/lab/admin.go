package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/text"
)

// startTimeout is how long a new topic or a first coordinator may take.
const startTimeout = 20 * time.Second

// admin makes the playground's topics and groups, and remembers which it made.
type admin struct {
	ctx    context.Context
	config *Config

	// These are fixed by prepare.
	hasConsumerProtocol bool
	hasShareGroups      bool
	timing              brokerTiming

	mu         sync.Mutex
	madeTopics []string
	madeGroups []string
	// configuredGroups have a setting on the broker, which outlives a group.
	configuredGroups []string
}

// withAdmin runs use on connections that last for the call, or until ctx ends.
func (a *admin) withAdmin(ctx context.Context, use func(sarama.ClusterAdmin, *observe.Client) error) error {
	dialer := connect.NewDialer(ctx)
	defer dialer.Sever()
	config := a.config.Settings.Sarama("partiscope-admin", dialer)
	config.Admin.Timeout, config.Net.ReadTimeout = startTimeout, startTimeout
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

// prepare makes sure that the topics exist. Nothing is written until everything
// has been checked and confirmed.
func (a *admin) prepare(check func([]*topic) error) (topics []*topic, err error) {
	c := a.config
	err = a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		fresh, joining, err := a.checkGroups(reader)
		if err != nil {
			return err
		}
		var writing []string
		if topics, writing, err = a.checkTopics(reader); err != nil {
			return err
		}
		if err := check(topics); err != nil {
			return err
		}
		a.timing = readTiming(admin, c.Groups[0].Name)
		// The embedded broker allows every session that can be asked for, but tells Kafka's default bounds.
		if !c.embedded && slices.ContainsFunc(c.Groups, func(g Group) bool { return g.Mode.Protocol() == input.Classic }) {
			if err := a.timing.allows(c.Consumers.SessionTimeout); err != nil {
				return err
			}
		}
		if borrowing := slices.Concat(writing, joining); len(borrowing) > 0 {
			if err := c.Confirm(strings.Join(borrowing, " and ")); err != nil {
				return err
			}
		}
		a.madeGroups = fresh
		for _, t := range topics {
			if t.own {
				if err := a.createTopic(admin, reader, t.Topic); err != nil {
					return err
				}
			}
		}
		for _, g := range c.Groups {
			if g.Mode == input.ModeShare && slices.Contains(fresh, g.Name) {
				if err := a.createShareGroup(g.Name, g.From, nil); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return topics, err
}

// checkGroups lists the groups that are new, and what using the others means.
func (a *admin) checkGroups(reader *observe.Client) (fresh, joining []string, err error) {
	if a.hasShareGroups, err = a.speaksShare(); err != nil {
		return nil, nil, err
	}
	for _, g := range a.config.Groups {
		if g.Mode == input.ModeShare && !a.hasShareGroups {
			return nil, nil, errors.New("mode share needs share groups, which this broker lacks: use " + shareNeeds)
		}
		existing, err := a.describe(reader, g.Name)
		if err == nil {
			err = checkGroupType(g, existing)
		}
		if err != nil {
			return nil, nil, err
		}
		exists := existing.State != input.StateDead
		if a.hasConsumerProtocol, err = reader.SpeaksConsumerProtocol(g.Name); err != nil {
			return nil, nil, err
		}
		switch lacking := g.Mode.Protocol() == input.Consumer && !a.hasConsumerProtocol; {
		case lacking && a.config.Compare:
			return nil, nil, errors.New("a comparison needs KIP-848, which this broker lacks: use Kafka 4.0 or later")
		case lacking:
			return nil, nil, fmt.Errorf("mode %s needs KIP-848, which this broker lacks: "+
				"use Kafka 4.0 or later, or --mode eager or cooperative", g.Mode)
		case exists && g.Mode == input.ModeShare:
			joining = append(joining, "join the existing share group "+g.Name+", take records from its members and acknowledge them")
		case exists:
			joining = append(joining, "join the existing group "+g.Name+", take partitions from its members and commit offsets")
		default:
			fresh = append(fresh, g.Name)
		}
	}
	return fresh, joining, nil
}

// checkTopics sizes the topics, and says what using those that exist means.
func (a *admin) checkTopics(reader *observe.Client) (topics []*topic, writing []string, err error) {
	total := 0
	for _, plan := range a.config.Topics {
		size, _, err := topicSize(reader, plan.Name)
		if err != nil {
			return nil, nil, err
		}
		if size > 0 {
			plan.Partitions = size
			writing = append(writing, fmt.Sprintf("write to the existing topic %s (%s)", plan.Name, text.Count(size, "partition")))
		}
		total += plan.Partitions
		if total > MaxPartitions {
			return nil, nil, fmt.Errorf("topic %s has %d partitions, and the playground holds at most %d in all",
				plan.Name, plan.Partitions, MaxPartitions)
		}
		topics = append(topics, &topic{plan, size == 0, plan.Partitions})
	}
	return topics, writing, nil
}

func (a *admin) addTopic(plan Topic) error {
	return a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		// Only a name that is free may be noted as the run's own, and later removed.
		if size, _, err := topicSize(reader, plan.Name); err != nil || size > 0 {
			return cmp.Or(err, fmt.Errorf("topic %s exists already", plan.Name))
		}
		return a.createTopic(admin, reader, plan)
	})
}

func (a *admin) createTopic(admin sarama.ClusterAdmin, reader *observe.Client, plan Topic) error {
	// It is noted first, since the broker may create it even if no answer arrives.
	a.mu.Lock()
	a.madeTopics = append(a.madeTopics, plan.Name)
	a.mu.Unlock()
	// A replication factor of -1 is the broker's default.
	err := admin.CreateTopic(plan.Name, &sarama.TopicDetail{NumPartitions: int32(plan.Partitions), ReplicationFactor: -1}, false)
	if _, refused := errors.AsType[*sarama.TopicError](err); refused {
		a.mu.Lock()
		at := slices.Index(a.madeTopics, plan.Name)
		a.madeTopics = slices.Delete(a.madeTopics, at, at+1)
		a.mu.Unlock()
	}
	if err != nil {
		return fmt.Errorf("cannot create topic %s: %w", plan.Name, err)
	}
	return a.retry(func() (bool, error) {
		size, led, err := topicSize(reader, plan.Name)
		if err == nil && (size < plan.Partitions || led < size) {
			err = fmt.Errorf("topic %s was created, but its partitions have no leaders", plan.Name)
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

func (a *admin) describe(reader *observe.Client, name string) (poll *input.Poll, err error) {
	err = a.retry(func() (bool, error) {
		// On a new cluster the first question creates the offsets topic.
		poll, err = reader.Describe(name)
		answer, refused := errors.AsType[*observe.GroupError](err)
		return refused && answer.Passing(), err
	})
	return poll, err
}

// retry repeats try while it asks for that, and returns its last error.
func (a *admin) retry(try func() (again bool, err error)) error {
	ctx, cancel := context.WithTimeout(a.ctx, startTimeout)
	defer cancel()
	for {
		if again, err := try(); !again || ctx.Err() != nil {
			return err
		}
		sleep(ctx, retryBackoff/2)
	}
}

// readTiming reads the settings of a group's coordinator, as far as it may.
func readTiming(admin sarama.ClusterAdmin, name string) (t brokerTiming) {
	settings := map[string]*time.Duration{
		"group.consumer.session.timeout.ms": &t.session, "group.consumer.heartbeat.interval.ms": &t.heartbeat,
		"group.min.session.timeout.ms": &t.minSession, "group.max.session.timeout.ms": &t.maxSession,
		"group.share.session.timeout.ms": &t.share.session, "group.share.heartbeat.interval.ms": &t.share.heartbeat,
		"group.share.record.lock.duration.ms": &t.share.lock,
	}
	coordinator, err := admin.Coordinator(name)
	if err != nil {
		return t
	}
	broker := strconv.Itoa(int(coordinator.ID()))
	resource := &sarama.ConfigResource{Type: sarama.BrokerResource, Name: broker, ConfigNames: slices.Sorted(maps.Keys(settings))}
	results, _ := admin.DescribeConfigs([]*sarama.ConfigResource{resource}, sarama.DescribeConfigsOptions{})
	for _, result := range results {
		for _, entry := range result.Configs {
			if ms, err := strconv.Atoi(entry.Value); settings[entry.Name] != nil && err == nil {
				*settings[entry.Name] = time.Duration(ms) * time.Millisecond
			}
		}
	}
	return t
}

func (a *admin) growTopic(topic string, size int) error {
	return a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, _ *observe.Client) error {
		return admin.CreatePartitions(topic, int32(size), nil, false)
	})
}

// claimGroup makes a group the run's own, if nobody has one of that name.
func (a *admin) claimGroup(name string) (free bool, err error) {
	reader := observe.NewClient(a.ctx, a.config.Settings)
	defer reader.Close()
	existing, err := a.describe(reader, name)
	a.mu.Lock()
	defer a.mu.Unlock()
	free = err == nil && existing.State == input.StateDead && !slices.Contains(a.madeGroups, name)
	if free {
		a.madeGroups = append(a.madeGroups, name)
	}
	return free, a.config.explain(err)
}

// made reports whether a group is the run's own.
func (a *admin) made(name string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.madeGroups, name)
}

// createSuccessor makes a group for a plan that starts where old ended. No message is
// processed twice on account of the move, but for those that a share group had
// acknowledged beyond its start offset.
func (a *admin) createSuccessor(plan Group, old input.Setup) (fresh string, err error) {
	for n, free := 2, false; !free; n++ {
		fresh = plan.Name + "-" + strconv.Itoa(n)
		if !a.made(fresh) {
			if free, err = a.claimGroup(fresh); err != nil {
				return "", err
			}
		}
	}
	return fresh, a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		commits, err := positions(reader, old)
		if err != nil {
			return err
		}
		if plan.Mode == input.ModeShare {
			return a.createShareGroup(fresh, plan.From, commits)
		}
		return commit(admin, fresh, commits)
	})
}
