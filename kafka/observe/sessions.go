package observe

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
)

// sessionConfigs are the group configs that hold a session timeout, each with the
// protocol that it is for. One that is not set has the broker's value.
var sessionConfigs = map[string]input.Protocol{
	"consumer.session.timeout.ms": input.Consumer,
	"share.session.timeout.ms":    input.ShareProtocol,
	"streams.session.timeout.ms":  input.StreamsProtocol,
}

// SessionTimeouts returns the session that the broker would give the group's members
// under each protocol in which the broker sets it. There are none before Kafka 4.0, or
// without the right to describe the group's configs.
func (c *Client) SessionTimeouts(name string) map[input.Protocol]time.Duration {
	coordinator, err := c.coordinator(name)
	if err != nil {
		return nil
	}
	response, err := c.askFranz(route{coordinator.address, forGeneral}, &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: name, ConfigNames: slices.Sorted(maps.Keys(sessionConfigs)),
	}}})
	if err != nil {
		return nil
	}
	sessions := map[input.Protocol]time.Duration{}
	for _, resource := range response.(*kmsg.DescribeConfigsResponse).Resources {
		for _, config := range resource.Configs {
			protocol, wanted := sessionConfigs[config.Name]
			if !wanted || config.Value == nil {
				continue
			}
			if ms, err := strconv.Atoi(*config.Value); err == nil {
				sessions[protocol] = time.Duration(ms) * time.Millisecond
			}
		}
	}
	return sessions
}
