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
	nodes, err := c.listBrokers()
	if err != nil {
		return nil, err
	}
	return c.listAll(nodes, c.listGroups)
}

func (c *Client) listAll(nodes []node, list func(address string) ([]group.Listing, error)) ([]group.Listing, error) {
	lists := make([][]group.Listing, len(nodes))
	failures := make([]error, len(nodes))
	var asking sync.WaitGroup
	for i, n := range nodes {
		asking.Go(func() { lists[i], failures[i] = list(n.address) })
	}
	asking.Wait()

	listings := map[string]group.Listing{}
	for i, listed := range lists {
		for _, listing := range listed {
			if _, twice := listings[listing.Name]; twice {
				// It is moving, and only the cluster knows which way.
				c.coordinators.delete(listing.Name)
				continue
			}
			listings[listing.Name] = listing
			c.coordinators.set(listing.Name, nodes[i])
		}
	}
	sorted := slices.SortedFunc(maps.Values(listings), func(a, b group.Listing) int { return strings.Compare(a.Name, b.Name) })
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return sorted, fmt.Errorf("%d of %s did not list groups: %w", len(failures), text.Count(len(nodes), "broker"), failures[0])
	}
	return sorted, nil
}

// listGroups returns one broker's groups. With errLoading it returns those that are loaded.
func (c *Client) listGroups(address string) ([]group.Listing, error) {
	return c.listGroupsOn(route{address, forGeneral})
}

func (c *Client) listGroupsOn(on route) ([]group.Listing, error) {
	response, err := ask(c, on, func(b *sarama.Broker) (*sarama.ListGroupsResponse, error) {
		return b.ListGroups(&sarama.ListGroupsRequest{Version: 5})
	})
	if err != nil {
		return nil, err
	}
	listings := make([]group.Listing, 0, len(response.Groups))
	for name, protocolType := range response.Groups {
		listings = append(listings, listingOf(name, protocolType, response.GroupsData[name]))
	}
	switch {
	case response.Err == sarama.ErrNoError:
		return listings, nil
	case response.Err == sarama.ErrOffsetsLoadInProgress || moved(response.Err):
		return listings, fmt.Errorf("%s: %w", on.address, errLoading)
	}
	return nil, fmt.Errorf("%s: %w", on.address, response.Err)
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
