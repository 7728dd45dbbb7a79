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

// readLayout asks for the topics' metadata.
func (c *Client) readLayout(topics []string) (layout, error) {
	return c.readLayoutOn(forGeneral, topics)
}

func (c *Client) readLayoutOn(use purpose, topics []string) (layout, error) {
	found := make(layout, len(topics))
	if len(topics) == 0 {
		return found, nil
	}
	metadata, err := c.metadataOn(use, topics)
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
	return found, nil
}

// hasPartitionsOf reports whether every partition with a commit is in the layout.
func (l topicLayout) hasPartitionsOf(commits map[int32]*commit) bool {
	for partition := range commits {
		if int(partition) >= len(l.partitions) {
			return false
		}
	}
	return true
}

// leaderOf is the address of the partition's leader, or empty.
func (l topicLayout) leaderOf(partition int32) string {
	i, found := slices.BinarySearchFunc(l.partitions, partition, func(p placement, n int32) int { return cmp.Compare(p.partition, n) })
	if !found {
		return ""
	}
	return l.partitions[i].leader
}
