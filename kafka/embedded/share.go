package embedded

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The share groups' own timings. They match the teaching settings in compose/.
const (
	shareHeartbeatInterval = time.Second // franz-go sends them no faster
	recordLockDuration     = 4 * time.Second
	lockSweepInterval      = 100 * time.Millisecond
)

// shareGroups corrects kfake's share groups.
type shareGroups struct {
	*backend
	membership membershipLock
	// topicsGrew is set once a request for more topics or partitions has been answered.
	topicsGrew atomic.Bool
}

// assignNewPartitions has kfake work a share group's assignment out again if one of its
// partitions has no member. By itself it does that only when members come or go, so a
// member that reads nothing joins and leaves, while no describe is let through.
func (s *shareGroups) assignNewPartitions() {
	if !s.topicsGrew.Swap(false) {
		return
	}
	list := kmsg.NewPtrListGroupsRequest()
	list.TypesFilter = []string{"share"}
	listed, err := list.RequestWith(s.ctx, s.client)
	if err != nil {
		return // the broker is closing
	}
	for _, g := range listed.Groups {
		if !s.hasUnassigned(g.Group) {
			continue
		}
		unlock := s.membership.lock()
		for _, epoch := range []int32{epochJoin, epochLeave} {
			request := kmsg.NewPtrShareGroupHeartbeatRequest()
			request.GroupID, request.MemberID, request.MemberEpoch = g.Group, ownClientID, epoch
			request.SubscribedTopicNames = []string{"no such topic"}
			_, _ = request.RequestWith(s.ctx, s.client)
		}
		unlock()
	}
}

func (s *shareGroups) hasUnassigned(name string) bool {
	described, err := (&kmsg.ShareGroupDescribeRequest{GroupIDs: []string{name}}).RequestWith(s.ctx, s.client)
	if err != nil || len(described.Groups) == 0 {
		return false
	}
	assigned := map[string][]int32{}
	for _, member := range described.Groups[0].Members {
		for _, topic := range member.Assignment.TopicPartitions {
			assigned[topic.Topic] = append(assigned[topic.Topic], topic.Partitions...)
		}
	}
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(s.ctx, s.client)
	return err == nil && slices.ContainsFunc(metadata.Topics, func(topic kmsg.MetadataResponseTopic) bool {
		subscribes := func(m kmsg.ShareGroupDescribeResponseGroupMember) bool {
			return slices.Contains(m.SubscribedTopicNames, *topic.Topic)
		}
		return slices.ContainsFunc(described.Groups[0].Members, subscribes) &&
			len(slices.Compact(slices.Sorted(slices.Values(assigned[*topic.Topic])))) < len(topic.Partitions)
	})
}

// addSurvivingRecords mends the answer to a ShareFetch. If the first record that it
// acquired has been deleted, kfake sends none of them, and the client acknowledges those
// that are still in the log as gaps.
func (s *shareGroups) addSurvivingRecords(response *kmsg.ShareFetchResponse) (changed bool) {
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			if p := &topic.Partitions[i]; len(p.AcquiredRecords) > 0 && len(p.Records) == 0 {
				p.Records = s.logHead(topic.TopicID, p.Partition, p.AcquiredRecords[len(p.AcquiredRecords)-1].LastOffset)
				changed = changed || len(p.Records) > 0
			}
		}
	}
	return changed
}

// logHead returns the batches from the start of a log on, unless it starts after last.
func (s *shareGroups) logHead(topicID [16]byte, partition int32, last int64) []byte {
	topic := s.cluster.TopicIDInfo(topicID)
	for topic != nil {
		log := s.cluster.PartitionInfo(topic.Topic, partition)
		if log == nil || log.LogStartOffset > last {
			break
		}
		from := kmsg.NewFetchRequestTopicPartition()
		from.Partition, from.FetchOffset, from.PartitionMaxBytes = partition, log.LogStartOffset, logBudget
		request := kmsg.NewPtrFetchRequest()
		request.Topics = []kmsg.FetchRequestTopic{{Topic: topic.Topic, TopicID: topicID, Partitions: []kmsg.FetchRequestTopicPartition{from}}}
		response, err := request.RequestWith(s.ctx, s.client)
		if err != nil || len(response.Topics) == 0 {
			break
		}
		if p := response.Topics[0].Partitions[0]; p.ErrorCode != kerr.OffsetOutOfRange.Code { // else the start has moved again
			return p.RecordBatches
		}
	}
	return nil
}
