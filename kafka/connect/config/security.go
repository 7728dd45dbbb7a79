package config

import (
	"errors"
	"slices"
	"strings"

	"partiscope/kafka/connect"
)

// newSecurity returns nil for TLS or the login if it is not used.
func newSecurity(vs values, brokers []string, leftOut leftOutKeys, env environment) (t *connect.TLS, login connect.Login, err error) {
	p, err := chooseProtocol(vs)
	if err != nil {
		return nil, nil, err
	}
	// The login comes first: a refused mechanism matters more than a bad path.
	if p.sasl {
		if login, err = newLogin(vs, brokers, env); err != nil {
			return nil, nil, leftOut.explain(err)
		}
		// MSK takes IAM only over TLS, and a token sent in the clear could be used again.
		if login.Name() == mechanismAWS && !strings.EqualFold(vs[fieldProtocol].text, "SASL_PLAINTEXT") {
			p.tls = true
		}
	}
	if p.tls {
		t, err = newTLS(vs)
		return t, login, err
	}
	asksForTLS := leftOut.where(func(k leftOutKey) bool { return k.asksForTLS })
	if p.sasl && !vs[fieldProtocol].isSet() && len(asksForTLS) > 0 {
		return nil, nil, asksForTLS.explain(errors.New(
			"the login would be sent without TLS, which the config file seems to ask for: pass --tls, or -X security.protocol=SASL_PLAINTEXT"))
	}
	return nil, login, nil
}

type protocol struct{ tls, sasl bool }

var protocols = map[string]protocol{
	"PLAINTEXT":      {},
	"SSL":            {tls: true},
	"SASL_PLAINTEXT": {sasl: true},
	"SASL_SSL":       {tls: true, sasl: true},
}

// chooseProtocol follows security.protocol, except that a listener's name, a certificate
// or a login from a stronger source turns TLS or SASL on: it is there to be used.
func chooseProtocol(vs values) (protocol, error) {
	var p protocol
	stated := notGiven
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
	if stronger(fieldListener) {
		listener := protocols[vs[fieldListener].text]
		p = protocol{tls: p.tls || listener.tls, sasl: p.sasl || listener.sasl}
	}
	wantTLS, err := vs[fieldTLS].bool(false)
	p.tls = p.tls || wantTLS && vs[fieldTLS].source >= stated || stronger(fieldCA, fieldCert, fieldKey)
	p.sasl = p.sasl || stronger(fieldMechanism, fieldUsername, fieldJAAS, fieldTokenURL, fieldKeytab, fieldAWSProfile, fieldAWSRole)
	return p, err
}
