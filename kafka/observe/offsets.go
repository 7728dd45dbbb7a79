package observe

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"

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
}

// Commits returns the group's committed offsets.
func (c *Client) Commits(name string) (map[group.TP]int64, error) {
	response, err := askCoordinator(c, name, func(b *sarama.Broker) (*sarama.OffsetFetchResponse, sarama.KError, error) {
		response, err := b.FetchOffset(sarama.NewOffsetFetchRequest(c.config.Version, name, nil))
		if err != nil {
			return nil, 0, err
		}
		return response, response.GroupError(), nil
	})
	if errors.Is(err, sarama.ErrGroupIDNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	blocks := response.Blocks
	if len(response.Groups) > 0 {
		blocks = response.Groups[0].Blocks
	}
	commits := map[group.TP]int64{}
	for topic, partitions := range blocks {
		for partition, block := range partitions {
			if block.Err == sarama.ErrNoError && block.Offset >= 0 {
				commits[group.TP{Topic: topic, Partition: partition}] = block.Offset
			}
		}
	}
	return commits, nil
}

// Offsets returns commits and log offsets. A failure that concerns some
// partitions only is noted on those, and does not sink the rest.
func (c *Client) Offsets(query OffsetsQuery) (*group.Offsets, error) {
	// Commits first: an end read earlier could lie behind a newer commit.
	commits, err := c.Commits(query.Group)
	if err != nil {
		return nil, err
	}
	rows := map[group.TP]*group.PartitionOffsets{}
	topics := map[string]bool{}
	for _, topic := range query.Topics {
		topics[topic] = true
	}
	for tp, offset := range commits {
		topics[tp.Topic] = true
		rows[tp] = &group.PartitionOffsets{TP: tp, Committed: group.Known(offset), Problem: "topic not found"}
	}
	offsets := &group.Offsets{Group: query.Group}
	if len(topics) == 0 {
		return offsets, nil
	}
	metadata, err := c.Metadata(slices.Sorted(maps.Keys(topics)))
	if err != nil {
		return nil, err
	}
	c.listOffsets(byLeader(metadata, rows), rows, query)
	offsets.Partitions = make([]group.PartitionOffsets, 0, len(rows))
	for _, row := range rows {
		offsets.Partitions = append(offsets.Partitions, *row)
	}
	slices.SortFunc(offsets.Partitions, func(a, b group.PartitionOffsets) int { return a.Compare(b.TP) })
	return offsets, nil
}

// byLeader adds a row for every partition, and groups them by leader's address.
func byLeader(metadata *sarama.MetadataResponse, rows map[group.TP]*group.PartitionOffsets) map[string][]group.TP {
	addresses := map[int32]string{}
	for _, broker := range metadata.Brokers {
		addresses[broker.ID()] = broker.Addr()
	}
	led := map[string][]group.TP{}
	for _, topic := range metadata.Topics {
		for _, partition := range topic.Partitions {
			tp := group.TP{Topic: topic.Name, Partition: partition.ID}
			if rows[tp] == nil {
				rows[tp] = &group.PartitionOffsets{TP: tp}
			}
			rows[tp].Problem = "no leader"
			if address, ok := addresses[partition.Leader]; ok {
				rows[tp].Problem = "leader not answering"
				led[address] = append(led[address], tp)
			}
		}
	}
	return led
}

// leaderReply is one leader's answers. Either is nil if it was not had.
type leaderReply struct {
	partitions   []group.TP
	ends, starts *sarama.OffsetResponse
}

// listOffsets asks all leaders at once, and fills in what comes back in time.
func (c *Client) listOffsets(led map[string][]group.TP, rows map[group.TP]*group.PartitionOffsets, query OffsetsQuery) {
	replies := make(chan leaderReply, len(led))
	asked := 0
	for address, partitions := range led {
		if !c.markUnanswered(address, true) {
			asked++
			go func() {
				reply := leaderReply{partitions: partitions, ends: c.list(address, partitions, sarama.OffsetNewest)}
				if query.Starts && reply.ends != nil {
					reply.starts = c.list(address, partitions, sarama.OffsetOldest)
				}
				c.markUnanswered(address, false)
				replies <- reply
			}()
		}
	}
	deadline := time.After(query.Patience)
	for range asked {
		select {
		case <-deadline:
			return
		case reply := <-replies:
			for _, tp := range reply.partitions {
				row := rows[tp]
				row.End, row.Problem = offsetIn(reply.ends, tp)
				row.Start, _ = offsetIn(reply.starts, tp)
			}
		}
	}
}

func (c *Client) markUnanswered(address string, unanswered bool) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was, c.unanswered[address] = c.unanswered[address], unanswered
	return was
}

func (c *Client) list(address string, partitions []group.TP, which int64) *sarama.OffsetResponse {
	response, err := ask(c, address, func(b *sarama.Broker) (*sarama.OffsetResponse, error) {
		request := sarama.NewOffsetRequest(c.config.Version)
		for _, tp := range partitions {
			request.AddBlock(tp.Topic, tp.Partition, which, 1)
		}
		return b.GetAvailableOffsets(request)
	})
	if err != nil {
		return nil
	}
	return response
}

func offsetIn(response *sarama.OffsetResponse, tp group.TP) (offset group.Offset, problem string) {
	if response == nil {
		return offset, "leader not answering"
	}
	switch block := response.GetBlock(tp.Topic, tp.Partition); {
	case block != nil && block.Err == sarama.ErrTopicAuthorizationFailed:
		return offset, "not allowed"
	case block == nil || block.Err != sarama.ErrNoError || block.Offset < 0:
		return offset, "end offset unavailable"
	default:
		return group.Known(block.Offset), ""
	}
}
