package connect

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// TLS says whom to trust, and which certificate to show.
type TLS struct {
	Roots *x509.CertPool // nil means the system's
	// SkipHostCheck still verifies the chain. SkipVerify verifies nothing.
	SkipHostCheck, SkipVerify bool
	// RevocationLists, if there are any, must include a current one from the CA of each broker.
	RevocationLists []*pkix.CertificateList
	RequireTLS13    bool
	CipherSuites    []uint16 // for TLS 1.2; nil means Go's own
	// Certificates returns the client's own. It is a function so that fmt cannot reach the keys.
	Certificates func() []tls.Certificate
}

// verify replaces crypto/tls's check, which cannot skip the host name alone.
func (t *TLS) verify(host string, chain []*x509.Certificate) error {
	if t.SkipVerify {
		return nil
	}
	options := x509.VerifyOptions{Roots: t.Roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	leaf := *chain[0]
	verified, err := leaf.Verify(options)
	if err == nil && len(t.RevocationLists) > 0 {
		err = t.checkRevocation(verified[0])
	}
	if err != nil || t.SkipHostCheck {
		return err
	}
	// Java and librdkafka match the common name when there is no DNS name, and
	// certificates made with keytool often have none.
	if len(leaf.DNSNames) == 0 && leaf.Subject.CommonName != "" && net.ParseIP(leaf.Subject.CommonName) == nil {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	return leaf.VerifyHostname(host)
}

// checkRevocation checks the broker's own certificate, as librdkafka does.
func (t *TLS) checkRevocation(chain []*x509.Certificate) error {
	leaf, issuer := chain[0], chain[min(1, len(chain)-1)]
	current := false
	for _, list := range t.RevocationLists {
		if issuer.CheckCRLSignature(list) != nil { //nolint:staticcheck // the newer API cannot read a list of version 1
			continue
		}
		for _, revoked := range list.TBSCertList.RevokedCertificates {
			if revoked.SerialNumber.Cmp(leaf.SerialNumber) == 0 {
				return &problem{stage: stageGreeting, cause: "its certificate is revoked", fix: "have it reissued"}
			}
		}
		expiry := list.TBSCertList.NextUpdate
		current = current || expiry.IsZero() || time.Now().Before(expiry)
	}
	if !current {
		return &problem{stage: stageGreeting, cause: "there is no current revocation list from its certificate's CA", fix: "update the file in ssl.crl.location"}
	}
	return nil
}

// chooseCertificate returns the first that is from a CA which the broker names, as Java does.
// Failing that it tries the first anyway, since a chain may lack the link that would show it.
func chooseCertificate(certificates []tls.Certificate, request *tls.CertificateRequestInfo) *tls.Certificate {
	if len(certificates) == 0 {
		return &tls.Certificate{}
	}
	i := slices.IndexFunc(certificates, func(c tls.Certificate) bool { return request.SupportsCertificate(&c) == nil })
	return &certificates[max(i, 0)]
}

// handshake starts TLS on raw, and closes raw if that fails.
func (t *TLS) handshake(ctx context.Context, raw net.Conn, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	conn := &secureConn{}
	certificates := t.Certificates()
	conn.hasCertificate = len(certificates) > 0
	minVersion := uint16(tls.VersionTLS12)
	if t.RequireTLS13 {
		minVersion = tls.VersionTLS13
	}
	conn.Conn = tls.Client(raw, &tls.Config{
		ServerName:         host,
		MinVersion:         minVersion,
		CipherSuites:       t.CipherSuites,
		InsecureSkipVerify: true, // VerifyConnection does it
		VerifyConnection:   func(state tls.ConnectionState) error { return t.verify(host, state.PeerCertificates) },
		GetClientCertificate: func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
			conn.awaitingAcceptance.Store(true)
			return chooseCertificate(certificates, request), nil
		},
	})
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = raw.Close()
		wrongVersion := strings.Contains(err.Error(), "protocol version")
		restricted := t.RequireTLS13 || t.CipherSuites != nil
		if restricted && (wrongVersion || isAlert(err) && !conn.awaitingAcceptance.Load()) {
			return nil, &problem{
				stage: stageGreeting, err: err,
				cause: "it has no TLS version and cipher suite that the settings allow",
				fix:   "name its suite in full in ssl.cipher.suites, check ssl.enabled.protocols, or clear them with -X",
			}
		}
		return nil, conn.explain(err)
	}
	return conn, nil
}

// secureConn names a refused client certificate. Under TLS 1.3 the refusal
// comes after the handshake, and often as a bare reset.
type secureConn struct {
	*tls.Conn
	hasCertificate     bool
	awaitingAcceptance atomic.Bool // the broker asked for a certificate, and has said nothing since
}

func (c *secureConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.awaitingAcceptance.Store(false)
	}
	return n, c.explain(err)
}

func (c *secureConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}

func (c *secureConn) explain(err error) error {
	if err == nil || !c.awaitingAcceptance.Load() || (!isHangUp(err) && !isAlert(err)) {
		return err
	}
	if c.hasCertificate {
		return &problem{
			stage: stageLogin,
			cause: "it rejected the client certificate",
			fix:   "check its dates, and that the broker trusts its CA",
			err:   err,
		}
	}
	return &problem{
		stage: stageLogin,
		cause: "it requires a client certificate",
		fix:   "pass --cert and --key, or set ssl.keystore.location",
		err:   err,

		lacksSetting: true,
	}
}

// isAlert reports whether the peer sent a TLS alert, a type that crypto/tls
// does not export.
func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}
