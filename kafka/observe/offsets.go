package observe

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

// OffsetsQuery says which offsets to read.
type OffsetsQuery struct {
	Group string
	// Topics are read as well as those that the group has commits on.
	Topics []string
	// Starts asks for log start offsets, which cost a second request per leader.
	Starts bool
	// Share means that it is a share group, which has start offsets and no commits.
	Share bool
	// Patience is how long a slow leader may hold up the other partitions.
	Patience time.Duration

	// polling means that another reading will follow, and hurried that this one
	// makes do with the last metadata.
	polling, hurried bool
}

// commits are a group's committed offsets, by topic and partition.
type commits map[string]map[int32]*commit

// commit is a committed offset, or a share group's start offset. Only the latter can
// be negative, which means that the broker has none.
type commit struct {
	Offset      int64
	LeaderEpoch int32
	share       input.ShareOffsets
	problem     string
}

// onto returns a log's row with the commit.
func (c *commit) onto(row input.PartitionOffsets) input.PartitionOffsets {
	row.Committed, row.Share, row.Problem = ifGiven(c.Offset), c.share, cmp.Or(row.Problem, c.problem)
	return row
}

// ifGiven reads a number for which Kafka sends -1 when it has none.
func ifGiven(n int64) input.Offset { return input.Offset{N: max(n, 0), Known: n >= 0} }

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
	picked := make(commits, len(found))
	for topic, blocks := range found {
		all, byPartition := make([]commit, 0, len(blocks)), make(map[int32]*commit, len(blocks))
		for partition, b := range blocks {
			if b.Err == sarama.ErrNoError && b.Offset >= 0 {
				all = append(all, commit{Offset: b.Offset, LeaderEpoch: b.LeaderEpoch})
				byPartition[partition] = &all[len(all)-1]
			}
		}
		if len(all) > 0 {
			picked[topic] = byPartition
		}
	}
	return picked, code
}

// withTopics lists, in order, the given topics and those that have commits.
func (c commits) withTopics(topics []string) []string {
	all := slices.AppendSeq(slices.Clone(topics), maps.Keys(c))
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *Client) commits(name string) (commits, error) { return c.commitsOn(mainLane, name) }

func (c *Client) commitsOn(on lane, name string) (commits, error) {
	return askCoordinatorOn(c, on, name, func(b *sarama.Broker) (commits, sarama.KError, error) {
		response, err := b.FetchOffset(sarama.NewOffsetFetchRequest(c.config.Version, name, nil))
		if err != nil {
			return nil, 0, err
		}
		found, code := commitsIn(response, name)
		return found, code, nil
	})
}

// Commits returns the group's committed offsets.
func (c *Client) Commits(name string) (map[input.TopicPartition]int64, error) {
	found, err := c.commits(name)
	if err != nil {
		return nil, err
	}
	offsets := map[input.TopicPartition]int64{}
	for topic, blocks := range found {
		for partition, block := range blocks {
			offsets[input.TopicPartition{Topic: topic, Partition: partition}] = block.Offset
		}
	}
	return offsets, nil
}

// Offsets returns commits and log offsets. A failure that concerns some
// partitions only is noted on those, and does not sink the rest.
func (c *Client) Offsets(query OffsetsQuery) (*input.Offsets, error) {
	// Commits first: an end read earlier could lie behind a newer commit.
	began := time.Now()
	read := c.commits
	if query.Share {
		read = c.startOffsets
	}
	found, err := read(query.Group)
	if err != nil {
		return nil, err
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
		return nil, err
	}
	return &input.Offsets{Group: query.Group, Partitions: c.readLogsAt(leaders, topics, ask).rows(topics, found)}, nil
}
