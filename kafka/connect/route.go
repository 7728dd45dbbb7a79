package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"golang.org/x/net/proxy"
)

// Route says where a broker's address is really dialed. TLS and Kerberos still
// go by the address itself.
type Route struct {
	// Mapped has lower-case keys. A side with an empty port stands for any port.
	Mapped        map[HostPort]HostPort
	Proxy         string // a SOCKS5 proxy as HOST:PORT, or empty
	ProxyUser     string
	ProxyPassword Secret // nil if the proxy needs no login
}

// HostPort is one side of a mapping.
type HostPort struct{ Host, Port string }

// target is the address after mapping.
func (r Route) target(address string) string {
	host, port, _ := net.SplitHostPort(strings.ToLower(address))
	to, found := r.Mapped[HostPort{host, port}]
	if !found {
		to, found = r.Mapped[HostPort{Host: host}]
	}
	if !found {
		return address
	}
	return net.JoinHostPort(to.Host, cmp.Or(to.Port, port))
}

// describe says how address is reached, or nothing if directly.
func (r Route) describe(address string) string {
	var parts []string
	if target := r.target(address); target != address {
		parts = append(parts, "mapped to "+target)
	}
	if r.Proxy != "" {
		parts = append(parts, "through the proxy "+r.Proxy)
	}
	return strings.Join(parts, ", ")
}

// name is an address for a message, with its route.
func (r Route) name(address string) string {
	if way := r.describe(address); way != "" {
		return fmt.Sprintf("%.300s (%s)", address, way)
	}
	return fmt.Sprintf("%.300s", address)
}

// advice is for an advertised address that is out of reach.
func (r Route) advice(address string) string {
	tunnel := fmt.Sprintf("pass --map-address %.300s=127.0.0.1:PORT for a forwarded port", address)
	if r.Proxy == "" {
		tunnel += " or --proxy socks5://HOST:PORT for ssh -D"
	}
	return tunnel + ", or change advertised.listeners on the broker"
}

// dial leaves it to a proxy to look the host up.
func (r Route) dial(ctx context.Context, dialer *Dialer, address string) (net.Conn, error) {
	if r.Proxy == "" {
		return dialer.DialContext(ctx, "tcp", r.target(address))
	}
	var auth *proxy.Auth
	if r.ProxyPassword != nil {
		auth = &proxy.Auth{User: r.ProxyUser, Password: r.ProxyPassword()}
	}
	socks, err := proxy.SOCKS5("tcp", r.Proxy, auth, dialer)
	if err != nil {
		return nil, err
	}
	conn, err := socks.(proxy.ContextDialer).DialContext(ctx, "tcp", r.target(address))
	if err != nil {
		return nil, proxyProblem(err)
	}
	return conn, nil
}

// proxyProblem tells the proxy's own faults from the broker's. The SOCKS library
// has no error types, only texts.
func proxyProblem(err error) error {
	cause := errors.Unwrap(err)
	if cause == nil || errors.Is(err, errSevered) || errors.Is(err, context.Canceled) {
		return err
	}
	p := &problem{err: err}
	op, _ := errors.AsType[*net.OpError](cause)
	reply, refused := strings.CutPrefix(cause.Error(), "unknown error ")
	switch network := networkProblem(cause); {
	case op != nil && op.Op == "dial" && network != nil:
		p.cause, p.fix = "the proxy is out of reach: "+network.cause, "check --proxy, and that ssh -D is running"
	case strings.Contains(cause.Error(), "authentication"), strings.Contains(cause.Error(), "username/password"):
		p.cause, p.fix = "the proxy refused the login", "set PARTISCOPE_PROXY to socks5://USER:PASSWORD@HOST:PORT"
	case refused:
		p.cause, p.fix = fmt.Sprintf("the proxy could not connect (%s)", reply), "check that the address works from the proxy's host"
	case isHangUp(cause), isTimeout(cause):
		// This is all that ssh says of an address that it cannot reach.
		p.cause, p.fix = "the proxy did not connect", "check that the address works from the proxy's host, and that the proxy is SOCKS5"
	default:
		p.cause, p.fix = "the proxy does not answer in SOCKS5", "check its port"
	}
	return p
}
