package observe

import (
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// To the classic and the KIP-848 API, share and streams groups are Dead. Their
// own requests go through franz-go, because Sarama has none.

// otherTypesInterval is how often a missing group is sought among those types.
const otherTypesInterval = 2 * time.Second

var errUnknownType = errors.New("this release of partiscope cannot read that type")

func isOtherType(groupType string) bool {
	return groupType == input.TypeShare || groupType == input.TypeStreams
}

// seekOther describes the group if its coordinator lists it as one of the other
// types. Only the first search lists every group, to find one of an unknown type.
func (c *Client) seekOther(name string, first bool) (*group.Description, error) {
	request := &sarama.ListGroupsRequest{Version: 5}
	if !first {
		request.TypesFilter = []string{input.TypeShare, input.TypeStreams}
	}
	listed, err := askCoordinator(c, name, func(b *sarama.Broker) (sarama.GroupData, sarama.KError, error) {
		if typed, err := c.speaks(b, kmsg.ListGroups, 5); !typed {
			return sarama.GroupData{}, sarama.ErrNoError, err
		}
		response, err := b.ListGroups(request)
		if err != nil {
			return sarama.GroupData{}, 0, err
		}
		return response.GroupsData[name], response.Err, nil
	})
	if err != nil {
		return nil, err
	}
	found := listingOf(name, "", listed)
	if found.Protocol != "" {
		return nil, groupError(name, sarama.ErrGroupIDNotFound)
	}
	if !isOtherType(found.Type) {
		return nil, fmt.Errorf("group %s is of type %s: %w", name, found.Type, errUnknownType)
	}
	described, err := c.describeOther(name, found.Type)
	if errors.Is(err, sarama.ErrUnsupportedVersion) {
		return nil, fmt.Errorf("group %s is a %s group: %w", name, found.Type, switchedOff(found.Type))
	}
	return described, err
}

// switchedOff is a broker's refusal to tell of a type of group that it lists.
type switchedOff string

func (groupType switchedOff) Error() string {
	return fmt.Sprintf("the broker has %[1]s groups switched off (see %[1]s.version in kafka-features.sh)", string(groupType))
}

// NoOtherTypes is for one who seeks a group in vain where LacksOtherTypes holds.
const NoOtherTypes = "This broker has no share or streams groups, which came with Kafka 4."

// LacksOtherTypes reports whether the group's coordinator is known to have the requests of neither type.
func (c *Client) LacksOtherTypes(name string) bool {
	lacks, err := askCoordinator(c, name, func(b *sarama.Broker) (bool, sarama.KError, error) {
		for _, key := range []kmsg.Key{kmsg.ShareGroupDescribe, kmsg.StreamsGroupDescribe} {
			if spoken, err := c.speaks(b, key, 0); spoken || err != nil {
				return false, 0, err
			}
		}
		return true, 0, nil
	})
	return lacks && err == nil
}

func (c *Client) describeOther(name, groupType string) (*group.Description, error) {
	return askCoordinator(c, name, func(b *sarama.Broker) (*group.Description, sarama.KError, error) {
		var described *group.Description
		var code sarama.KError
		err := c.askOther(b, groupType, []string{name}, func(d *group.Description, c sarama.KError) { described, code = d, c })
		if err == nil && described == nil {
			err = sarama.ErrIncompleteResponse
		}
		return described, code, err
	})
}

// askOther describes groups of one of the other types, and calls each for each.
func (c *Client) askOther(b *sarama.Broker, groupType string, names []string, each func(*group.Description, sarama.KError)) error {
	var request kmsg.Request = &kmsg.ShareGroupDescribeRequest{GroupIDs: names}
	if groupType == input.TypeStreams {
		request = &kmsg.StreamsGroupDescribeRequest{Groups: names}
	}
	if spoken, err := c.speaks(b, kmsg.Key(request.Key()), 0); err != nil {
		return err
	} else if !spoken {
		return sarama.ErrUnsupportedVersion
	}
	response, err := c.askFranz(b.Addr(), request)
	if err != nil {
		return err
	}
	switch response := response.(type) {
	case *kmsg.ShareGroupDescribeResponse:
		for i := range response.Groups {
			each(fromShare(&response.Groups[i]), sarama.KError(response.Groups[i].ErrorCode))
		}
	case *kmsg.StreamsGroupDescribeResponse:
		sizes, err := c.sourceSizes(response.Groups)
		if err != nil {
			return err
		}
		for i := range response.Groups {
			each(fromStreams(&response.Groups[i], sizes[i]), sarama.KError(response.Groups[i].ErrorCode))
		}
	}
	return nil
}

// askFranz sends one request to the broker at address, with no retries.
func (c *Client) askFranz(address string, request kmsg.Request) (kmsg.Response, error) {
	// To tell a share group's offsets, the coordinator asks other brokers. On a busy
	// machine that takes seconds, so it has a connection of its own, and longer.
	const slowerBy = 4
	key, timeout := address, c.settings.RequestTimeout()
	if request.Key() == kmsg.DescribeShareGroupOffsets.Int16() {
		key, timeout = address+" offsets", slowerBy*timeout
	}
	var err error
	client := c.franz.update(key, func(client *kgo.Client) *kgo.Client {
		if client == nil {
			options := c.settings.Franz(c.settings.ClientID(), c.dialer)
			client, err = kgo.NewClient(append(options, kgo.SeedBrokers(address), kgo.RequestTimeoutOverhead(timeout))...)
		}
		return client
	})
	if err != nil {
		c.franz.delete(key)
		return nil, err
	}
	return client.SeedBrokers()[0].Request(c.ctx, request)
}
