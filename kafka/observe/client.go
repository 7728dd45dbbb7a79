// Package observe reads consumer groups and offsets through Sarama. It sends
// only reading requests, on connections of its own: behind a consumer's Fetch
// or JoinGroup, a reply can take seconds.
package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// Client asks a cluster one thing at a time. It works with Sarama's brokers
// directly, because Sarama's Client and ClusterAdmin hide long retry sleeps.
type Client struct {
	settings connect.Settings
	dialer   *connect.Dialer
	config   *sarama.Config

	// contacts are the addresses to ask for metadata, the last that worked first.
	contacts     []string
	coordinators map[string]string
	protocols    map[string]group.Protocol
	topicNames   map[sarama.Uuid]string

	mu      sync.Mutex
	brokers map[string]*sarama.Broker
	// unanswered marks leaders that still owe a reply to an earlier ListOffsets.
	unanswered map[string]bool
}

// NewClient returns a client that connects when first used. When ctx ends, its
// calls fail at once.
func NewClient(ctx context.Context, settings connect.Settings) *Client {
	dialer := connect.NewDialer(ctx)
	return &Client{
		settings: settings, dialer: dialer, config: settings.Sarama(settings.ClientID(), dialer),
		contacts:     slices.Clone(settings.Brokers),
		coordinators: map[string]string{}, protocols: map[string]group.Protocol{}, topicNames: map[sarama.Uuid]string{},
		brokers: map[string]*sarama.Broker{}, unanswered: map[string]bool{},
	}
}

// Close drops the client's connections.
func (c *Client) Close() {
	c.dialer.Sever()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, broker := range c.brokers {
		_ = broker.Close()
	}
}

// ask runs one request on the broker at address. A connection that the broker
// closed while it lay idle is opened again without a word.
func ask[R any](c *Client, address string, request func(*sarama.Broker) (R, error)) (R, error) {
	c.mu.Lock()
	broker := c.brokers[address]
	if broker == nil {
		broker = sarama.NewBroker(address)
		c.brokers[address] = broker
	}
	c.mu.Unlock()
	for {
		wasOpen := errors.Is(broker.Open(c.config), sarama.ErrAlreadyConnected)
		response, err := request(broker)
		if err == nil || errors.Is(err, sarama.ErrUnsupportedVersion) {
			return response, err
		}
		_ = broker.Close() // after a failure it works again only once reopened
		var timeout interface{ Timeout() bool }
		if !wasOpen || errors.As(err, &timeout) && timeout.Timeout() {
			return response, c.settings.Explain(address, err)
		}
	}
}

// askAny runs one request on the first broker that answers.
func askAny[R any](c *Client, request func(*sarama.Broker) (R, error)) (response R, err error) {
	for range c.contacts {
		if response, err = ask(c, c.contacts[0], request); err == nil {
			break
		}
		c.contacts = append(c.contacts[1:], c.contacts[0])
	}
	return response, err
}

// askCoordinator runs one request on the group's coordinator. The request
// returns the group's error code too, so that a move is noticed and followed.
func askCoordinator[R any](c *Client, name string, request func(*sarama.Broker) (R, sarama.KError, error)) (R, error) {
	var response R
	for {
		address, known := c.coordinators[name]
		if !known {
			found, err := askAny(c, func(b *sarama.Broker) (*sarama.FindCoordinatorResponse, error) {
				return b.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 2, CoordinatorKey: name, CoordinatorType: sarama.CoordinatorGroup})
			})
			if err == nil {
				err = groupError(name, found.Err)
			}
			if err != nil {
				return response, err
			}
			address = found.Coordinator.Addr()
			c.coordinators[name] = address
		}
		code, err := ask(c, address, func(b *sarama.Broker) (code sarama.KError, err error) {
			response, code, err = request(b)
			return code, err
		})
		moved := code == sarama.ErrNotCoordinatorForConsumer || code == sarama.ErrConsumerCoordinatorNotAvailable
		if moved || err != nil && !errors.Is(err, sarama.ErrUnsupportedVersion) {
			delete(c.coordinators, name)
		}
		if err != nil {
			return response, err
		}
		if !moved || !known {
			return response, groupError(name, code)
		}
	}
}

// GroupError is a broker's refusal to tell about a group.
type GroupError struct {
	Group string
	Code  sarama.KError
}

func groupError(name string, code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return &GroupError{name, code}
}

// Passing reports whether asking again shortly should work.
func (e *GroupError) Passing() bool {
	return e.Code == sarama.ErrOffsetsLoadInProgress || e.Code == sarama.ErrConsumerCoordinatorNotAvailable || e.Code == sarama.ErrNotCoordinatorForConsumer
}

func (e *GroupError) Unwrap() error { return e.Code }

func (e *GroupError) Error() string {
	switch {
	case e.Passing():
		return fmt.Sprintf("the coordinator of group %s is loading or moving", e.Group)
	case e.Code == sarama.ErrGroupAuthorizationFailed:
		return fmt.Sprintf("not allowed to see group %s: grant Describe on the group", e.Group)
	case e.Code == sarama.ErrTopicAuthorizationFailed:
		return fmt.Sprintf("not allowed to see group %s: grant Describe on the topics it reads", e.Group)
	}
	return fmt.Sprintf("group %s: %v", e.Group, e.Code)
}

// Metadata describes the named topics, or every topic if names is empty. It
// never creates one.
func (c *Client) Metadata(names []string) (*sarama.MetadataResponse, error) {
	response, err := askAny(c, func(b *sarama.Broker) (*sarama.MetadataResponse, error) {
		request := sarama.NewMetadataRequest(c.config.Version, names)
		request.AllowAutoTopicCreation = false
		return b.GetMetadata(request)
	})
	if err != nil {
		return nil, err
	}
	for _, broker := range response.Brokers {
		if !slices.Contains(c.contacts, broker.Addr()) {
			c.contacts = append(c.contacts, broker.Addr())
		}
	}
	for _, topic := range response.Topics {
		c.topicNames[topic.Uuid] = topic.Name
	}
	return response, nil
}
