package observe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

var errLoading = errors.New("its coordinator is loading")

// List returns the cluster's groups by name, with what ListGroups tells of them.
// When only some brokers answer, it returns their groups and an error.
func (c *Client) List() ([]group.Listing, error) {
	nodes, err := c.nodes()
	if err != nil {
		return nil, err
	}
	return c.listAll(nodes, func(address string) (*sarama.ListGroupsResponse, error) { return c.listOn(mainLane, address) })
}

func (c *Client) listAll(nodes []node, list func(address string) (*sarama.ListGroupsResponse, error)) ([]group.Listing, error) {
	responses := make([]*sarama.ListGroupsResponse, len(nodes))
	failures := make([]error, len(nodes))
	var asking sync.WaitGroup
	for i, n := range nodes {
		asking.Go(func() { responses[i], failures[i] = list(n.address) })
	}
	asking.Wait()

	listings := map[string]group.Listing{}
	for i, response := range responses {
		if response == nil {
			continue
		}
		for name, protocolType := range response.Groups {
			if _, twice := listings[name]; twice {
				// It is moving, and only the cluster knows which way.
				c.coordinators.delete(name)
				continue
			}
			listings[name] = listingOf(name, protocolType, response.GroupsData[name])
			c.coordinators.set(name, nodes[i])
		}
	}
	sorted := slices.SortedFunc(maps.Values(listings), func(a, b group.Listing) int { return strings.Compare(a.Name, b.Name) })
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return sorted, fmt.Errorf("%d of %s did not list groups: %w", len(failures), text.Count(len(nodes), "broker"), failures[0])
	}
	return sorted, nil
}

func (c *Client) listOn(on lane, address string) (*sarama.ListGroupsResponse, error) {
	response, err := askOn(c, c.borrow(address, on), func(b *sarama.Broker) (*sarama.ListGroupsResponse, error) {
		return b.ListGroups(&sarama.ListGroupsRequest{Version: 5})
	})
	switch {
	case err != nil:
		return nil, err
	case response.Err == sarama.ErrNoError:
		return response, nil
	case response.Err == sarama.ErrOffsetsLoadInProgress || moved(response.Err):
		return response, fmt.Errorf("%s: %w", address, errLoading) // it lists what it has loaded
	}
	return nil, fmt.Errorf("%s: %w", address, response.Err)
}

func listingOf(name, protocolType string, data sarama.GroupData) group.Listing {
	// Brokers from before group types have classic groups only.
	listing := group.Listing{
		Name: name, State: data.GroupState, ProtocolType: protocolType,
		Type: cmp.Or(strings.ToLower(data.GroupType), string(input.Classic)),
	}
	if protocol := input.Protocol(listing.Type); protocol == input.Classic || protocol == input.Consumer {
		listing.Protocol = protocol
	}
	return listing
}
