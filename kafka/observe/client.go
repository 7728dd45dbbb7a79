// Package observe reads consumer groups and offsets through Sarama. It sends
// only reading requests, on connections of its own: behind a consumer's Fetch
// or JoinGroup, a reply can take seconds.
package observe

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
)

// Client asks a cluster about groups, and is safe for concurrent use. It works
// with Sarama's brokers directly, because Sarama's Client and ClusterAdmin hide
// long retry sleeps.
type Client struct {
	ctx      context.Context
	settings connect.Settings
	dialer   *connect.Dialer
	config   *sarama.Config
	release  func() bool

	brokers      table[line, *sarama.Broker]
	franz        table[string, *kgo.Client]
	versions     table[string, map[kmsg.Key]int16]
	coordinators table[string, node]
	memories     table[string, memory]
	topicNames   table[sarama.Uuid, string]
	sources      table[string, sourceSizes]
	leaders      table[line, leaderState]
	decodings    table[string, decoding]
	lastLayout   atomic.Pointer[layout]

	opening, mu sync.Mutex
	// contacts are the addresses to ask for metadata, the last that worked first.
	contacts []string
}

// line names a connection. A broker answers each one in order, so ListOffsets,
// which can hang on a bad disk, has lines of its own.
type line struct {
	address string
	// offsets is sarama.OffsetNewest or sarama.OffsetOldest on those lines.
	offsets int64
}

// node is a broker as the cluster advertises it.
type node struct {
	id      int32
	address string
}

// NewClient returns a client that connects when first used. When ctx ends, its
// calls fail at once.
func NewClient(ctx context.Context, settings connect.Settings) *Client {
	dialer := connect.NewDialer(ctx)
	c := &Client{
		ctx: ctx, settings: settings, dialer: dialer, config: settings.Sarama(settings.ClientID(), dialer),
		contacts: slices.Clone(settings.Brokers),
	}
	// Cutting the sockets does not wake a call that is sitting out a throttle.
	c.release = context.AfterFunc(ctx, c.hangUp)
	return c
}

// Close drops the client's connections.
func (c *Client) Close() {
	c.release()
	c.hangUp()
}

// reconnected closes the client, and returns a new one that knows its brokers.
func (c *Client) reconnected() *Client {
	c.Close()
	next := NewClient(c.ctx, c.settings)
	c.mu.Lock()
	defer c.mu.Unlock()
	next.contacts = slices.Clone(c.contacts)
	return next
}

func (c *Client) hangUp() {
	c.dialer.Sever()
	for _, broker := range c.brokers.drain() {
		_ = broker.Close()
	}
	for _, client := range c.franz.drain() {
		client.Close()
	}
}

// broker returns a line's connection, which may not be open.
func (c *Client) broker(on line) *sarama.Broker {
	return c.brokers.update(on, func(b *sarama.Broker) *sarama.Broker {
		if b == nil {
			return sarama.NewBroker(on.address)
		}
		return b
	})
}

// open starts to connect, unless that has been done. Sarama calls a broker open a moment
// before it makes requests wait for the dial, and one sent in between would fail.
func (c *Client) open(b *sarama.Broker) (wasOpen bool) {
	c.opening.Lock()
	defer c.opening.Unlock()
	return errors.Is(b.Open(c.config), sarama.ErrAlreadyConnected)
}

// ask runs one request on the broker at address.
func ask[R any](c *Client, address string, request func(*sarama.Broker) (R, error)) (R, error) {
	return askOn(c, line{address: address}, request)
}

// askOn runs one request on a connection. One that the broker closed while it
// lay idle is opened again without a word.
func askOn[R any](c *Client, on line, request func(*sarama.Broker) (R, error)) (R, error) {
	broker := c.broker(on)
	for again := false; ; again = true {
		wasOpen := c.open(broker)
		response, err := request(broker)
		if err == nil || errors.Is(err, sarama.ErrUnsupportedVersion) {
			return response, err
		}
		_ = broker.Close()            // after a failure it works again only once reopened
		c.versions.delete(on.address) // it may come back as another release
		var timeout interface{ Timeout() bool }
		if again || !wasOpen || errors.As(err, &timeout) && timeout.Timeout() {
			c.avoid(on.address)
			return response, c.settings.Explain(on.address, err)
		}
	}
}

// askAny runs one request on the first broker that answers.
func askAny[R any](c *Client, request func(*sarama.Broker) (R, error)) (R, error) {
	return askAnyOn(c, mainLane, request)
}

func askAnyOn[R any](c *Client, on lane, request func(*sarama.Broker) (R, error)) (response R, err error) {
	c.mu.Lock()
	contacts := slices.Clone(c.contacts)
	c.mu.Unlock()
	err = sarama.ErrOutOfBrokers
	for i, address := range contacts {
		reply, failure := askOn(c, c.borrow(address, on), request)
		if failure == nil || errors.Is(failure, sarama.ErrUnsupportedVersion) {
			c.prefer(address)
			return reply, failure
		}
		if i == 0 {
			err = failure
		}
	}
	return response, err
}

// prefer makes a broker that has just answered the first one to ask.
func (c *Client) prefer(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.contacts = slices.Insert(slices.DeleteFunc(c.contacts, func(a string) bool { return a == address }), 0, address)
}

// avoid makes a broker that has just failed the last one to ask.
func (c *Client) avoid(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.contacts, address); i >= 0 {
		c.contacts = append(slices.Delete(c.contacts, i, i+1), address)
	}
}

// meet makes the cluster's brokers the ones to fall back on, after the last
// that answered and before the bootstrap addresses.
func (c *Client) meet(nodes []node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	contacts := c.contacts[:1]
	add := func(address string) {
		if !slices.Contains(contacts, address) {
			contacts = append(contacts, address)
		}
	}
	for _, n := range nodes {
		add(n.address)
	}
	for _, address := range c.settings.Brokers {
		add(address)
	}
	c.contacts = contacts
}

// speaks reports whether the broker takes that version of a request. Sarama
// lowers a version without saying so, which can change what a request means.
func (c *Client) speaks(b *sarama.Broker, key kmsg.Key, version int16) (bool, error) {
	versions, known := c.versions.get(b.Addr())
	if !known {
		response, err := b.ApiVersions(&sarama.ApiVersionsRequest{})
		if err != nil {
			return false, err
		}
		versions = map[kmsg.Key]int16{}
		for _, api := range response.ApiKeys {
			versions[kmsg.Key(api.ApiKey)] = api.MaxVersion
		}
		c.versions.set(b.Addr(), versions)
	}
	newest, has := versions[key]
	return has && newest >= version, nil
}
