package observe

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// memory is what the last look at a group found.
type memory struct {
	// groupType is the type whose API answered.
	groupType string
	// missedAt is when the group was last sought among the other types, in vain.
	missedAt time.Time
	// hasCommits is whether it had commits then, although it was called Dead.
	hasCommits bool
}

// Describe returns the broker's description of a group of any type. A group
// that does not exist is Dead, and one that has only commits is Empty.
func (c *Client) Describe(name string) (*input.Poll, error) {
	described, err := c.describe(name)
	if err != nil {
		return nil, err
	}
	return &described.Poll, nil
}

func (c *Client) describe(name string) (*group.Description, error) {
	return c.describeBy(name, c.describeEither)
}

// describeBy describes a group of any type, with either for classic and KIP-848 ones.
func (c *Client) describeBy(name string, either func(name string, wasClassic bool) (*group.Description, error)) (*group.Description, error) {
	last, _ := c.memories.get(name)
	if isOtherType(last.groupType) {
		if described, err := c.describeOther(name, last.groupType); !absent(err) {
			return described, err
		}
	}
	described, err := either(name, last.groupType == string(input.Classic))
	if err != nil {
		return nil, err
	}
	if described.State == input.StateDead && time.Since(last.missedAt) > otherTypesInterval {
		switch other, err := c.seekOther(name, last.missedAt.IsZero()); {
		case absent(err):
			found, err := c.commits(name)
			if err != nil {
				return nil, err
			}
			last.missedAt, last.hasCommits = time.Now(), len(found) > 0
		case err != nil:
			return nil, err
		default:
			described = other
		}
	}
	if described.State != input.StateDead {
		last = memory{}
	} else if last.hasCommits {
		// Some services call a group Dead as soon as its last member leaves, and keep its commits.
		described.State = input.StateEmpty
	}
	last.groupType = described.Type()
	c.memories.set(name, last)
	return described, nil
}

// absent reports whether the API that was asked has no such group.
func absent(err error) bool {
	return errors.Is(err, sarama.ErrUnsupportedVersion) || errors.Is(err, sarama.ErrGroupIDNotFound)
}

// describeEither asks the classic and the KIP-848 API. Each is blind to the
// other's members, and a group can change protocol. So it starts with the one
// that worked, and doubts an empty answer.
func (c *Client) describeEither(name string, wasClassic bool) (classic *group.Description, err error) {
	if name == "" { // only a classic group can have it, and the KIP-848 API refuses it
		return c.describeClassic(mainLane, name)
	}
	if wasClassic {
		if classic, err = c.describeClassic(mainLane, name); err != nil || len(classic.Members) > 0 {
			return classic, err
		}
	}
	if described, err := c.describeConsumer(name); !absent(err) {
		return described, err
	}
	if classic != nil {
		return classic, nil
	}
	return c.describeClassic(mainLane, name)
}

func askClassic(b *sarama.Broker, names []string) ([]*sarama.GroupDescription, error) {
	response, err := b.DescribeGroups(&sarama.DescribeGroupsRequest{Version: 5, Groups: names})
	if err != nil {
		return nil, err
	}
	if len(response.Groups) != len(names) {
		return nil, sarama.ErrIncompleteResponse
	}
	return response.Groups, nil
}

func (c *Client) describeClassic(on lane, name string) (*group.Description, error) {
	reply, err := askCoordinatorOn(c, on, name, func(b *sarama.Broker) (*sarama.GroupDescription, sarama.KError, error) {
		replies, err := askClassic(b, []string{name})
		if err != nil {
			return nil, 0, err
		}
		return replies[0], replies[0].Err, nil
	})
	if err != nil {
		return nil, err
	}
	return c.decodeClassic(name, reply), nil
}

func fromClassic(name string, reply *sarama.GroupDescription) *group.Description {
	poll := input.Poll{
		Group: name, State: reply.State, Protocol: input.Classic,
		ProtocolType: reply.ProtocolType, Assignor: reply.Protocol,
	}
	var subscribed subscriptions
	for id, m := range reply.Members {
		member := input.PolledMember{ID: id, ClientID: m.ClientId, InstanceID: orEmpty(m.GroupInstanceId), Host: m.ClientHost}
		// Connect and Schema Registry put bytes of their own in these fields.
		if reply.ProtocolType == "consumer" {
			member.Topics, member.Assigned = subscribed.decode(m.MemberMetadata), assignment(m.MemberAssignment)
		}
		poll.Members = append(poll.Members, member)
	}
	sortMembers(poll.Members)
	return &group.Description{Poll: poll}
}

func (c *Client) askConsumer(b *sarama.Broker, names []string) ([]sarama.ConsumerGroupDescription, error) {
	request := sarama.NewConsumerGroupDescribeRequest(c.config.Version)
	request.GroupIDs = names
	response, err := b.ConsumerGroupDescribe(request)
	if err != nil {
		return nil, err
	}
	if len(response.Groups) != len(names) {
		return nil, sarama.ErrIncompleteResponse
	}
	return response.Groups, nil
}

func (c *Client) describeConsumer(name string) (*group.Description, error) {
	reply, err := askCoordinator(c, name, func(b *sarama.Broker) (*sarama.ConsumerGroupDescription, sarama.KError, error) {
		replies, err := c.askConsumer(b, []string{name})
		if err != nil {
			return nil, 0, err
		}
		return &replies[0], replies[0].ErrorCode, nil
	})
	if err != nil {
		return nil, err
	}
	return c.decodeConsumer(name, reply)
}

func (c *Client) fromConsumer(name string, reply *sarama.ConsumerGroupDescription) (*group.Description, error) {
	if err := c.learnTopicNames(reply.Members); err != nil {
		return nil, err
	}
	described := &group.Description{Poll: input.Poll{
		Group: name, State: reply.GroupState, Protocol: input.Consumer, ProtocolType: "consumer",
		Assignor: reply.AssignorName, Epoch: reply.GroupEpoch, AssignmentEpoch: reply.AssignmentEpoch,
	}}
	described.MemberProtocols = make(map[string]input.Protocol, len(reply.Members))
	for _, m := range reply.Members {
		described.Members = append(described.Members, input.PolledMember{
			ID: m.MemberID, ClientID: m.ClientID, InstanceID: orEmpty(m.InstanceID), Host: m.ClientHost,
			Topics:   slices.Sorted(slices.Values(m.SubscribedTopicNames)),
			Assigned: c.partitions(m.Assignment), Target: c.partitions(m.TargetAssignment), Epoch: m.MemberEpoch,
			Protocol: memberProtocols[m.MemberType], Pattern: orEmpty(m.SubscribedTopicRegex),
		})
		described.MemberProtocols[m.MemberID] = memberProtocols[m.MemberType]
	}
	sortMembers(described.Members)
	return described, nil
}

// memberProtocols maps Kafka's member types. Brokers before 4.0 give -1.
var memberProtocols = map[int8]input.Protocol{0: input.Classic, 1: input.Consumer}

func (c *Client) partitions(assignment sarama.ConsumerGroupAssignment) input.Partitions {
	partitions := input.Partitions{}
	for _, topic := range assignment.TopicPartitions {
		name := topic.TopicName
		if name == "" {
			name, _ = c.topicNames.get(topic.TopicID)
		}
		if name != "" && len(topic.Partitions) > 0 {
			slices.Sort(topic.Partitions)
			partitions[name] = topic.Partitions
		}
	}
	return partitions
}

func sortMembers(members []input.PolledMember) {
	slices.SortFunc(members, func(a, b input.PolledMember) int {
		return cmp.Or(strings.Compare(a.ClientID, b.ClientID), strings.Compare(a.ID, b.ID))
	})
}

func orEmpty(s *string) string {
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
