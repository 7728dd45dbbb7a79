package connect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

const supportedMechanisms = "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER"

// login is a SASL mechanism with its credentials.
type login struct {
	mechanism  sarama.SASLMechanism
	username   string
	password   secret
	delegation bool // the password is the HMAC of a delegation token
	tokens     *tokenSource
}

func newLogin(vs values) (*login, error) {
	module, err := vs.expandJAAS()
	if err != nil {
		return nil, err
	}
	mechanism, err := chooseMechanism(vs, module.module)
	if err != nil {
		return nil, err
	}
	l := &login{mechanism: mechanism}
	if mechanism == sarama.SASLTypeOAuth {
		l.tokens, err = newTokenSource(vs, module)
		return l, err
	}
	if !vs[fieldUsername].isSet() {
		return nil, fmt.Errorf("SASL %s needs a user name: pass --username, or set it in sasl.jaas.config or sasl.username", mechanism)
	}
	if !vs[fieldPassword].isSet() {
		return nil, fmt.Errorf("SASL %s needs a password: set %s, or set it in sasl.jaas.config or sasl.password",
			mechanism, envName("password"))
	}
	l.username, l.password = vs[fieldUsername].text, hide(vs[fieldPassword].text)
	l.delegation = strings.EqualFold(module.options["tokenauth"], "true")
	return l, nil
}

// expandJAAS adds the options of sasl.jaas.config as if each were a key from
// the same source, so that a variable can replace the password alone.
func (vs values) expandJAAS() (jaas, error) {
	v := vs[fieldJAAS]
	if !v.isSet() {
		return jaas{}, nil
	}
	module, err := parseJAAS(v.text)
	if err != nil {
		return jaas{}, fmt.Errorf("%s: %w", v.name, err)
	}
	for _, name := range slices.Sorted(maps.Keys(module.options)) {
		if k, known := jaasKeys[strings.ToLower(name)]; known {
			vs.set(k, value{text: module.options[name], name: name + " of " + v.name, source: v.source, dir: v.dir})
		}
	}
	return module, nil
}

func chooseMechanism(vs values, module string) (sarama.SASLMechanism, error) {
	v := vs[fieldMechanism]
	name := strings.ToUpper(v.text)
	if vs[fieldJAAS].source < v.source {
		module = ""
	}
	// MSK also offers IAM under the name OAUTHBEARER, through a login handler.
	iamHandler := strings.Contains(vs[fieldLoginHandler].text, ".msk.auth.iam.") && vs[fieldLoginHandler].source >= v.source
	const instead = " is not supported: use " + supportedMechanisms + ", or mutual TLS"
	switch {
	case name == "GSSAPI" || name == "KERBEROS" || strings.HasSuffix(module, "Krb5LoginModule"):
		return "", errors.New("logging in with Kerberos (GSSAPI)" + instead)
	case name == "AWS_MSK_IAM" || strings.HasSuffix(module, "IAMLoginModule") || iamHandler:
		return "", errors.New("logging in with AWS IAM (AWS_MSK_IAM)" + instead)
	case name == sarama.SASLTypePlaintext, name == sarama.SASLTypeSCRAMSHA256,
		name == sarama.SASLTypeSCRAMSHA512, name == sarama.SASLTypeOAuth:
		return sarama.SASLMechanism(name), nil
	case name != "":
		return "", v.invalid(supportedMechanisms)
	case strings.HasSuffix(module, "ScramLoginModule"):
		return "", errors.New("ScramLoginModule needs sasl.mechanism: set it to SCRAM-SHA-256 or SCRAM-SHA-512")
	case vs[fieldTokenURL].isSet() || strings.HasSuffix(module, "OAuthBearerLoginModule"):
		return sarama.SASLTypeOAuth, nil
	case vs[fieldUsername].isSet() || strings.HasSuffix(module, "PlainLoginModule"):
		return sarama.SASLTypePlaintext, nil
	}
	return "", errors.New("SASL with no mechanism or user name means Kerberos (GSSAPI), which" + instead)
}

// franz returns the login as a franz-go mechanism. Severing dialer also ends a
// request for a token.
func (l *login) franz(dialer *Dialer) sasl.Mechanism {
	switch l.mechanism {
	case sarama.SASLTypeOAuth:
		return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(dialer.alive, cancel)()
			token, err := l.tokens.token(ctx)
			return oauth.Auth{Token: token, Extensions: l.tokens.extensions}, err
		})
	case sarama.SASLTypeSCRAMSHA256:
		return scram.Auth{User: l.username, Pass: l.password(), IsToken: l.delegation}.AsSha256Mechanism()
	case sarama.SASLTypeSCRAMSHA512:
		return scram.Auth{User: l.username, Pass: l.password(), IsToken: l.delegation}.AsSha512Mechanism()
	default:
		return plain.Auth{User: l.username, Pass: l.password()}.AsMechanism()
	}
}

func (l *login) configure(config *sarama.Config, dialer *Dialer) {
	settings := &config.Net.SASL
	settings.Enable = true
	settings.Mechanism = l.mechanism
	if l.mechanism == sarama.SASLTypeOAuth {
		settings.TokenProvider = saramaTokens{l.tokens, dialer}
		return
	}
	settings.User, settings.Password = l.username, l.password()
	settings.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &saramaSCRAM{mechanism: l.franz(dialer)} }
}

type saramaTokens struct {
	source *tokenSource
	dialer *Dialer
}

func (t saramaTokens) Token() (*sarama.AccessToken, error) {
	token, err := t.source.token(t.dialer.alive)
	return &sarama.AccessToken{Token: token, Extensions: t.source.extensions}, err
}

// saramaSCRAM lends franz-go's SCRAM to Sarama, which has none. Like Kafka, it
// hashes the password as it stands, without SASLprep.
type saramaSCRAM struct {
	mechanism sasl.Mechanism
	session   sasl.Session
	done      bool
}

func (*saramaSCRAM) Begin(_, _, _ string) error { return nil }

func (c *saramaSCRAM) Step(challenge string) (string, error) {
	var reply []byte
	var err error
	if c.session == nil {
		c.session, reply, err = c.mechanism.Authenticate(context.Background(), "")
	} else {
		c.done, reply, err = c.session.Challenge([]byte(challenge))
	}
	return string(reply), err
}

func (c *saramaSCRAM) Done() bool { return c.done }
