// Package tap reads the group protocol off connections, and feeds it as inputs.
// It changes no byte, and keeps none of any other request, such as a login.
package tap

import (
	"context"
	"net"
	"sync"
	"time"

	"partiscope/kafka/input"
)

const (
	// Heartbeats are summed up for at least minBeatsInterval, and for beatsPerClient
	// longer for each client, so that a large group's take no more room.
	minBeatsInterval = 200 * time.Millisecond
	beatsPerClient   = 4 * time.Millisecond
	// ownGrace is how long after a member has closed a socket the embedded broker
	// may still be reading what it sent.
	ownGrace = 10 * time.Second
)

// Tap is the taps of one run. It is safe for concurrent use.
type Tap struct {
	sink   input.Sink
	topics topicNames
	// own has the members' connections by their local address.
	own sync.Map

	mu       sync.Mutex
	closed   bool
	numbered int
	outside  outsiders
	// beating are the clients with counts to tell, for which timer is running.
	beating  []*client
	timer    *time.Timer
	interval time.Duration
}

// New returns a tap that feeds sink.
func New(sink input.Sink) *Tap {
	return &Tap{sink: sink, interval: minBeatsInterval, outside: newOutsiders()}
}

// Member returns what wraps the connections of one run of an in-process member.
// Nothing more is told of it once alive has ended.
func (t *Tap) Member(alive context.Context, groupName, name string) func(net.Conn) net.Conn {
	t.mu.Lock()
	defer t.mu.Unlock()
	member := t.newClient(groupName)
	member.name, member.alive = name, alive
	return func(socket net.Conn) net.Conn {
		c := &memberConn{socket, newStream(t, member, "")}
		t.own.Store(socket.LocalAddr().String(), c)
		return c
	}
}

// Accepted wraps the broker's end of a connection, to tell of outside clients. It
// leaves out the in-process members, and requests with the broker's own client id.
func (t *Tap) Accepted(socket net.Conn, ownClientID string) net.Conn {
	return &brokerConn{Conn: socket, stream: newStream(t, nil, ownClientID)}
}

// Follow tells of the outside clients in a group, until stop is called.
func (t *Tap) Follow(groupName string) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outside.followed[groupName] = true
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.outside.followed, groupName)
	}
}

// Close ends the telling, so that shutting down is not told as a rebalance. The
// connections go on working.
func (t *Tap) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	if t.timer != nil {
		t.timer.Stop()
	}
}

func (t *Tap) newClient(groupName string) *client {
	t.numbered++
	return &client{tap: t, number: t.numbered, group: groupName, alive: context.Background()}
}

// count notes that a client is about to have counts to tell.
func (t *Tap) count(c *client) {
	if c.heartbeats+c.commits > 0 {
		return
	}
	if t.beating = append(t.beating, c); len(t.beating) == 1 {
		t.timer = time.AfterFunc(t.interval, t.tellBeats)
	}
}

func (t *Tap) tellBeats() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	var all []*input.Beats
	byGroup, now := map[string]*input.Beats{}, t.sink.Now()
	for _, c := range t.beating {
		beats := byGroup[c.group]
		if beats == nil {
			beats = &input.Beats{Group: c.group}
			all, byGroup[c.group] = append(all, beats), beats
		}
		beat := input.Beat{Client: c.number, Heartbeats: c.heartbeats, Commits: c.commits}
		if c.heartbeats > 0 {
			beat.Age = now - c.lastHeartbeat
		}
		beats.Clients, c.heartbeats, c.commits = append(beats.Clients, beat), 0, 0
	}
	for _, beats := range all {
		t.sink.Feed(beats)
	}
	t.interval, t.beating = max(minBeatsInterval, time.Duration(len(t.beating))*beatsPerClient), nil
}

// Both ends look at bytes before passing them on, so that a message is told ahead of
// whatever it causes.

// memberConn is a member's end of a connection.
type memberConn struct {
	net.Conn
	stream *stream
}

func (c *memberConn) Write(p []byte) (int, error) {
	c.stream.requests.take(p)
	n, err := c.Conn.Write(p)
	if err != nil {
		c.stream.giveUp() // what was not written may come again
	}
	return n, err
}

func (c *memberConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.stream.responses.take(p[:n])
	return n, err
}

func (c *memberConn) Close() error {
	address := c.LocalAddr().String()
	time.AfterFunc(ownGrace, func() { c.stream.tap.own.CompareAndDelete(address, c) })
	return c.Conn.Close()
}

// brokerConn is the embedded broker's end of a connection.
type brokerConn struct {
	net.Conn
	stream *stream
	sorted sync.Once
}

func (c *brokerConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	// Only now is a member sure to have noted its socket, as it has written to it.
	c.sorted.Do(func() {
		if _, own := c.stream.tap.own.LoadAndDelete(c.RemoteAddr().String()); own {
			c.stream.giveUp()
		}
	})
	c.stream.requests.take(p[:n])
	return n, err
}

func (c *brokerConn) Write(p []byte) (int, error) {
	c.stream.responses.take(p)
	return c.Conn.Write(p)
}
