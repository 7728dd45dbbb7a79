package config

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"partiscope/kafka/connect"
)

const maxBrokers = 1000

// parseBrokers returns host:port addresses. A listener's name may stand before
// them, as in SASL_SSL://host:9093.
func parseBrokers(v value) ([]string, error) {
	var brokers []string
	listener := ""
	if strings.ContainsAny(v.text, "=@") {
		return nil, v.invalid("HOST:PORT, with the login in other settings")
	}
	for _, item := range strings.FieldsFunc(v.text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		address := item
		if name, rest, found := strings.Cut(item, "://"); found {
			if listener != "" && !strings.EqualFold(listener, name) {
				return nil, fmt.Errorf("%s mixes the listeners %s and %s: use one", v.name, quote(listener), quote(name))
			}
			listener, address = name, strings.TrimSuffix(rest, "/")
		}
		address, ok := withPort(address)
		if !ok {
			return nil, fmt.Errorf("%s has the address %s: use HOST or HOST:PORT, with a port from 1 to 65535%s",
				v.name, quote(item), v.formatHint())
		}
		if !slices.Contains(brokers, address) {
			brokers = append(brokers, address)
		}
		if len(brokers) > maxBrokers {
			return nil, fmt.Errorf("%s has more than %d addresses: a few are enough", v.name, maxBrokers)
		}
	}
	return brokers, nil
}

var hostName = lazyRegexp(`^[\w.-]+$`)

func withPort(address string) (string, bool) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(address, "["), "]"), connect.DefaultPort
	}
	_, ipErr := netip.ParseAddr(host)
	number, portErr := strconv.ParseUint(port, 10, 16)
	validHost := ipErr == nil || len(host) <= 253 && hostName().MatchString(host)
	return net.JoinHostPort(host, port), validHost && portErr == nil && number > 0
}
