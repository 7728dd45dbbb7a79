package observe

import (
	"errors"
	"slices"
	"strings"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
)

// Describe returns the broker's description of a group of either protocol. A
// group that does not exist is Dead.
func (c *Client) Describe(name string) (*group.Poll, error) {
	// Each API is blind to the other protocol's members, and a group can change
	// protocol. So start with the one that worked, and doubt an empty answer.
	var classic *group.Poll
	if c.protocols[name] == group.Classic {
		var err error
		if classic, err = c.describeClassic(name); err != nil || len(classic.Members) > 0 {
			return classic, err
		}
	}
	poll, err := c.describeConsumer(name)
	if errors.Is(err, sarama.ErrUnsupportedVersion) || errors.Is(err, sarama.ErrGroupIDNotFound) {
		if poll, err = classic, nil; poll == nil {
			poll, err = c.describeClassic(name)
		}
	}
	if err != nil {
		return nil, err
	}
	c.protocols[name] = poll.Protocol
	return poll, nil
}

func (c *Client) describeClassic(name string) (*group.Poll, error) {
	described, err := askCoordinator(c, name, func(b *sarama.Broker) (*sarama.GroupDescription, sarama.KError, error) {
		response, err := b.DescribeGroups(&sarama.DescribeGroupsRequest{Version: 5, Groups: []string{name}})
		if err != nil {
			return nil, 0, err
		}
		if len(response.Groups) != 1 {
			return nil, 0, sarama.ErrIncompleteResponse
		}
		return response.Groups[0], response.Groups[0].Err, nil
	})
	if err != nil {
		return nil, err
	}
	poll := &group.Poll{
		Group: name, State: described.State, Protocol: group.Classic,
		ProtocolType: described.ProtocolType, Assignor: described.Protocol,
	}
	for id, m := range described.Members {
		member := group.PolledMember{ID: id, ClientID: m.ClientId, InstanceID: text(m.GroupInstanceId), Host: m.ClientHost}
		// Connect and Schema Registry put bytes of their own in these fields.
		if described.ProtocolType == "consumer" {
			member.Topics, member.Assigned = subscription(m.MemberMetadata), assignment(m.MemberAssignment)
		}
		poll.Members = append(poll.Members, member)
	}
	sortMembers(poll)
	return poll, nil
}

func (c *Client) describeConsumer(name string) (*group.Poll, error) {
	described, err := askCoordinator(c, name, func(b *sarama.Broker) (*sarama.ConsumerGroupDescription, sarama.KError, error) {
		request := sarama.NewConsumerGroupDescribeRequest(c.config.Version)
		request.GroupIDs = []string{name}
		response, err := b.ConsumerGroupDescribe(request)
		if err != nil {
			return nil, 0, err
		}
		if len(response.Groups) != 1 {
			return nil, 0, sarama.ErrIncompleteResponse
		}
		return &response.Groups[0], response.Groups[0].ErrorCode, nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.learnTopicNames(described.Members); err != nil {
		return nil, err
	}
	poll := &group.Poll{
		Group: name, State: described.GroupState, Protocol: group.Consumer, ProtocolType: "consumer",
		Assignor: described.AssignorName, Epoch: described.GroupEpoch, AssignmentEpoch: described.AssignmentEpoch,
	}
	for _, m := range described.Members {
		poll.Members = append(poll.Members, group.PolledMember{
			ID: m.MemberID, ClientID: m.ClientID, InstanceID: text(m.InstanceID), Host: m.ClientHost,
			Topics:   slices.Sorted(slices.Values(m.SubscribedTopicNames)),
			Assigned: c.partitions(m.Assignment), Target: c.partitions(m.TargetAssignment), Epoch: m.MemberEpoch,
		})
	}
	sortMembers(poll)
	return poll, nil
}

// learnTopicNames looks up the topics that a broker gave by id alone.
func (c *Client) learnTopicNames(members []sarama.ConsumerGroupMemberDescription) error {
	var unnamed []sarama.Uuid
	for _, m := range members {
		for _, topic := range slices.Concat(m.Assignment.TopicPartitions, m.TargetAssignment.TopicPartitions) {
			if _, asked := c.topicNames[topic.TopicID]; topic.TopicName == "" && !asked {
				unnamed = append(unnamed, topic.TopicID)
			}
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	if _, err := c.Metadata(nil); err != nil {
		return err
	}
	for _, id := range unnamed {
		if _, found := c.topicNames[id]; !found {
			c.topicNames[id] = "" // deleted, so not worth asking for again
		}
	}
	return nil
}

func (c *Client) partitions(assignment sarama.ConsumerGroupAssignment) group.Partitions {
	partitions := group.Partitions{}
	for _, topic := range assignment.TopicPartitions {
		name := topic.TopicName
		if name == "" {
			name = c.topicNames[topic.TopicID]
		}
		if name != "" && len(topic.Partitions) > 0 {
			partitions[name] = slices.Sorted(slices.Values(topic.Partitions))
		}
	}
	return partitions
}

func sortMembers(poll *group.Poll) {
	slices.SortFunc(poll.Members, func(a, b group.PolledMember) int {
		if order := strings.Compare(a.ClientID, b.ClientID); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// SpeaksConsumerProtocol reports whether the group's coordinator has KIP-848
// switched on. Listing its API is not enough: Kafka 3.9 lists it and refuses it.
func (c *Client) SpeaksConsumerProtocol(name string) (bool, error) {
	_, err := c.describeConsumer(name)
	if errors.Is(err, sarama.ErrUnsupportedVersion) {
		return false, nil
	}
	if errors.Is(err, sarama.ErrGroupIDNotFound) {
		err = nil
	}
	return err == nil, err
}
