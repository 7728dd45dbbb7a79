package observe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
)

// To the classic and the KIP-848 API, share and streams groups are Dead. Their
// own requests go through franz-go, because Sarama has none.

var errUnknownType = errors.New("this release of partiscope cannot read that type")

func isOtherType(groupType string) bool {
	return groupType == input.TypeShare || groupType == input.TypeStreams
}

// searchOtherTypes describes those of the groups that their coordinator lists as one of the
// other types. Only searchEverywhere lists every group, to find one of an unknown type.
func (c *Client) searchOtherTypes(on route, queries []*query) error {
	request := &sarama.ListGroupsRequest{Version: 5}
	if !slices.ContainsFunc(queries, func(q *query) bool { return q.search == searchEverywhere }) {
		request.TypesFilter = []string{input.TypeShare, input.TypeStreams}
	}
	listed, err := ask(c, on, func(b *sarama.Broker) (*sarama.ListGroupsResponse, error) {
		if typed, err := c.speaks(b, kmsg.ListGroups, 5); !typed {
			return &sarama.ListGroupsResponse{}, err
		}
		return b.ListGroups(request)
	})
	if err != nil {
		return err
	}
	byType := map[string][]*query{}
	for _, q := range queries {
		switch found := listingOf(q.name, "", listed.GroupsData[q.name]); {
		case isOtherType(found.Type):
			// The error stands only if the API for that type refuses to describe it.
			q.err = fmt.Errorf("group %s is a %s group: %w", q.name, found.Type, switchedOff(found.Type))
			byType[found.Type] = append(byType[found.Type], q)
		case found.Protocol == "":
			q.err = fmt.Errorf("group %s is of type %s: %w", q.name, found.Type, errUnknownType)
		default:
			q.err = groupError(q.name, listed.Err)
		}
	}
	return c.describeByType(on, on, byType)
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
	coordinator, err := c.coordinator(name)
	if err != nil {
		return false
	}
	lacks, _ := ask(c, route{coordinator.address, forGeneral}, func(b *sarama.Broker) (bool, error) {
		for _, key := range []kmsg.Key{kmsg.ShareGroupDescribe, kmsg.StreamsGroupDescribe} {
			if spoken, err := c.speaks(b, key, 0); spoken || err != nil {
				return false, err
			}
		}
		return true, nil
	})
	return lacks
}

// describeOther describes groups of one of the other types.
func (c *Client) describeOther(b *sarama.Broker, groupType string, names []string) (map[string]describeReply, error) {
	var request kmsg.Request = &kmsg.ShareGroupDescribeRequest{GroupIDs: names}
	if groupType == input.TypeStreams {
		request = &kmsg.StreamsGroupDescribeRequest{Groups: names}
	}
	if spoken, err := c.speaks(b, kmsg.Key(request.Key()), 0); !spoken {
		return nil, cmp.Or[error](err, sarama.ErrUnsupportedVersion)
	}
	response, err := c.askFranz(route{b.Addr(), forDescribes}, request)
	if err != nil {
		return nil, err
	}
	replies := make(map[string]describeReply, len(names))
	switch response := response.(type) {
	case *kmsg.ShareGroupDescribeResponse:
		for i := range response.Groups {
			g := &response.Groups[i]
			replies[askedName(names, g.GroupID)] = describeReply{fromShare(g), sarama.KError(g.ErrorCode)}
		}
	case *kmsg.StreamsGroupDescribeResponse:
		sizes, err := c.sourceSizes(response.Groups)
		if err != nil {
			return nil, err
		}
		for i := range response.Groups {
			g := &response.Groups[i]
			replies[askedName(names, g.Group)] = describeReply{fromStreams(g, sizes[i]), sarama.KError(g.ErrorCode)}
		}
	}
	return replies, nil
}
