package tap

import (
	"net"
	"sync"
	"time"
)

// closeGrace is how long after a member has closed a socket the embedded broker
// may still be reading what it sent.
const closeGrace = 10 * time.Second

// Both ends look at bytes before passing them on, so that a message is reported ahead of
// whatever it causes.

// memberConn is a member's end of a connection.
type memberConn struct {
	net.Conn
	stream *stream
}

func (c *memberConn) Write(p []byte) (int, error) {
	c.stream.take(&c.stream.requests, p)
	n, err := c.Conn.Write(p)
	if err != nil {
		c.stream.ignoreRest() // what was not written may come again
	}
	return n, err
}

func (c *memberConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.stream.take(&c.stream.responses, p[:n])
	return n, err
}

func (c *memberConn) Close() error {
	address := c.LocalAddr().String()
	time.AfterFunc(closeGrace, func() { c.stream.tap.memberConns.CompareAndDelete(address, c) })
	return c.Conn.Close()
}

// brokerConn is the embedded broker's end of a connection.
type brokerConn struct {
	net.Conn
	stream     *stream
	identified sync.Once
}

func (c *brokerConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	// Only now is a member sure to have noted its socket, as it has written to it.
	c.identified.Do(func() {
		if _, own := c.stream.tap.memberConns.LoadAndDelete(c.RemoteAddr().String()); own {
			c.stream.ignoreRest()
		}
	})
	c.stream.take(&c.stream.requests, p[:n])
	return n, err
}

func (c *brokerConn) Write(p []byte) (int, error) {
	c.stream.take(&c.stream.responses, p)
	return c.Conn.Write(p)
}
