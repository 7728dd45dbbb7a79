// Package embedded runs a Kafka-protocol broker in this process. It is kfake,
// corrected where its coordinator differs from Kafka's.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/tap"
)

// The KIP-848 timings, which the broker sets for all members. They match the
// teaching settings in compose/.
const (
	sessionTimeout    = 6 * time.Second
	heartbeatInterval = 100 * time.Millisecond
)

// correctionInterval is the time between the checks for what kfake fails to do by itself.
const correctionInterval = 200 * time.Millisecond

// ownClientID marks the requests with which the broker corrects itself.
const ownClientID = "partiscope-embedded-broker"

// Broker is a running broker: kfake, and a part for each area in which it is corrected.
type Broker struct {
	*backend
	socket     net.Listener
	stop       context.CancelFunc
	background sync.WaitGroup

	classic  *classicGroups
	leaders  *leaders
	consumer *consumerGroups
	share    *shareGroups
}

// backend is the two ways to reach kfake: directly, and as a client whose requests pass uncorrected.
type backend struct {
	// ctx ends when the broker closes.
	ctx     context.Context
	cluster *kfake.Cluster
	client  *kgo.Client
}

// ParseListen checks that address is HOST:PORT on loopback. The broker has no
// authentication, so it must not be reachable from elsewhere.
func ParseListen(address string) (netip.AddrPort, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, errors.New("want HOST:PORT, such as 127.0.0.1:9092")
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	if err != nil || !ip.IsLoopback() {
		return netip.AddrPort{}, errors.New("the embedded broker listens on loopback only, such as 127.0.0.1")
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return netip.AddrPort{}, errors.New("the port must be a number from 0 to 65535")
	}
	return netip.AddrPortFrom(ip, uint16(number)), nil
}

// Start starts a broker on address, where port 0 picks a free one. Further
// options are passed to kfake.
func Start(address string, options ...kfake.Opt) (*Broker, error) {
	return StartTapped(address, nil, options...)
}

// StartTapped is Start with a tap on every connection, which sees what the client
// sent and what it gets, and none of the corrections in between.
func StartTapped(address string, wire *tap.Tap, options ...kfake.Opt) (*Broker, error) {
	at, err := ParseListen(address)
	if err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", at.String())
	if err != nil {
		var op *net.OpError
		if errors.As(err, &op) {
			err = op.Err
		}
		return nil, fmt.Errorf("cannot listen on %s: %w", at, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	fake := &backend{ctx: ctx}
	membership := newMembershipLock(ctx)
	b := &Broker{
		backend: fake, socket: socket, stop: stop,
		classic: newClassicGroups(fake), leaders: newLeaders(fake),
		consumer: newConsumerGroups(fake, membership), share: &shareGroups{backend: fake, membership: membership},
	}
	b.client, err = kgo.NewClient(kgo.SeedBrokers(b.Address()), kgo.ClientID(ownClientID), kgo.DisableClientMetrics())
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	b.cluster, err = kfake.NewCluster(append([]kfake.Opt{
		kfake.NumBrokers(1),
		kfake.ClusterID("partiscope"),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return listener{socket, b, wire}, nil }),
		kfake.GroupMinSessionTimeout(time.Second),
		kfake.GroupMaxSessionTimeout(30 * time.Minute),
		kfake.BrokerConfigs(map[string]string{
			"group.consumer.session.timeout.ms":    milliseconds(sessionTimeout),
			"group.consumer.heartbeat.interval.ms": milliseconds(heartbeatInterval),
			"group.share.session.timeout.ms":       milliseconds(sessionTimeout),
			"group.share.heartbeat.interval.ms":    milliseconds(shareHeartbeatInterval),
			"group.share.record.lock.duration.ms":  milliseconds(recordLockDuration),
			"share.record.lock.sweep.interval.ms":  milliseconds(lockSweepInterval),
		}),
	}, options...)...)
	if err != nil {
		b.client.Close()
		return nil, fmt.Errorf("cannot start the embedded broker: %w", err)
	}
	b.every(correctionInterval, b.classic.enforceTimeouts)
	b.every(correctionInterval, b.consumer.removeStuck)
	b.every(correctionInterval, b.share.assignNewPartitions)
	b.every(time.Second, (&retention{backend: fake}).enforce)
	return b, nil
}

// Address is the HOST:PORT that clients connect to.
func (b *Broker) Address() string { return b.socket.Addr().String() }

// Close stops the broker and drops its connections and its data.
func (b *Broker) Close() {
	b.stop()
	_ = b.socket.Close() // frees the port at once, though kfake may have work to finish
	b.background.Wait()
	b.client.Close()
	b.cluster.Close()
}

func (b *Broker) every(interval time.Duration, task func()) {
	b.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-b.ctx.Done():
				return
			case <-ticker.C:
				task()
			}
		}
	})
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
