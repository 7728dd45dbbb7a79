package config

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"

	"partiscope/kafka/connect"
)

const defaultProxyPort = "1080"

func newRoute(vs values) (connect.Route, error) {
	var r connect.Route
	var err error
	if r.Mapped, err = parseMappings(vs[fieldMapAddress]); err != nil {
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
	if r.Proxy, ok = withPort(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultProxyPort))); !ok {
		return r, invalid
	}
	if u.User != nil {
		password, _ := u.User.Password()
		r.ProxyUser, r.ProxyPassword = u.User.Username(), connect.Hide(password)
	}
	return r, nil
}

func parseMappings(v value) (map[connect.HostPort]connect.HostPort, error) {
	mapped := map[connect.HostPort]connect.HostPort{}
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

func parseHostPort(text string) (connect.HostPort, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	address, ok := withPort(text)
	host, port, _ := net.SplitHostPort(address)
	if _, _, err := net.SplitHostPort(text); err != nil {
		port = ""
	}
	// A bare number is a port that lacks its host.
	return connect.HostPort{Host: host, Port: port}, ok && strings.Trim(host, "0123456789") != ""
}
