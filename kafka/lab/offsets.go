package lab

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

// This file has what the admin does to offsets: a group's commits, and the start
// of a log.

// logs returns the logs of some partitions of a topic, or of all.
func (a *admin) logs(topic string, partitions []int32) (logs []input.PartitionOffsets, err error) {
	reader := observe.NewClient(a.ctx, a.config.Settings)
	defer reader.Close()
	err = a.retry(func() (bool, error) { // a new partition's leader may not know of it yet
		if logs, err = reader.Logs([]string{topic}, startTimeout); err != nil {
			return false, a.config.explain(err)
		}
		logs = slices.DeleteFunc(logs, func(log input.PartitionOffsets) bool {
			return len(partitions) > 0 && !slices.Contains(partitions, log.Partition)
		})
		for _, log := range logs {
			if !log.Start.Known || !log.End.Known {
				return true, fmt.Errorf("%s: %s", log.Name(), cmp.Or(log.Problem, "its start is not known"))
			}
		}
		if len(logs) < max(len(partitions), 1) {
			return true, fmt.Errorf("the broker does not list the partitions of %s", topic)
		}
		return false, nil
	})
	return logs, err
}

// deleteRecords moves the start of some logs up to before, and returns where the
// broker then says that they start.
func (a *admin) deleteRecords(topic string, partitions []int32, before Origin) ([]input.Position, error) {
	logs, err := a.logs(topic, partitions)
	if err != nil {
		return nil, err
	}
	offsets := map[int32]int64{}
	for _, log := range logs {
		offsets[log.Partition] = before.within(log)
	}
	err = a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, _ *observe.Client) error {
		return admin.DeleteRecords(topic, offsets)
	})
	if err != nil {
		return nil, err
	}
	logs, err = a.logs(topic, partitions)
	starts := make([]input.Position, len(logs))
	for i, log := range logs {
		starts[i] = input.Position{TopicPartition: log.TopicPartition, Offset: log.Start.N}
	}
	return starts, err
}

// startAt commits an offset for a group wherever it has no commit. Like Kafka's
// own tool, it takes the nearest offset that a log has.
func (a *admin) startAt(setup input.Setup, from Origin) error {
	return a.withAdmin(a.ctx, func(admin sarama.ClusterAdmin, reader *observe.Client) error {
		commits, err := positions(reader, setup)
		if err != nil {
			return err
		}
		offsets := map[input.TopicPartition]int64{}
		for _, topic := range setup.Topics {
			logs, err := a.logs(topic, nil)
			if err != nil {
				return err
			}
			for _, log := range logs {
				if _, committed := commits[log.TopicPartition]; !committed {
					offsets[log.TopicPartition] = from.within(log)
				}
			}
		}
		return a.setPositions(admin, setup, offsets)
	})
}

// positions returns a group's commits or, of a share group, its start offsets.
func positions(reader *observe.Client, setup input.Setup) (map[input.TopicPartition]int64, error) {
	if setup.Mode == input.ModeShare {
		return startOffsets(reader, setup)
	}
	return reader.Commits(setup.Group)
}

func (a *admin) setPositions(admin sarama.ClusterAdmin, setup input.Setup, offsets map[input.TopicPartition]int64) error {
	if setup.Mode == input.ModeShare && len(offsets) > 0 {
		return a.setStartOffsets(setup.Group, offsets)
	}
	return commit(admin, setup.Group, offsets)
}

var errNotEmpty = errors.New("it has members, and Kafka sets offsets only for a group that has none")

// commit sets the offsets of a group that has no members.
func commit(admin sarama.ClusterAdmin, name string, offsets map[input.TopicPartition]int64) error {
	if len(offsets) == 0 {
		return nil
	}
	request := map[string]map[int32]sarama.OffsetAndMetadata{}
	for tp, offset := range offsets {
		if request[tp.Topic] == nil {
			request[tp.Topic] = map[int32]sarama.OffsetAndMetadata{}
		}
		request[tp.Topic][tp.Partition] = sarama.OffsetAndMetadata{Offset: offset, LeaderEpoch: -1}
	}
	response, err := admin.AlterConsumerGroupOffsets(name, request, nil)
	if err != nil {
		return err
	}
	for _, codes := range response.Errors {
		for _, code := range codes {
			if code == sarama.ErrUnknownMemberId {
				return errNotEmpty
			}
			// A borrowed group can have commits on a topic that is gone.
			if code != sarama.ErrNoError && code != sarama.ErrUnknownTopicOrPartition {
				return code
			}
		}
	}
	return nil
}
