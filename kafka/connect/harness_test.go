package connect_test

import (
	"context"
	"net"
	"testing"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config/configtest"
	"partiscope/kafka/connect/connecttest"
)

type (
	setup = configtest.User
	texts = map[string]string
)

const hush = configtest.Secret

var (
	wantMessage = configtest.WantMessage
	noFile      = configtest.WhyUnreadable("absent")
)

// trusting is a user with the right CA, and whatever else args say.
func trusting(args string) setup {
	return setup{Files: texts{"ca.pem": rootCA.certPEM()}, Args: "--ca {dir}/ca.pem " + args}
}

func startCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster := must(kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1)}, options...)...))
	t.Cleanup(cluster.Close)
	return cluster
}

func startBroker(t *testing.T, options ...kfake.Opt) string {
	t.Helper()
	return startCluster(t, options...).ListenAddrs()[0]
}

var serve = connecttest.Serve

// deadAddress returns a port that refuses connections. It is the client end of
// a live connection, so no other test can start to listen there.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn := must(dialer.Dial("tcp", listener.Addr().String()))
	t.Cleanup(func() { _, _ = conn.Close(), listener.Close() })
	return conn.LocalAddr().String()
}

// clients ask the first broker for metadata, which needs a full login.
var clients = map[string]func(context.Context, connect.Settings) error{
	"Check": func(ctx context.Context, s connect.Settings) error { return s.Check(ctx) },
	"Sarama": func(ctx context.Context, s connect.Settings) error {
		broker := sarama.NewBroker(s.Brokers[0])
		mustDo(broker.Open(s.Sarama(s.ClientID(), connect.NewDialer(ctx))))
		defer broker.Close()
		_, err := broker.GetMetadata(&sarama.MetadataRequest{Version: 7, Topics: []string{}})
		return s.Explain(s.Brokers[0], err)
	},
	"franz-go": func(ctx context.Context, s connect.Settings) error {
		client := must(kgo.NewClient(s.Franz(s.ClientID(), connect.NewDialer(ctx))...))
		defer client.Close()
		return s.Explain(s.Brokers[0], client.Ping(ctx))
	},
}

func allConnect(t *testing.T, s connect.Settings) {
	t.Helper()
	for name, dial := range clients {
		if err := dial(t.Context(), s); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func allFail(t *testing.T, s connect.Settings, words ...string) {
	t.Helper()
	for name, dial := range clients {
		t.Run(name, func(t *testing.T) { wantMessage(t, dial(t.Context(), s), append(words, s.Brokers[0])...) })
	}
}
