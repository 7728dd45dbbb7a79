// Package connect turns broker addresses into client settings, and connection
// errors into plain words.
package connect

import (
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

// Settings says how to reach a cluster.
type Settings struct {
	Brokers []string
}

// Plain returns the settings for brokers that need neither TLS nor SASL.
func Plain(brokers ...string) Settings {
	return Settings{Brokers: brokers}
}

// Sarama returns a configuration that connects through dialer, fails fast and
// never creates a topic by asking about it.
func (s Settings) Sarama(clientID string, dialer *Dialer) *sarama.Config {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Version = sarama.MaxVersion // negotiated down for each request
	config.Net.Proxy.Enable = true
	config.Net.Proxy.Dialer = dialer
	config.Net.ReadTimeout = Timeout
	config.Net.WriteTimeout = Timeout
	config.Metadata.Full = false
	config.Metadata.AllowAutoTopicCreation = false
	config.Metadata.Retry.Backoff = 50 * time.Millisecond
	return config
}

// Franz returns the same settings as Sarama does, for a franz-go client.
func (s Settings) Franz(clientID string, dialer *Dialer) []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(s.Brokers...),
		kgo.ClientID(clientID),
		kgo.Dialer(dialer.DialContext),
		kgo.DisableClientMetrics(),
	}
}
