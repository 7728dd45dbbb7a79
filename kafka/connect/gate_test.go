package connect_test

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"

	"partiscope/kafka/frame"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// gate stands before a kfake broker and does what Kafka does and kfake does
// not: it takes OAUTHBEARER, refuses a login with an error code, and hangs up
// on an oversized request. Nothing but ApiVersions passes before the login.
type gate struct {
	net.Listener
	mechanism string
	accepts   func(message string) bool
}

func behindGate(mechanism string, accepts func(message string) bool) kfake.Opt {
	return kfake.ListenFn(listenBehindGate(nil, mechanism, accepts))
}

// listenBehindGate does the TLS, if any, itself: kfake's would hide the login from the gate.
func listenBehindGate(secure *tls.Config, mechanism string, accepts func(string) bool) func(_, _ string) (net.Listener, error) {
	return func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err == nil && secure != nil {
			listener = tls.NewListener(listener, secure)
		}
		return gate{listener, mechanism, accepts}, err
	}
}

func (g gate) Accept() (net.Conn, error) {
	conn, err := g.Listener.Accept()
	return &gatedConn{Conn: conn, gate: g}, err
}

type gatedConn struct {
	net.Conn
	gate     gate
	passed   bytes.Buffer
	loggedIn bool
}

func (c *gatedConn) Read(p []byte) (int, error) {
	for c.passed.Len() == 0 {
		if c.loggedIn {
			return c.Conn.Read(p)
		}
		if err := c.screen(); err != nil {
			return 0, err
		}
	}
	return c.passed.Read(p)
}

// screen passes, answers or refuses one request.
func (c *gatedConn) screen() error {
	raw, err := frame.Read(c.Conn, 1<<20)
	if err != nil {
		return err
	}
	parsed, err := frame.ParseRequest(raw)
	mustDo(err)
	mustDo(parsed.Decode())

	var reply kmsg.Response
	switch request := parsed.Message.(type) {
	case *kmsg.ApiVersionsRequest:
		c.passed.Write(raw)
		return nil
	case *kmsg.SASLHandshakeRequest:
		response := kmsg.SASLHandshakeResponse{Version: request.Version, SupportedMechanisms: []string{c.gate.mechanism}}
		if request.Mechanism != c.gate.mechanism {
			response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		reply = &response
	case *kmsg.SASLAuthenticateRequest:
		response := kmsg.SASLAuthenticateResponse{Version: request.Version}
		if c.loggedIn = c.gate.accepts(string(request.SASLAuthBytes)); !c.loggedIn {
			// The worst that a broker can say: the credentials themselves.
			response.ErrorCode, response.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new(string(request.SASLAuthBytes))
		}
		reply = &response
	default:
		return io.EOF
	}
	_, err = c.Write(frame.EncodeResponse(parsed.Correlation, reply))
	return err
}
