package connect

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	defaultPort = "9092"
	maxBrokers  = 1000
)

var errNoBroker = errors.New("no broker named: pass -b HOST:PORT, or -F with a file that sets bootstrap.servers")

// Load builds settings from the flags, then the PARTISCOPE_ variables, then the
// config file. It reads local files only, and its errors are one line each.
func Load(o Options, getenv func(string) string) (Settings, error) {
	s, err := load(o, getenv)
	if err != nil {
		return Settings{}, &failure{message: oneLine(err.Error()), cause: err}
	}
	return s, nil
}

func load(o Options, getenv func(string) string) (Settings, error) {
	vs, err := gather(o, getenv)
	if err != nil {
		return Settings{}, err
	}
	brokers, listener, err := parseBrokers(vs[fieldBrokers])
	if err != nil {
		return Settings{}, err
	}
	p, err := chooseProtocol(vs, listener)
	if err != nil {
		return Settings{}, err
	}
	s := Plain(brokers...)
	s.clientID = vs[fieldClientID].text
	if s.requestTimeout, err = parseRequestTimeout(vs[fieldRequestTimeout]); err != nil {
		return Settings{}, err
	}
	if s.route, err = newRoute(vs); err != nil {
		return Settings{}, err
	}
	// The login comes first: a refused mechanism matters more than a bad path.
	if p.sasl {
		if s.login, err = newLogin(vs, brokers, getenv); err != nil {
			return Settings{}, err
		}
		// MSK takes IAM only over TLS, and a token sent in the clear could be used again.
		if stated := vs[fieldProtocol].text; s.login.mechanism == mechanismAWS && !strings.EqualFold(stated, "SASL_PLAINTEXT") {
			p.tls = true
		}
	}
	if p.tls {
		if s.tls, err = newTLS(vs); err != nil {
			return Settings{}, err
		}
	}
	if len(brokers) == 0 {
		return Settings{}, errNoBroker
	}
	return s, nil
}

type protocol struct{ tls, sasl bool }

var protocols = map[string]protocol{
	"PLAINTEXT":      {},
	"SSL":            {tls: true},
	"SASL_PLAINTEXT": {sasl: true},
	"SASL_SSL":       {tls: true, sasl: true},
}

// chooseProtocol follows security.protocol, except that a certificate or a
// login from a stronger source turns TLS or SASL on: it is there to be used.
func chooseProtocol(vs values, listener string) (protocol, error) {
	p := protocols[strings.ToUpper(listener)]
	stated := nowhere
	if v := vs[fieldProtocol]; v.isSet() {
		var known bool
		p, known = protocols[strings.ToUpper(v.text)]
		if !known {
			return p, v.invalid("PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL")
		}
		stated = v.source
	}
	stronger := func(fields ...field) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return vs[f].isSet() && vs[f].source > stated })
	}
	wantTLS, err := vs[fieldTLS].bool(false)
	p.tls = p.tls || wantTLS && vs[fieldTLS].source >= stated || stronger(fieldCA, fieldCert, fieldKey)
	p.sasl = p.sasl || stronger(fieldMechanism, fieldUsername, fieldJAAS, fieldTokenURL, fieldKeytab, fieldAWSProfile, fieldAWSRole)
	return p, err
}

// parseBrokers returns host:port addresses, and the listener name that stood
// before them, as in SASL_SSL://host:9093.
func parseBrokers(v value) (brokers []string, listener string, err error) {
	if strings.ContainsAny(v.text, "=@") {
		return nil, "", v.invalid("HOST:PORT, with the login in other settings")
	}
	for _, item := range strings.FieldsFunc(v.text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		address := item
		if name, rest, found := strings.Cut(item, "://"); found {
			if listener != "" && !strings.EqualFold(listener, name) {
				return nil, "", fmt.Errorf("%s mixes the listeners %s and %s: use one", v.name, quote(listener), quote(name))
			}
			listener, address = name, strings.TrimSuffix(rest, "/")
		}
		address, ok := withPort(address)
		if !ok {
			return nil, "", fmt.Errorf("%s has the address %s: use HOST or HOST:PORT, with a port from 1 to 65535%s",
				v.name, quote(item), v.hint())
		}
		if !slices.Contains(brokers, address) {
			brokers = append(brokers, address)
		}
		if len(brokers) > maxBrokers {
			return nil, "", fmt.Errorf("%s has more than %d addresses: a few are enough", v.name, maxBrokers)
		}
	}
	return brokers, listener, nil
}

var hostName = lazyRegexp(`^[\w.-]+$`)

func withPort(address string) (string, bool) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(address, "["), "]"), defaultPort
	}
	_, ipErr := netip.ParseAddr(host)
	number, portErr := strconv.ParseUint(port, 10, 16)
	validHost := ipErr == nil || len(host) <= 253 && hostName().MatchString(host)
	return net.JoinHostPort(host, port), validHost && portErr == nil && number > 0
}
