package observe

import (
	"cmp"
	"slices"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

// layout is the partitions of some topics and their leaders, by topic.
type layout map[string]topicLayout

type topicLayout struct {
	// partitions are in order.
	partitions []placement
	// problem says why there are no partitions.
	problem string
}

type placement struct {
	partition int32
	// leader is an address, or empty if there is no leader.
	leader string
}

var topicProblems = map[sarama.KError]string{
	sarama.ErrUnknownTopicOrPartition:  input.ProblemNoTopic,
	sarama.ErrTopicAuthorizationFailed: "not allowed",
	sarama.ErrLeaderNotAvailable:       problemNoLeader,
}

// readLayout asks for the topics' metadata, and remembers it as the last.
func (c *Client) readLayout(topics []string) (layout, error) { return c.readLayoutOn(mainLane, topics) }

func (c *Client) readLayoutOn(on lane, topics []string) (layout, error) {
	found := make(layout, len(topics))
	if len(topics) == 0 {
		return found, nil
	}
	metadata, err := c.metadataOn(on, topics)
	if err != nil {
		return nil, err
	}
	addresses := map[int32]string{}
	for _, n := range nodesOf(metadata) {
		addresses[n.id] = n.address
	}
	for _, topic := range metadata.Topics {
		placements := make([]placement, len(topic.Partitions))
		for i, partition := range topic.Partitions {
			placements[i] = placement{partition.ID, addresses[partition.Leader]}
		}
		slices.SortFunc(placements, func(a, b placement) int { return cmp.Compare(a.partition, b.partition) })
		found[topic.Name] = topicLayout{placements, topicProblems[topic.Err]}
	}
	c.lastLayout.Store(&found)
	return found, nil
}

// recentLayout returns the last layout if it has the topics and the partitions
// that have commits, or else a new one. Added partitions start a rebalance, so
// they come just when a layout is being reused.
func (c *Client) recentLayout(topics []string, found commits) (layout, error) {
	if last := c.lastLayout.Load(); last != nil && last.covers(topics, found) {
		return *last, nil
	}
	return c.readLayout(topics)
}

func (l layout) covers(topics []string, found commits) bool {
	for _, topic := range topics {
		known, ok := l[topic]
		if !ok {
			return false
		}
		for partition := range found[topic] {
			if known.problem == "" && int(partition) >= len(known.partitions) {
				return false
			}
		}
	}
	return true
}

// leaderOf is the address of the partition's leader, or empty.
func (l layout) leaderOf(tp input.TopicPartition) string {
	partitions := l[tp.Topic].partitions
	i, found := slices.BinarySearchFunc(partitions, tp.Partition, func(p placement, n int32) int { return cmp.Compare(p.partition, n) })
	if !found {
		return ""
	}
	return partitions[i].leader
}
