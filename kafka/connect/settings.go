// Package connect reaches brokers for both client libraries: the route, TLS, SASL
// logins, timeouts and the debug log. It also puts connection errors in plain words.
// Package config builds its Settings from flags, variables and files.
package connect

import (
	"cmp"
	"time"

	"github.com/IBM/sarama"
	"github.com/rcrowley/go-metrics"
	"github.com/twmb/franz-go/pkg/kgo"
)

func init() {
	// Sarama's meters cost a ticker and kilobytes for each connection, and
	// nothing here reads them.
	metrics.UseNilMetrics = true
}

// Settings says how to reach a cluster. Printing it shows no secret.
type Settings struct {
	Brokers []string
	TLS     *TLS  // nil for plaintext
	Login   Login // nil without SASL
	Route   Route
	// LeftOutKeys names the keys of the user's file that seem to be about TLS or the login
	// and were not used, if any. It is the advice when a broker wants what they may hold.
	LeftOutKeys string

	clientID string
	timeouts timeouts
	onSlow   func(Slow)
	// answered has the addresses at which a broker has answered.
	answered *addressSet
}

// DefaultPort is Kafka's usual port.
const DefaultPort = "9092"

// Plain returns the settings for brokers that need neither TLS nor SASL.
func Plain(brokers ...string) Settings {
	return Settings{Brokers: brokers, answered: &addressSet{}}
}

// ClientID returns the configured client.id, or the program's name.
func (s Settings) ClientID() string { return cmp.Or(s.clientID, "partiscope") }

// WithClientID returns the settings with another client.id.
func (s Settings) WithClientID(id string) Settings {
	s.clientID = id
	return s
}

// Sarama returns a configuration that connects through dialer, and never
// creates a topic by asking about it.
func (s Settings) Sarama(clientID string, dialer *Dialer) *sarama.Config {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Version = sarama.MaxVersion // negotiated down for each request
	config.Net.Proxy.Enable = true
	logIn := s.Login != nil && !s.Login.configureSarama(config, dialer)
	config.Net.Proxy.Dialer = transport{settings: s, dialer: dialer, logIn: logIn}
	config.Net.ReadTimeout = s.RequestTimeout()
	config.Net.WriteTimeout = s.RequestTimeout()
	config.Metadata.Full = false
	config.Metadata.AllowAutoTopicCreation = false
	config.Metadata.Retry.Backoff = 50 * time.Millisecond
	config.Metadata.Retry.BackoffFunc = dialer.backoff(config.Metadata.Retry.Backoff)
	config.Producer.Retry.BackoffFunc = dialer.backoff(config.Producer.Retry.Backoff)
	return config
}

// Franz returns the same settings as Sarama does, for a franz-go client.
func (s Settings) Franz(clientID string, dialer *Dialer) []kgo.Opt {
	options := []kgo.Opt{
		kgo.SeedBrokers(s.Brokers...),
		kgo.ClientID(clientID),
		kgo.Dialer(transport{settings: s, dialer: dialer}.DialContext),
		kgo.RequestTimeoutOverhead(s.RequestTimeout()),
		kgo.WithLogger(franzLog{}),
		kgo.DisableClientMetrics(),
	}
	if s.Login != nil {
		options = append(options, kgo.SASL(s.Login.franz(dialer)))
	}
	return options
}
