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

const (
	mechanismKerberos = sarama.SASLTypeGSSAPI
	mechanismAWS      = "AWS_MSK_IAM"

	supportedMechanisms = "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM"
)

// login is a SASL mechanism with its credentials.
type login struct {
	mechanism string
	// rejection and remedy are what to say when a broker refuses it.
	rejection, remedy string

	username   string
	password   secret
	delegation bool // the password is the HMAC of a delegation token

	// token is set for what goes as OAUTHBEARER.
	token      func(context.Context) (string, error)
	extensions map[string]string

	tickets sasl.Mechanism // Kerberos
}

func newLogin(vs values, brokers []string, getenv func(string) string) (*login, error) {
	module, err := vs.expandJAAS()
	if err != nil {
		return nil, err
	}
	mechanism, err := chooseMechanism(vs, module.module)
	switch {
	case err != nil:
		return nil, err
	case mechanism == sarama.SASLTypeOAuth:
		return newOAuthLogin(vs, module)
	case mechanism == mechanismAWS:
		return newAWSLogin(vs, module, brokers)
	case mechanism == mechanismKerberos:
		return newKerberosLogin(vs, module, getenv)
	case mechanism == "":
		l, err := newKerberosLogin(vs, module, getenv)
		if err != nil {
			return nil, fmt.Errorf("SASL with no mechanism or user name means Kerberos (GSSAPI): %w", err)
		}
		return l, nil
	case !vs[fieldUsername].isSet():
		return nil, fmt.Errorf("SASL %s needs a user name: pass --username, or set it in sasl.jaas.config or sasl.username", mechanism)
	case !vs[fieldPassword].isSet():
		return nil, fmt.Errorf("SASL %s needs a password: set %s, or set it in sasl.jaas.config or sasl.password",
			mechanism, envName("password"))
	}
	remedy := "check them, and that the user exists for " + mechanism
	if password := vs[fieldPassword]; password.source == fromFile && providerReference().MatchString(password.text) {
		remedy = "a ${…} in the password is sent as it stands, unless config.providers lists its provider"
	}
	return &login{
		mechanism: mechanism, username: vs[fieldUsername].text, password: hide(vs[fieldPassword].text),
		delegation: strings.EqualFold(module.option("tokenauth"), "true"),
		rejection:  "wrong user name or password", remedy: remedy,
	}, nil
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

// chooseMechanism returns "" if nothing points to one.
func chooseMechanism(vs values, module string) (string, error) {
	v := vs[fieldMechanism]
	name := strings.ToUpper(v.text)
	// MSK's OAUTHBEARER is IAM too, which only the login handler tells.
	iamHandler := strings.Contains(vs[fieldLoginHandler].text, ".msk.auth.iam.") && vs[fieldLoginHandler].source >= v.source
	iamOption := vs[fieldAWSProfile].isSet() || vs[fieldAWSRole].isSet()
	switch {
	case name == "KERBEROS":
		return mechanismKerberos, nil
	case name == sarama.SASLTypeOAuth && (iamHandler || iamOption && !vs[fieldTokenURL].isSet()):
		return mechanismAWS, nil
	case name == sarama.SASLTypePlaintext, name == sarama.SASLTypeSCRAMSHA256, name == sarama.SASLTypeSCRAMSHA512,
		name == sarama.SASLTypeOAuth, name == mechanismKerberos, name == mechanismAWS:
		return name, nil
	case name != "":
		return "", v.invalid(supportedMechanisms)
	case iamHandler || iamOption || strings.HasSuffix(module, "IAMLoginModule"):
		return mechanismAWS, nil
	case vs[fieldKeytab].isSet() || vs[fieldPrincipal].isSet() || strings.HasSuffix(module, "Krb5LoginModule"):
		return mechanismKerberos, nil
	case strings.HasSuffix(module, "ScramLoginModule"):
		return "", errors.New("ScramLoginModule needs sasl.mechanism or --sasl-mechanism: set it to SCRAM-SHA-256 or SCRAM-SHA-512")
	case vs[fieldTokenURL].isSet() || strings.HasSuffix(module, "OAuthBearerLoginModule"):
		return sarama.SASLTypeOAuth, nil
	case vs[fieldUsername].isSet() || strings.HasSuffix(module, "PlainLoginModule"):
		return sarama.SASLTypePlaintext, nil
	}
	return "", nil
}

// franz returns the login as a franz-go mechanism. Severing dialer also ends a
// request for a token.
func (l *login) franz(dialer *Dialer) sasl.Mechanism {
	switch l.mechanism {
	case sarama.SASLTypeOAuth, mechanismAWS:
		return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
			token, err := l.fetchToken(ctx, dialer)
			return oauth.Auth{Token: token, Extensions: l.extensions}, err
		})
	case mechanismKerberos:
		return l.tickets
	case sarama.SASLTypeSCRAMSHA256:
		return scram.Auth{User: l.username, Pass: l.password(), IsToken: l.delegation}.AsSha256Mechanism()
	case sarama.SASLTypeSCRAMSHA512:
		return scram.Auth{User: l.username, Pass: l.password(), IsToken: l.delegation}.AsSha512Mechanism()
	default:
		return plain.Auth{User: l.username, Pass: l.password()}.AsMechanism()
	}
}

func (l *login) fetchToken(ctx context.Context, dialer *Dialer) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	defer context.AfterFunc(dialer.alive, cancel)()
	return l.token(ctx)
}

// configure has Sarama log in, and reports whether it can. Its own Kerberos
// would ask the KDC twice for each connection, and cannot be interrupted.
func (l *login) configure(config *sarama.Config, dialer *Dialer) bool {
	settings := &config.Net.SASL
	switch {
	case l.tickets != nil:
		return false
	case l.token != nil:
		settings.Mechanism, settings.TokenProvider = sarama.SASLTypeOAuth, saramaTokens{l, dialer}
	default:
		settings.Mechanism, settings.User, settings.Password = sarama.SASLMechanism(l.mechanism), l.username, l.password()
		settings.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &saramaSCRAM{mechanism: l.franz(dialer)} }
	}
	settings.Enable = true
	return true
}

type saramaTokens struct {
	login  *login
	dialer *Dialer
}

func (t saramaTokens) Token() (*sarama.AccessToken, error) {
	token, err := t.login.fetchToken(context.Background(), t.dialer)
	return &sarama.AccessToken{Token: token, Extensions: t.login.extensions}, err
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
