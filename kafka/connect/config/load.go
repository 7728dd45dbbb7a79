// Package config builds connection settings from flags, variables, and the Java,
// kcat, JAAS and Spring Boot files that users already have.
package config

import (
	"errors"
	"slices"
	"strings"

	"partiscope/kafka/connect"
)

var errNoBroker = errors.New("no broker named: pass -b HOST:PORT, or -F with a file that sets bootstrap.servers")

// Load builds settings from the flags, then the PARTISCOPE_ variables, then the
// config file. environ is as os.Environ returns it.
// Load reads local files only, and its errors are one line each.
func Load(o Options, environ []string) (connect.Settings, error) {
	s, err := load(o, newEnvironment(environ))
	if err != nil {
		return connect.Settings{}, printable(err)
	}
	return s, nil
}

// printable makes an error that quotes a user's text harmless to a terminal.
func printable(err error) error { return errors.New(connect.OneLine(err.Error())) }

func load(o Options, env environment) (connect.Settings, error) {
	vs, err := gather(o, env)
	if err != nil {
		return connect.Settings{}, err
	}
	brokers, listener, err := parseBrokers(vs[fieldBrokers])
	if err != nil {
		return connect.Settings{}, err
	}
	p, err := chooseProtocol(vs, listener)
	if err != nil {
		return connect.Settings{}, err
	}
	timeout, err := parseRequestTimeout(vs[fieldRequestTimeout])
	if err != nil {
		return connect.Settings{}, err
	}
	s := connect.Plain(brokers...).WithClientID(vs[fieldClientID].text).WithRequestTimeout(timeout)
	if s.Route, err = newRoute(vs); err != nil {
		return connect.Settings{}, err
	}
	// The login comes first: a refused mechanism matters more than a bad path.
	if p.sasl {
		if s.Login, err = newLogin(vs, brokers, env); err != nil {
			return connect.Settings{}, err
		}
		// MSK takes IAM only over TLS, and a token sent in the clear could be used again.
		if stated := vs[fieldProtocol].text; s.Login.Name() == mechanismAWS && !strings.EqualFold(stated, "SASL_PLAINTEXT") {
			p.tls = true
		}
	}
	if p.tls {
		if s.TLS, err = newTLS(vs); err != nil {
			return connect.Settings{}, err
		}
	}
	if len(brokers) == 0 {
		return connect.Settings{}, errNoBroker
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
