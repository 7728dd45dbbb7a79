package connect

import (
	"cmp"
	"context"
	"net"
	"time"
)

// transport makes a connection to a broker out of a Dialer's. It stands in for
// each client's own proxy and TLS, so that both verify alike and fail in the
// same words.
type transport struct {
	settings Settings
	dialer   *Dialer
	// logIn hands the client a connection that is logged in already.
	logIn bool
}

func (t transport) Dial(network, address string) (net.Conn, error) {
	return t.DialContext(context.Background(), network, address)
}

func (t transport) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	began := time.Now()
	conn, err := t.connect(ctx, address, began)
	if log := debugLog.Load(); log != nil {
		log.Debug("dialed", "broker", address, "route", cmp.Or(t.settings.Route.describe(address), "direct"), tookAttr(began), errorAttr(err))
	}
	if err == nil && t.logIn {
		err = t.settings.newProbeConn(conn).logIn(t.dialer.alive, t.settings.Login, t.dialer, address)
		if err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	if err == nil && t.dialer.tap != nil {
		conn = t.dialer.tap(conn)
	}
	return conn, err
}

func (t transport) connect(ctx context.Context, address string, began time.Time) (net.Conn, error) {
	s := t.settings
	ctx, cancel := context.WithTimeout(ctx, s.greetingTimeout(address))
	defer cancel()
	conn, err := s.Route.dial(ctx, t.dialer, address)
	if err == nil && s.TLS != nil {
		conn, err = s.TLS.handshake(ctx, conn, address)
	}
	if err != nil {
		return nil, err
	}
	return s.timed(conn, address, began), nil
}
