// Package config builds connection settings from flags, variables, and the Java,
// kcat, JAAS and Spring Boot files that users already have.
package config

import (
	"errors"

	"partiscope/kafka/connect"
	"partiscope/kafka/text"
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
func printable(err error) error { return errors.New(text.Printable(err.Error())) }

func load(o Options, env environment) (s connect.Settings, err error) {
	vs, leftOut, err := gather(o, env)
	if err != nil {
		return s, err
	}
	if err := vs.check(field.isAlwaysNeeded); err != nil {
		return s, err
	}
	brokers, err := parseBrokers(vs[fieldBrokers])
	if err != nil {
		return s, err
	}
	timeout, err := parseRequestTimeout(vs[fieldRequestTimeout])
	if err != nil {
		return s, err
	}
	s = connect.Plain(brokers...).WithClientID(vs[fieldClientID].textIfKnown()).WithRequestTimeout(timeout)
	s = s.WithSessionTimeout(parseSessionTimeout(vs[fieldSessionTimeout]))
	s.LeftOutKeys = leftOut.aboutSecurity().String()
	if s.Route, err = newRoute(vs); err != nil {
		return s, err
	}
	if s.TLS, s.Login, err = newSecurity(vs, brokers, leftOut.aboutSecurity(), env); err != nil {
		return s, err
	}
	if len(brokers) == 0 {
		return s, leftOut.where(func(k leftOutKey) bool { return k.field == fieldBrokers }).explain(errNoBroker)
	}
	return s, nil
}
