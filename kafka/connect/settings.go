// Package connect turns flags, variables and config files into client settings,
// and connection errors into plain words.
package connect

import (
	"cmp"
	"context"
	"net"
	"time"

	"github.com/IBM/sarama"
	"github.com/rcrowley/go-metrics"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Timeout bounds a dial, and a request that the broker should answer at once.
const Timeout = 3 * time.Second

func init() {
	// Sarama's meters cost a ticker and kilobytes for each connection, and
	// nothing here reads them.
	metrics.UseNilMetrics = true
}

// Settings says how to reach a cluster. Printing it shows no secret.
type Settings struct {
	Brokers []string

	clientID string
	tls      *tlsSettings // nil for plaintext
	login    *login       // nil without SASL
}

// Plain returns the settings for brokers that need neither TLS nor SASL.
func Plain(brokers ...string) Settings {
	return Settings{Brokers: brokers}
}

// ClientID returns the configured client.id, or the program's name.
func (s Settings) ClientID() string { return cmp.Or(s.clientID, "partiscope") }

// Sarama returns a configuration that connects through dialer, fails fast and
// never creates a topic by asking about it.
func (s Settings) Sarama(clientID string, dialer *Dialer) *sarama.Config {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Version = sarama.MaxVersion // negotiated down for each request
	config.Net.Proxy.Enable = true
	config.Net.Proxy.Dialer = transport{dialer, s.tls}
	config.Net.ReadTimeout = Timeout
	config.Net.WriteTimeout = Timeout
	config.Metadata.Full = false
	config.Metadata.AllowAutoTopicCreation = false
	config.Metadata.Retry.Backoff = 50 * time.Millisecond
	config.Metadata.Retry.BackoffFunc = dialer.backoff(config.Metadata.Retry.Backoff)
	config.Producer.Retry.BackoffFunc = dialer.backoff(config.Producer.Retry.Backoff)
	if s.login != nil {
		s.login.configure(config, dialer)
	}
	return config
}

// Franz returns the same settings as Sarama does, for a franz-go client.
func (s Settings) Franz(clientID string, dialer *Dialer) []kgo.Opt {
	options := []kgo.Opt{
		kgo.SeedBrokers(s.Brokers...),
		kgo.ClientID(clientID),
		kgo.Dialer(transport{dialer, s.tls}.DialContext),
		kgo.DisableClientMetrics(),
	}
	if s.login != nil {
		options = append(options, kgo.SASL(s.login.franz(dialer)))
	}
	return options
}

// transport puts TLS on top of a Dialer. It stands in for each client's own
// TLS, so that both verify alike and fail in the same words.
type transport struct {
	dialer *Dialer
	tls    *tlsSettings
}

func (t transport) Dial(network, address string) (net.Conn, error) {
	return t.DialContext(context.Background(), network, address)
}

func (t transport) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := t.dialer.DialContext(ctx, network, address)
	if err == nil && t.tls != nil {
		conn, err = t.tls.handshake(ctx, conn, address)
	}
	if err == nil && t.dialer.tap != nil {
		conn = t.dialer.tap(conn)
	}
	return conn, err
}
