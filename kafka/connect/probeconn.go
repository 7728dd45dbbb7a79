package connect

import (
	"context"
	"errors"
	"net"
	"time"

	"partiscope/kafka/frame"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxReply is far above the largest answer to a probe, and below what the
// first four bytes of any text protocol or TLS record would read as.
const maxReply = 4 << 20

// probeConn is one connection that sends one request at a time. The client libraries
// retry and hide which step failed, which is what a diagnosis needs to know.
type probeConn struct {
	net.Conn
	formatter *kmsg.RequestFormatter
	timeout   time.Duration
	sent      int32
}

// open connects to address, with TLS if the settings have it.
func (s Settings) open(ctx context.Context, dialer *Dialer, address string) (*probeConn, error) {
	conn, err := transport{settings: s, dialer: dialer}.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return s.newProbeConn(conn), nil
}

func (s Settings) newProbeConn(conn net.Conn) *probeConn {
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID(s.ClientID()))
	return &probeConn{Conn: conn, formatter: formatter, timeout: s.RequestTimeout()}
}

// request sends one request and fills response.
func (c *probeConn) request(request kmsg.Request, response kmsg.Response) error {
	c.sent++
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	if _, err := c.Write(c.formatter.AppendRequest(nil, request, c.sent)); err != nil {
		return err
	}
	reply, err := frame.Read(c, maxReply)
	if err != nil {
		return err
	}
	if frame.Correlation(reply) != c.sent {
		return frame.ErrNotKafka
	}
	response.SetVersion(request.GetVersion())
	return frame.DecodeResponse(reply, response)
}

// apiVersions returns the newest version of each request that the broker takes.
// Every broker answers version 0, before any login.
func (c *probeConn) apiVersions() (map[kmsg.Key]int16, error) {
	var response kmsg.ApiVersionsResponse
	if err := c.request(&kmsg.ApiVersionsRequest{}, &response); err != nil {
		return nil, err
	}
	if len(response.ApiKeys) == 0 {
		return nil, frame.ErrNotKafka
	}
	versions := map[kmsg.Key]int16{}
	for _, api := range response.ApiKeys {
		versions[kmsg.Key(api.ApiKey)] = api.MaxVersion
	}
	return versions, nil
}

// saslHandshake names a SASL mechanism. A broker that lacks it lists its own.
func (c *probeConn) saslHandshake(mechanism string) (kmsg.SASLHandshakeResponse, error) {
	var response kmsg.SASLHandshakeResponse
	err := c.request(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: mechanism}, &response)
	return response, err
}

// logIn goes through the SASL exchange on a new connection.
func (c *probeConn) logIn(ctx context.Context, l Login, dialer *Dialer, address string) error {
	mechanism := l.franz(dialer)
	answer, err := c.saslHandshake(mechanism.Name())
	if err == nil {
		err = kerr.ErrorForCode(answer.ErrorCode)
	}
	if errors.Is(err, kerr.UnsupportedSaslMechanism) {
		return mechanismNotEnabled(l, answer.SupportedMechanisms, err)
	}
	if err != nil {
		return err
	}
	session, message, err := mechanism.Authenticate(ctx, address)
	if err != nil {
		return err
	}
	// Kerberos is done before its last message is sent.
	for done := false; !done || len(message) > 0; {
		var response kmsg.SASLAuthenticateResponse
		err := c.request(&kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}, &response)
		if err != nil && !isHangUp(err) {
			return err
		}
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		message = nil
		if err == nil && !done {
			done, message, err = session.Challenge(response.SASLAuthBytes)
		}
		// Some brokers refuse by hanging up, not with an error code.
		if err != nil {
			return loginRejected(l, err)
		}
	}
	return nil
}
