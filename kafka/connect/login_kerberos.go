package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/IBM/sarama"
	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"
)

// kerberosRetry spaces failed attempts, as every new connection wants one.
const kerberosRetry = time.Second

// kerberosLogin is GSSAPI as a franz-go mechanism. Every connection made from one
// Settings shares its tickets.
type kerberosLogin struct {
	service string
	// newClient reads a ticket cache anew, so that a kinit in mid-run counts.
	newClient func() (*krb.Client, error)

	mu     sync.Mutex
	client *krb.Client
	// failed is the answer until retryAt, or for good if that is zero: to repeat
	// a wrong password would lock the account.
	failed  error
	retryAt time.Time
}

// NewKerberosLogin logs in to brokers that run as service/HOST.
func NewKerberosLogin(service string, newClient func() (*krb.Client, error)) Login {
	return &kerberosLogin{service: service, newClient: newClient}
}

func (*kerberosLogin) Name() string { return sarama.SASLTypeGSSAPI }

func (t *kerberosLogin) franz(*Dialer) sasl.Mechanism { return t }

// Sarama's own Kerberos would ask the KDC twice for each connection, and cannot be interrupted.
func (*kerberosLogin) configureSarama(*sarama.Config, *Dialer) bool { return false }

func (t *kerberosLogin) rejection() (cause, fix string) {
	return "it rejected the Kerberos ticket", fmt.Sprintf("check that it runs as %.60s/HOST under the name in this address, and both clocks", t.service)
}

// Authenticate leaves the library behind when ctx ends, as it takes no context.
func (t *kerberosLogin) Authenticate(ctx context.Context, address string) (sasl.Session, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	type start struct {
		session sasl.Session
		message []byte
		err     error
	}
	done := make(chan start, 1)
	go func() {
		session, message, err := t.authenticate(ctx, strings.ToLower(address))
		done <- start{session, message, err}
	}()
	select {
	case s := <-done:
		return s.session, s.message, s.err
	case <-ctx.Done():
		return nil, nil, kdcUnreachable(ctx.Err())
	}
}

func (t *kerberosLogin) authenticate(ctx context.Context, address string) (session sasl.Session, message []byte, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil {
		return nil, nil, kdcUnreachable(ctx.Err())
	}
	start := func() {
		mechanism := kerberos.Auth{Client: t.client, Service: t.service}.AsMechanism()
		session, message, err = mechanism.Authenticate(ctx, address)
	}
	if t.client != nil {
		if start(); err == nil {
			return session, message, nil
		}
		t.client.Destroy() // its tickets may have run out
		t.client = nil
	}
	if t.failed != nil && (t.retryAt.IsZero() || time.Now().Before(t.retryAt)) {
		return nil, nil, t.failed
	}
	if t.client, err = t.newClient(); err != nil {
		return nil, nil, &problem{stage: stageLogin, cause: err.Error()}
	}
	if start(); err == nil {
		return session, message, nil
	}
	host, _, _ := net.SplitHostPort(address)
	p, final := kerberosProblem(err, t.client, t.service+"/"+host)
	t.client.Destroy()
	t.client = nil
	if final {
		t.failed, t.retryAt = p, time.Time{}
	} else if errors.Is(p, errKDCUnreachable) {
		t.failed, t.retryAt = p, time.Now().Add(kerberosRetry)
	}
	return nil, nil, p
}

var errKDCUnreachable = errors.New("no KDC answers")

func kdcUnreachable(err error) *problem {
	return &problem{
		stage: stageLogin, cause: errKDCUnreachable.Error(), err: errors.Join(errKDCUnreachable, err),
		fix: "check the realm's kdc in krb5.conf, and the VPN (--proxy does not carry Kerberos)",
	}
}

var kerberosCode = regexp.MustCompile(`\b(?:KDC|KRB)_[A-Z_]*ERR_[A-Z_]+`)

// kerberosProblem goes by err's text, as the library flattens its errors. final
// means that the same secret must not be tried again.
func kerberosProblem(err error, client *krb.Client, service string) (p *problem, final bool) {
	text, who := err.Error(), fmt.Sprintf("%.100s@%.100s", client.Credentials.UserName(), client.Credentials.Realm())
	p = &problem{stage: stageLogin}
	switch code := kerberosCode.FindString(text); {
	case code == "KRB_AP_ERR_SKEW", strings.Contains(text, "clock skew"):
		p.cause, p.fix = "this machine's clock is too far from the KDC's", "set it"
	case code == "KDC_ERR_PREAUTH_FAILED", strings.Contains(text, "password/keytab incorrect"), strings.Contains(text, "key not found in keytab"):
		p.cause, p.fix = "wrong Kerberos password for "+who, "check it with kinit"
		if client.Credentials.HasKeytab() {
			p.cause, p.fix = "the KDC does not accept the keytab's key for "+who, "the key may have been changed since: export a new keytab"
		}
		return p, true
	case code == "KDC_ERR_C_PRINCIPAL_UNKNOWN":
		p.cause, p.fix = "the KDC does not know "+who, "check the name and its letter case"
	case code == "KDC_ERR_S_PRINCIPAL_UNKNOWN":
		p.cause = fmt.Sprintf("the KDC does not know the service %.200s", service)
		p.fix = "use the broker's full host name, and check sasl.kerberos.service.name"
	case code != "":
		p.cause, p.fix = fmt.Sprintf("the KDC refused %s (%s)", who, code), "try kinit with the same login"
	case strings.Contains(text, "Networking_Error"), strings.Contains(text, "defined KDCs"):
		return kdcUnreachable(nil), false
	default:
		p.cause, p.fix = fmt.Sprintf("Kerberos failed for %s (%.200s)", who, text), "try kinit with the same login"
	}
	return p, false
}
