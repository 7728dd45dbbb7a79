package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

// This file has what the admin does to share groups. Sarama has none of these requests.

// shareResetConfig is a share group's auto.offset.reset. It is a setting of the group,
// on the broker, and is latest unless set.
const shareResetConfig = "share.auto.offset.reset"

const shareFeature = "share.version"

// strictFetchVersion is the ShareFetch of Kafka 4.2, the first to keep to a member's
// limit on records.
const strictFetchVersion = 2

func (a *admin) withFranz(ctx context.Context, use func(*kgo.Client) error) error {
	client, err := kgo.NewClient(a.config.Settings.Franz("partiscope-admin", connect.NewDialer(ctx))...)
	if err != nil {
		return err
	}
	defer client.Close()
	return a.config.explain(use(client))
}

// speaksShare reports whether the broker has share groups, and has them switched on.
func (a *admin) speaksShare() (speaks bool, err error) {
	err = a.withFranz(a.ctx, func(client *kgo.Client) error {
		request := kmsg.NewPtrApiVersionsRequest()
		request.ClientSoftwareName, request.ClientSoftwareVersion = "partiscope", "1"
		response, err := request.RequestWith(a.ctx, client)
		if err != nil {
			return err
		}
		// A cluster that was upgraded to 4.2 has the requests, and refuses them until its
		// share.version is raised.
		hasSwitch := slices.ContainsFunc(response.SupportedFeatures, func(f kmsg.ApiVersionsResponseSupportedFeature) bool {
			return f.Name == shareFeature
		})
		switchedOn := slices.ContainsFunc(response.FinalizedFeatures, func(f kmsg.ApiVersionsResponseFinalizedFeature) bool {
			return f.Name == shareFeature && f.MaxVersionLevel > 0
		})
		speaks = (switchedOn || !hasSwitch) && slices.ContainsFunc(response.ApiKeys, func(key kmsg.ApiVersionsResponseApiKey) bool {
			return key.ApiKey == kmsg.ShareFetch.Int16() && key.MaxVersion >= strictFetchVersion
		})
		return nil
	})
	return speaks, err
}

// createShareGroup makes a share group of the run's own, with no members. Where it has
// no start offset it will start as from says.
func (a *admin) createShareGroup(name string, from Origin, offsets map[input.TopicPartition]int64) error {
	if from.Place != End {
		a.mu.Lock()
		a.configuredGroups = append(a.configuredGroups, name)
		a.mu.Unlock()
		if err := a.setShareReset(a.ctx, name, kmsg.IncrementalAlterConfigOpSet, new("earliest")); err != nil {
			return fmt.Errorf("cannot set %s for group %s: %w", shareResetConfig, name, err)
		}
	}
	if err := a.setStartOffsets(name, offsets); err != nil {
		return fmt.Errorf("cannot create share group %s: %w", name, err)
	}
	return nil
}

func (a *admin) setShareReset(ctx context.Context, name string, op kmsg.IncrementalAlterConfigOp, value *string) error {
	return a.withFranz(ctx, func(client *kgo.Client) error {
		request := kmsg.NewPtrIncrementalAlterConfigsRequest()
		request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: name,
			Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: shareResetConfig, Op: op, Value: value}},
		}}
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		for _, resource := range response.Resources {
			err = cmp.Or(err, kerr.ErrorForCode(resource.ErrorCode))
		}
		return err
	})
}

// setStartOffsets does what kafka-share-groups.sh --reset-offsets does. The broker
// forgets which later records were acknowledged, and every delivery count.
func (a *admin) setStartOffsets(name string, offsets map[input.TopicPartition]int64) error {
	request := kmsg.NewPtrAlterShareGroupOffsetsRequest()
	request.GroupID = name
	byTopic := map[string][]kmsg.AlterShareGroupOffsetsRequestTopicPartition{}
	for tp, offset := range offsets {
		byTopic[tp.Topic] = append(byTopic[tp.Topic], kmsg.AlterShareGroupOffsetsRequestTopicPartition{Partition: tp.Partition, StartOffset: offset})
	}
	for topic, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.AlterShareGroupOffsetsRequestTopic{Topic: topic, Partitions: partitions})
	}
	return a.withFranz(a.ctx, func(client *kgo.Client) error {
		return a.retry(func() (bool, error) { // the first use creates the topic of share groups' state
			response, err := request.RequestWith(a.ctx, client)
			if err != nil {
				return false, err
			}
			err = kerr.ErrorForCode(response.ErrorCode)
			if errors.Is(err, kerr.NonEmptyGroup) {
				return false, errNotEmpty
			}
			for _, topic := range response.Topics {
				for _, partition := range topic.Partitions {
					// A borrowed group can have offsets on a topic that is gone.
					err = cmp.Or(err, ignore(kerr.ErrorForCode(partition.ErrorCode), kerr.UnknownTopicOrPartition))
				}
			}
			return kerr.IsRetriable(err), err
		})
	})
}

// startOffsets returns an offset on each partition below which a share group is done with
// every record. Kafka stores the start offset only now and then, so with no lag it takes
// the end of the log, as read before the lag was.
func startOffsets(reader *observe.Client, setup input.Setup) (map[input.TopicPartition]int64, error) {
	query := observe.OffsetsQuery{Group: setup.Group, Topics: setup.Topics, Share: true, Patience: startTimeout}
	before, err := reader.Offsets(query)
	if err != nil {
		return nil, err
	}
	after, err := reader.Offsets(query)
	if err != nil {
		return nil, err
	}
	ends, offsets := map[input.TopicPartition]int64{}, map[input.TopicPartition]int64{}
	for _, p := range before.Partitions {
		ends[p.TopicPartition] = p.End.N
	}
	for _, p := range after.Partitions {
		switch {
		case !p.Committed.Known && p.Share.Listed && p.Problem != "":
			return nil, fmt.Errorf("%s: %s", p.Name(), p.Problem)
		case !p.Committed.Known:
		case p.Share.Lag == input.Known(0):
			offsets[p.TopicPartition] = max(p.Committed.N, ends[p.TopicPartition])
		default:
			offsets[p.TopicPartition] = p.Committed.N
		}
	}
	return offsets, nil
}
