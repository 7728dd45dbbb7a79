package observe

import (
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// OffsetsQuery says which offsets to read.
type OffsetsQuery struct {
	Group string
	// Topics are read as well as those that the group has commits on.
	Topics []string
	// Starts asks for log start offsets, which cost a second request per leader.
	Starts bool
	// Patience is how long a slow leader may hold up the other partitions.
	Patience time.Duration

	// polling means that another reading will follow, and hurried that this one
	// makes do with the last metadata.
	polling, hurried bool
}

// commits are a group's committed offsets, by topic and partition.
type commits map[string]map[int32]*sarama.OffsetFetchResponseBlock

// commitsIn picks one group's commits out of a reply.
func commitsIn(response *sarama.OffsetFetchResponse, name string) (commits, sarama.KError) {
	found, code := response.Blocks, response.Err
	if response.Version >= 8 {
		g := response.GetGroup(name)
		if g == nil && len(response.Groups) == 1 {
			g = &response.Groups[0] // Kafka has replaced the name's bytes that are not UTF-8
		}
		if g == nil {
			return nil, sarama.ErrUnknown
		}
		found, code = g.Blocks, g.Err
	}
	if code == sarama.ErrGroupIDNotFound {
		return nil, sarama.ErrNoError
	}
	for topic, blocks := range found {
		maps.DeleteFunc(blocks, func(_ int32, b *sarama.OffsetFetchResponseBlock) bool {
			return b.Err != sarama.ErrNoError || b.Offset < 0
		})
		if len(blocks) == 0 {
			delete(found, topic)
		}
	}
	return found, code
}

// withTopics lists, in order, the given topics and those that have commits.
func (c commits) withTopics(topics []string) []string {
	all := slices.AppendSeq(slices.Clone(topics), maps.Keys(c))
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *Client) commits(name string) (commits, error) {
	return askCoordinator(c, name, func(b *sarama.Broker) (commits, sarama.KError, error) {
		response, err := b.FetchOffset(sarama.NewOffsetFetchRequest(c.config.Version, name, nil))
		if err != nil {
			return nil, 0, err
		}
		found, code := commitsIn(response, name)
		return found, code, nil
	})
}

// Commits returns the group's committed offsets.
func (c *Client) Commits(name string) (map[group.TP]int64, error) {
	found, err := c.commits(name)
	if err != nil {
		return nil, err
	}
	offsets := map[group.TP]int64{}
	for topic, blocks := range found {
		for partition, block := range blocks {
			offsets[group.TP{Topic: topic, Partition: partition}] = block.Offset
		}
	}
	return offsets, nil
}

// Offsets returns commits and log offsets. A failure that concerns some
// partitions only is noted on those, and does not sink the rest.
func (c *Client) Offsets(query OffsetsQuery) (*group.Offsets, error) {
	rows, _, err := c.offsets(query)
	if err != nil {
		return nil, err
	}
	return &group.Offsets{Group: query.Group, Partitions: rows}, nil
}

func (c *Client) offsets(query OffsetsQuery) ([]group.PartitionOffsets, commits, error) {
	// Commits first: an end read earlier could lie behind a newer commit.
	began := time.Now()
	found, err := c.commits(query.Group)
	if err != nil {
		return nil, nil, err
	}
	topics := found.withTopics(query.Topics)
	// Where every reply is slow, as over a long link, a slow leader is not hung.
	ask := logQuery{starts: query.Starts, patience: max(query.Patience, 2*time.Since(began)), retries: oneShotRetries}
	if query.polling {
		ask.retries = pollRetries
	}
	var leaders layout
	if query.hurried {
		leaders, err = c.recentLayout(topics, found)
	} else {
		leaders, err = c.readLayout(topics)
	}
	if err != nil {
		return nil, nil, err
	}
	return c.readLogsAt(leaders, topics, ask).rows(topics, found), found, nil
}

// Inspect returns all that can be told of a group at one look. It reads the
// partitions and their offsets only if asked to.
func (c *Client) Inspect(name string, withOffsets bool) (*group.Description, error) {
	described, err := c.describe(name)
	if err != nil {
		return nil, err
	}
	coordinator, err := c.coordinator(name)
	if err != nil {
		return nil, err
	}
	described.Coordinator, described.CoordinatorID = coordinator.address, coordinator.id
	if !withOffsets || described.State == group.StateDead || described.Type() == group.TypeShare {
		return described, nil
	}
	rows, found, err := c.offsets(OffsetsQuery{Group: name, Topics: TopicsOf(&described.Poll), Starts: true, Patience: connect.Timeout})
	if err != nil {
		return nil, err
	}
	described.SetOffsets(rows)
	for i := range described.Partitions {
		p := &described.Partitions[i]
		if block := found[p.Topic][p.Partition]; block != nil && block.LeaderEpoch >= 0 {
			p.LeaderEpoch = group.Known(int64(block.LeaderEpoch))
		}
	}
	return described, nil
}
