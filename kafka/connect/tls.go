package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"sync/atomic"
)

// TLS says whom to trust, and which certificate to show.
type TLS struct {
	Roots *x509.CertPool // nil means the system's
	// SkipHostCheck still verifies the chain. SkipVerify verifies nothing.
	SkipHostCheck, SkipVerify bool
	// Certificate returns nil if the client has none. It is a function so that fmt cannot reach the key.
	Certificate func() *tls.Certificate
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
	if _, err := leaf.Verify(options); err != nil || t.SkipHostCheck {
		return err
	}
	// Java and librdkafka match the common name when there is no DNS name, and
	// certificates made with keytool often have none.
	if len(leaf.DNSNames) == 0 && leaf.Subject.CommonName != "" && net.ParseIP(leaf.Subject.CommonName) == nil {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	return leaf.VerifyHostname(host)
}

// handshake starts TLS on raw, and closes raw if that fails.
func (t *TLS) handshake(ctx context.Context, raw net.Conn, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	conn := &secureConn{}
	certificate := t.Certificate()
	conn.hasCertificate = certificate != nil
	conn.Conn = tls.Client(raw, &tls.Config{
		ServerName:         host,
		InsecureSkipVerify: true, // VerifyConnection does it
		VerifyConnection:   func(state tls.ConnectionState) error { return t.verify(host, state.PeerCertificates) },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			conn.awaitingAcceptance.Store(true)
			return cmp.Or(certificate, &tls.Certificate{}), nil
		},
	})
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = raw.Close()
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
	}
}

// isAlert reports whether the peer sent a TLS alert, a type that crypto/tls
// does not export.
func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}
