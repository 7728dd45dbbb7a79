package connect

import (
	"context"
	"errors"
	"net"
	"time"
)

// errSevered is the result of dialing after Sever.
var errSevered = errors.New("connections are severed")

// Dialer opens connections that can all be cut at once. That is how a consumer
// is killed without a goodbye, and how a client stuck on a hung broker is freed.
type Dialer struct {
	alive context.Context
	sever context.CancelFunc
	tap   func(net.Conn) net.Conn
}

// NewDialer returns a dialer that is severed when ctx ends, or by Sever.
func NewDialer(ctx context.Context) *Dialer {
	alive, sever := context.WithCancel(ctx)
	return &Dialer{alive: alive, sever: sever}
}

// Tap has wrap stand between a client and each of its connections to a broker,
// above TLS. Requests for a token do not pass through it. Call it before dialing.
func (d *Dialer) Tap(wrap func(net.Conn) net.Conn) { d.tap = wrap }

// Sever closes every connection and refuses new ones. No write that starts
// after it returns reaches a broker.
func (d *Dialer) Sever() { d.sever() }

// backoff is the pause between Sarama's retries. A severed client has nothing to
// wait for, and its producer would pause once for each message that it fails.
func (d *Dialer) backoff(pause time.Duration) func(retries, maxRetries int) time.Duration {
	return func(int, int) time.Duration {
		if d.alive.Err() != nil {
			return 0
		}
		return pause
	}
}

// Dial implements Sarama's dialer.
func (d *Dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// DialContext implements franz-go's dialer.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if d.alive.Err() != nil {
		return nil, errSevered
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	defer context.AfterFunc(d.alive, cancel)()
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	forget := context.AfterFunc(d.alive, func() { _ = conn.Close() })
	return &severableConn{Conn: conn, alive: d.alive, forget: forget}, nil
}

type severableConn struct {
	net.Conn
	alive  context.Context
	forget func() bool
}

func (c *severableConn) Write(p []byte) (int, error) {
	// The close that follows Sever runs on another goroutine, too late to
	// keep a last commit from slipping out.
	if c.alive.Err() != nil {
		return 0, errSevered
	}
	return c.Conn.Write(p)
}

func (c *severableConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
