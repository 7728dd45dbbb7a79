// Package observetest runs a cluster for tests of what reads groups: three
// brokers on loopback, groups in odd states, and ways to break them.
package observetest

import (
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
)

// Patience only bounds a test that is failing anyway.
const Patience = 60 * time.Second

// Cluster is kfake, and a client that sets groups up in it.
type Cluster struct {
	*kfake.Cluster
	*Writer
	// Ports are the brokers' listeners, by node id.
	Ports []*Port
}

// Start runs three brokers until the test ends.
func Start(t testing.TB, options ...kfake.Opt) *Cluster {
	t.Helper()
	c := &Cluster{}
	listen := func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		c.Ports = append(c.Ports, &Port{Listener: listener})
		return c.Ports[len(c.Ports)-1], err
	}
	var err error
	c.Cluster, err = kfake.NewCluster(slices.Concat([]kfake.Opt{
		kfake.NumBrokers(3), kfake.ListenFn(listen), kfake.SleepOutOfOrder(),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "100"}),
	}, options)...)
	Must(t, err)
	t.Cleanup(c.Close)
	c.Writer = NewWriter(t, c.Address())
	return c
}

// Address is where to bootstrap from.
func (c *Cluster) Address() string { return c.Ports[0].Addr().String() }

// Settings reach the cluster through Address.
func (c *Cluster) Settings() connect.Settings {
	return connect.Plain(c.Address()).WithRequestTimeout(connect.SlowAfter) // so that a hang is soon over
}

// Topic makes a topic whose leaders take turns, with that many messages in each
// partition.
func (c *Cluster) Topic(name string, partitions int32, messages int) {
	c.t.Helper()
	Must(c.t, c.CreateTopic(name, partitions, nil))
	for p := range partitions {
		Must(c.t, c.MoveTopicPartition(name, p, p%int32(len(c.Ports))))
	}
	c.Produce(name, partitions, messages)
}

// Answer replies in the cluster's place, whenever reply returns a response.
func Answer[R kmsg.Request](c *Cluster, reply func(R) kmsg.Response) {
	var kind R
	c.ControlKey(kind.Key(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		response := reply(request.(R))
		if response != nil {
			response.SetVersion(request.GetVersion())
		}
		return response, nil, response != nil
	})
}

// Log is the requests that a cluster has had.
type Log struct {
	mu       sync.Mutex
	requests []Request
}

// Request is one entry of a Log.
type Request struct {
	kmsg.Request
	Node int32
}

// Record logs every request from now on that no Answer replies to.
func (c *Cluster) Record() *Log {
	log := &Log{}
	c.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		node := c.CurrentNode()
		log.mu.Lock()
		defer log.mu.Unlock()
		log.requests = append(log.requests, Request{request, node})
		return nil, nil, false
	})
	return log
}

// Of returns the requests of those kinds, or all of them.
func (l *Log) Of(keys ...kmsg.Key) []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.requests), func(r Request) bool {
		return len(keys) > 0 && !slices.Contains(keys, kmsg.Key(r.Key()))
	})
}

// OnlyReads fails the test if a logged request could change the cluster.
func (l *Log) OnlyReads(t testing.TB) {
	t.Helper()
	reading := []kmsg.Key{
		kmsg.ApiVersions, kmsg.Metadata, kmsg.DescribeCluster, kmsg.FindCoordinator, kmsg.ListGroups, kmsg.DescribeGroups,
		kmsg.ConsumerGroupDescribe, kmsg.ShareGroupDescribe, kmsg.StreamsGroupDescribe, kmsg.OffsetFetch, kmsg.ListOffsets,
		kmsg.DescribeShareGroupOffsets, kmsg.DescribeConfigs,
	}
	if len(l.Of(kmsg.Metadata)) == 0 {
		t.Error("no topic was asked about, so nothing is proved")
	}
	for _, r := range l.Of() {
		if !slices.Contains(reading, kmsg.Key(r.Key())) {
			t.Errorf("sent %s", kmsg.NameForKey(r.Key()))
		}
		// Before version 4 there is no flag, and Kafka creates every topic named.
		if m, ok := r.Request.(*kmsg.MetadataRequest); ok && len(m.Topics) > 0 && (m.AllowAutoTopicCreation || m.Version < 4) {
			t.Errorf("sent Metadata v%d that may create %s", m.Version, *m.Topics[0].Topic)
		}
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(Patience); !done(); <-tick.C {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func newClient(t testing.TB, address string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(address), kgo.DisableClientMetrics(), kgo.MetadataMinAge(50*time.Millisecond))...)
	Must(t, err)
	t.Cleanup(client.Close)
	return client
}
