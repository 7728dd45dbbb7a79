package observe

import (
	"cmp"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
)

const problemSilent = "leader not answering"

// logs are where the logs of some topics start and end, by topic.
type logs map[string]topicLog

type topicLog struct {
	// partitions are in order, and have no commits.
	partitions []group.PartitionOffsets
	// problem says why there are no partitions.
	problem string
}

// rows joins a group's commits to the logs of topics, which are in order.
func (l logs) rows(topics []string, found commits) []group.PartitionOffsets {
	size := 0
	for _, topic := range topics {
		size += len(l[topic].partitions)
	}
	rows := slices.Grow([]group.PartitionOffsets(nil), size)
	for _, topic := range topics {
		log, blocks, first, matched := l[topic], found[topic], len(rows), 0
		for _, row := range log.partitions {
			if block := blocks[row.Partition]; block != nil {
				row.Committed = group.Known(block.Offset)
				matched++
			}
			rows = append(rows, row)
		}
		if matched == len(blocks) {
			continue
		}
		// Commits can outlive their topic, or a larger topic of the same name.
		for partition, block := range blocks {
			if _, exists := slices.BinarySearchFunc(log.partitions, partition, comparePartition); !exists {
				rows = append(rows, group.PartitionOffsets{
					TP: group.TP{Topic: topic, Partition: partition}, Committed: group.Known(block.Offset),
					Problem: cmp.Or(log.problem, "partition not found"),
				})
			}
		}
		slices.SortFunc(rows[first:], byPartition)
	}
	return rows
}

func comparePartition(row group.PartitionOffsets, partition int32) int {
	return cmp.Compare(row.Partition, partition)
}

func byPartition(a, b group.PartitionOffsets) int { return comparePartition(a, b.Partition) }

// readLogs finds the topics' partitions, and asks each leader once for their ends.
func (c *Client) readLogs(topics []string, starts bool, patience time.Duration) (logs, error) {
	if len(topics) == 0 {
		return logs{}, nil
	}
	metadata, err := c.Metadata(topics)
	if err != nil {
		return nil, err
	}
	addresses := map[int32]string{}
	for _, n := range nodesOf(metadata) {
		addresses[n.id] = n.address
	}
	found, led := logs{}, map[string][]*group.PartitionOffsets{}
	for _, topic := range metadata.Topics {
		slices.SortFunc(topic.Partitions, func(a, b *sarama.PartitionMetadata) int { return cmp.Compare(a.ID, b.ID) })
		rows := make([]group.PartitionOffsets, len(topic.Partitions))
		for i, partition := range topic.Partitions {
			rows[i] = group.PartitionOffsets{TP: group.TP{Topic: topic.Name, Partition: partition.ID}, Problem: "no leader"}
			if address, ok := addresses[partition.Leader]; ok {
				rows[i].Problem = problemSilent
				led[address] = append(led[address], &rows[i])
			}
		}
		found[topic.Name] = topicLog{rows, topicProblems[topic.Err]}
	}
	c.askLeaders(led, starts, patience)
	return found, nil
}

var topicProblems = map[sarama.KError]string{
	sarama.ErrUnknownTopicOrPartition:  "topic not found",
	sarama.ErrTopicAuthorizationFailed: "not allowed",
	sarama.ErrLeaderNotAvailable:       "no leader",
}

// leaderState is how a leader has been answering on one line.
type leaderState struct {
	// askedAt is set while it owes a reply.
	askedAt time.Time
	// late means that its last reply did not come in time.
	late bool
}

// askLeaders asks all leaders at once, and fills in what comes back in time.
// Those that were late the last time are given less of it, so that a leader
// that stays hung does not slow every poll.
func (c *Client) askLeaders(led map[string][]*group.PartitionOffsets, starts bool, patience time.Duration) {
	type reply struct {
		line
		late     bool
		response *sarama.OffsetResponse
	}
	which := []int64{sarama.OffsetNewest}
	if starts {
		which = append(which, sarama.OffsetOldest)
	}
	replies := make(chan reply, len(led)*len(which))
	owed, owedByPrompt := 0, 0
	for address, rows := range led {
		for _, offsets := range which {
			on, was := line{address, offsets}, leaderState{}
			c.leaders.update(on, func(s leaderState) leaderState {
				was = s
				return leaderState{cmp.Or(s.askedAt, time.Now()), s.late}
			})
			if !was.askedAt.IsZero() && (was.late || time.Since(was.askedAt) >= patience/2) {
				continue // to ask again would only queue behind the reply it owes
			}
			if owed++; !was.late {
				owedByPrompt++
			}
			request := sarama.NewOffsetRequest(c.config.Version)
			for _, row := range rows {
				request.AddBlock(row.Topic, row.Partition, offsets, 1)
			}
			go func() {
				began := time.Now()
				response, err := askOn(c, on, func(b *sarama.Broker) (*sarama.OffsetResponse, error) { return b.GetAvailableOffsets(request) })
				c.leaders.set(on, leaderState{late: err != nil || time.Since(began) > patience})
				replies <- reply{on, was.late, response}
			}()
		}
	}
	began := time.Now()
	for ; owed > 0; owed-- {
		wait := patience
		if owedByPrompt == 0 {
			wait /= 4
		}
		select {
		case <-time.After(wait - time.Since(began)):
			return
		case r := <-replies:
			if !r.late {
				owedByPrompt--
			}
			for _, row := range led[r.address] {
				if r.offsets == sarama.OffsetNewest {
					row.End, row.Problem = offsetIn(r.response, row.TP)
				} else {
					row.Start, _ = offsetIn(r.response, row.TP)
				}
			}
		}
	}
}

func offsetIn(response *sarama.OffsetResponse, tp group.TP) (offset group.Offset, problem string) {
	if response == nil {
		return offset, problemSilent
	}
	switch block := response.GetBlock(tp.Topic, tp.Partition); {
	case block != nil && block.Err == sarama.ErrTopicAuthorizationFailed:
		return offset, "not allowed"
	case block == nil || block.Err != sarama.ErrNoError || len(block.Offsets) == 0 || block.Offsets[0] < 0:
		return offset, "end offset unavailable"
	default:
		return group.Known(block.Offsets[0]), "" // the one field that every version fills
	}
}
