package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

const defaultProxyPort = "1080"

// route says where a broker's address is really dialed. TLS and Kerberos still
// go by the address itself.
type route struct {
	// mapped has lower-case keys. A side with an empty port stands for any port.
	mapped map[hostPort]hostPort
	proxy  string // HOST:PORT, or empty
	auth   func() *proxy.Auth
}

type hostPort struct{ host, port string }

func newRoute(vs values) (route, error) {
	var r route
	var err error
	if r.mapped, err = parseMappings(vs[fieldMapAddress]); err != nil {
		return r, err
	}
	v := vs[fieldProxy]
	if !v.isSet() {
		return r, nil
	}
	// The value is never shown, as it may hold a password.
	invalid := fmt.Errorf("%s must be socks5://HOST:PORT, which is what ssh -D PORT serves", v.name)
	u, err := url.Parse(strings.TrimSpace(v.text))
	if err != nil || (u.Scheme != "socks5" && u.Scheme != "socks5h") || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return r, invalid
	}
	var ok bool
	if r.proxy, ok = withPort(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultProxyPort))); !ok {
		return r, invalid
	}
	var auth *proxy.Auth
	if u.User != nil {
		auth = &proxy.Auth{User: u.User.Username()}
		auth.Password, _ = u.User.Password()
	}
	r.auth = func() *proxy.Auth { return auth }
	return r, nil
}

func parseMappings(v value) (map[hostPort]hostPort, error) {
	mapped := map[hostPort]hostPort{}
	for item := range strings.SplitSeq(v.text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		left, right, _ := strings.Cut(item, "=")
		from, fromOK := parseHostPort(left)
		to, toOK := parseHostPort(right)
		if !fromOK || !toOK {
			wrong := left
			if fromOK && right != "" {
				wrong = right
			}
			return nil, fmt.Errorf("%s has %s: use FROM=TO, each a HOST or HOST:PORT, such as kafka-0.kafka:9092=127.0.0.1:19092",
				v.name, quote(wrong))
		}
		if old, twice := mapped[from]; twice && old != to {
			return nil, fmt.Errorf("%s maps %s to two addresses: keep one", v.name, quote(left))
		}
		mapped[from] = to
	}
	return mapped, nil
}

func parseHostPort(text string) (hostPort, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	address, ok := withPort(text)
	host, port, _ := net.SplitHostPort(address)
	if _, _, err := net.SplitHostPort(text); err != nil {
		port = ""
	}
	// A bare number is a port that lacks its host.
	return hostPort{host, port}, ok && strings.Trim(host, "0123456789") != ""
}

// target is the address after mapping.
func (r route) target(address string) string {
	host, port, _ := net.SplitHostPort(strings.ToLower(address))
	to, found := r.mapped[hostPort{host, port}]
	if !found {
		to, found = r.mapped[hostPort{host: host}]
	}
	if !found {
		return address
	}
	return net.JoinHostPort(to.host, cmp.Or(to.port, port))
}

// describe says how address is reached, or nothing if directly.
func (r route) describe(address string) string {
	var parts []string
	if target := r.target(address); target != address {
		parts = append(parts, "mapped to "+target)
	}
	if r.proxy != "" {
		parts = append(parts, "through the proxy "+r.proxy)
	}
	return strings.Join(parts, ", ")
}

// name is an address for a message, with its route.
func (r route) name(address string) string {
	if way := r.describe(address); way != "" {
		return fmt.Sprintf("%.300s (%s)", address, way)
	}
	return fmt.Sprintf("%.300s", address)
}

// advice is for an advertised address that is out of reach.
func (r route) advice(address string) string {
	tunnel := fmt.Sprintf("pass --map-address %.300s=127.0.0.1:PORT for a forwarded port", address)
	if r.proxy == "" {
		tunnel += " or --proxy socks5://HOST:PORT for ssh -D"
	}
	return tunnel + ", or change advertised.listeners on the broker"
}

// dial leaves it to a proxy to look the host up.
func (r route) dial(ctx context.Context, dialer *Dialer, address string) (net.Conn, error) {
	if r.proxy == "" {
		return dialer.DialContext(ctx, "tcp", r.target(address))
	}
	socks, err := proxy.SOCKS5("tcp", r.proxy, r.auth(), dialer)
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
	if cause == nil || errors.Is(err, ErrSevered) || errors.Is(err, context.Canceled) {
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
