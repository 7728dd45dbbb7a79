package e2e

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/connect"
)

// shortSession is how long a killed member keeps its partitions.
const shortSession = 2 * time.Second

// holding is a partition in a member's hands.
type holding struct {
	member    string
	partition int32
}

// members are the consumers of one group, and what their callbacks have said.
type members struct {
	b             *testing.B
	address, name string
	protocol      []kgo.Opt
	running       map[string]member

	mu      sync.Mutex
	held    map[holding]bool
	givenUp []holding
}

type member struct {
	client *kgo.Client
	dialer *connect.Dialer
}

func (m *members) join(name string) {
	dialer := connect.NewDialer(m.b.Context())
	release := func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
		m.release(func(h holding) bool { return h.member == name && slices.Contains(partitions[m.name], h.partition) })
	}
	client, err := kgo.NewClient(slices.Concat(connect.Plain(m.address).Franz(name, dialer), m.protocol, []kgo.Opt{
		kgo.ConsumerGroup(m.name), kgo.ConsumeTopics(m.name), kgo.DisableAutoCommit(), kgo.WithContext(m.b.Context()),
		kgo.SessionTimeout(shortSession), kgo.HeartbeatInterval(100 * time.Millisecond),
		kgo.OnPartitionsRevoked(release), kgo.OnPartitionsLost(release),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
			m.mu.Lock()
			defer m.mu.Unlock()
			for _, partition := range partitions[m.name] {
				m.held[holding{name, partition}] = true
			}
		}),
	})...)
	if err != nil {
		m.b.Error(err)
		return
	}
	m.b.Cleanup(client.Close)
	m.running[name] = member{client, dialer}
}

func (m *members) release(which func(holding) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for h := range m.held {
		if which(h) {
			delete(m.held, h)
			m.givenUp = append(m.givenUp, h)
		}
	}
}

func (m *members) stop(name string) {
	m.running[name].client.Close()
	delete(m.running, name)
}

// kill cuts a member off without a goodbye. It counts as giving up what it held.
func (m *members) kill(name string) {
	m.running[name].dialer.Sever()
	delete(m.running, name)
	m.release(func(h holding) bool { return h.member == name })
}

func (m *members) names() []string { return slices.Sorted(maps.Keys(m.running)) }

// settled reports whether the running members share all the partitions evenly.
func (m *members) settled(partitions int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	shares := map[string]int{}
	for h := range m.held {
		shares[h.member]++
	}
	return len(m.held) == partitions && !slices.ContainsFunc(m.names(), func(name string) bool { return shares[name] != partitions/len(m.running) })
}

// takeGivenUp returns what has been given up since it was last called.
func (m *members) takeGivenUp() (givenUp []holding) {
	m.mu.Lock()
	defer m.mu.Unlock()
	givenUp, m.givenUp = m.givenUp, nil
	return givenUp
}
