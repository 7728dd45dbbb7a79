package observe

import (
	"errors"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// route names one connection to a broker. A broker answers the requests on a connection
// in order, so each kind that can be slow by itself has a connection of its own.
type route struct {
	address string
	use     purpose
}

type purpose int

const (
	forGeneral purpose = iota
	// ListOffsets can hang on a bad disk.
	forLogEnds
	forLogStarts
	// The rest are a Poller's.
	forDescribes
	forCommits
	forLookups
	forBarriers
	forTimes
)

// errConnectionLost marks a failure on a Poller's open connection to a coordinator. It is
// not retried in silence, since it may be the only sign that the broker has restarted.
var errConnectionLost = errors.New("the connection was lost")

type connectionLost struct{ error }

func (connectionLost) Is(target error) bool { return target == errConnectionLost }

// connection returns a route's connection, which may not be open.
func (c *Client) connection(on route) *sarama.Broker {
	return c.connections.update(on, func(b *sarama.Broker) *sarama.Broker {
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

// ask runs a request on a route. If the broker closed the connection while it lay idle,
// it is opened again.
func ask[R any](c *Client, on route, request func(*sarama.Broker) (R, error)) (R, error) {
	broker := c.connection(on)
	for again := false; ; again = true {
		wasOpen := c.open(broker)
		response, err := request(broker)
		if err == nil || errors.Is(err, sarama.ErrUnsupportedVersion) {
			return response, err
		}
		_ = broker.Close()            // after a failure it works again only once reopened
		c.versions.delete(on.address) // it may come back as another release
		var timeout interface{ Timeout() bool }
		timedOut := errors.As(err, &timeout) && timeout.Timeout()
		if again || !wasOpen || timedOut {
			c.avoid(on.address)
			return response, c.settings.Explain(on.address, err)
		}
		if on.use == forDescribes || on.use == forCommits {
			return response, connectionLost{c.settings.Explain(on.address, err)}
		}
	}
}

// askAny runs a request on the first broker that answers.
func askAny[R any](c *Client, use purpose, request func(*sarama.Broker) (R, error)) (response R, err error) {
	c.mu.Lock()
	contacts := slices.Clone(c.contacts)
	c.mu.Unlock()
	err = sarama.ErrOutOfBrokers
	for i, address := range contacts {
		reply, failure := ask(c, c.borrow(address, use), request)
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

// askFranz sends a request that Sarama lacks, with no retries.
func (c *Client) askFranz(on route, request kmsg.Request) (kmsg.Response, error) {
	timeout := c.settings.RequestTimeout()
	if on.use == forCommits {
		// To tell a share group's offsets, the coordinator asks other brokers. On a busy
		// machine that takes seconds.
		timeout *= 4
	}
	var err error
	client := c.franz.update(on, func(client *kgo.Client) *kgo.Client {
		if client == nil {
			options := c.settings.Franz(c.settings.ClientID(), c.dialer)
			client, err = kgo.NewClient(append(options, kgo.SeedBrokers(on.address), kgo.RequestTimeoutOverhead(timeout))...)
		}
		return client
	})
	if err != nil {
		c.franz.delete(on)
		return nil, err
	}
	return client.SeedBrokers()[0].Request(c.ctx, request)
}

// borrow returns the route for that purpose, or the general one if a ListOffsets may be
// hanging on it. A one-shot command opens the routes for ListOffsets early, and until it
// needs them sends other requests on them side by side.
func (c *Client) borrow(address string, use purpose) route {
	wanted := route{address, use}
	if leader, _ := c.leaders.get(wanted); leader.late || !leader.askedAt.IsZero() {
		return route{address, forGeneral}
	}
	return wanted
}

// prepare starts to open a broker's routes for ListOffsets and to learn its versions, so that
// neither costs a round trip later. Whatever fails will fail again when it is needed.
func (c *Client) prepare(address string) {
	c.open(c.connection(route{address, forLogEnds}))
	go func() {
		_, _ = ask(c, c.borrow(address, forLogStarts), func(b *sarama.Broker) (bool, error) { return c.speaks(b, kmsg.Metadata, 0) })
	}()
}

// firstContact is the broker that askAny will try first.
func (c *Client) firstContact() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.contacts) == 0 {
		return ""
	}
	return c.contacts[0]
}

// inBackground runs a call beside its caller, and returns what waits for its result.
func inBackground[R any](call func() (R, error)) (wait func() (R, error)) {
	var result R
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = call()
	}()
	return func() (R, error) {
		<-done
		return result, err
	}
}
