package connect

import (
	"context"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/IBM/sarama"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/connect/connecttest"
)

type texts = map[string]string

// setup is what a user provides. The files lie beside the config file, and
// {dir} in args and env stands for their folder.
type setup struct {
	config string
	files  texts
	env    texts
	args   string
}

func parseFlags(t *testing.T, args ...string) Options {
	t.Helper()
	var o Options
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	o.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return o
}

func (u setup) load(t *testing.T, more ...string) (Settings, error) {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		mustDo(os.MkdirAll(filepath.Dir(path), 0o700))
		mustDo(os.WriteFile(path, []byte(text), 0o600))
	}
	for name, text := range u.files {
		write(name, text)
	}
	if u.config != "" {
		write("client.properties", u.config)
		more = append(more, "-F", filepath.Join(dir, "client.properties"))
	}
	for _, arg := range strings.Fields(u.args) {
		more = append(more, strings.ReplaceAll(arg, "{dir}", dir))
	}
	// The machine's own Kerberos settings are never used.
	env := texts{"KRB5_CONFIG": "{dir}/krb5.conf", "KRB5CCNAME": "{dir}/tickets"}
	maps.Copy(env, u.env)
	return Load(parseFlags(t, more...), func(name string) string { return strings.ReplaceAll(env[name], "{dir}", dir) })
}

func (u setup) settings(t *testing.T, brokers ...string) Settings {
	t.Helper()
	var args []string
	for _, broker := range brokers {
		args = append(args, "-b", broker)
	}
	s, err := u.load(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// trusting is a user with the right CA, and whatever else args say.
func trusting(args string) setup {
	return setup{files: texts{"ca.pem": rootCA.certPEM()}, args: "--ca {dir}/ca.pem " + args}
}

// wantMessage checks that err is one harmless line with each of the words.
func wantMessage(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	message := err.Error()
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("%q lacks %q", message, word)
		}
	}
	if strings.Contains(message, hush) || strings.ContainsFunc(message, unicode.IsControl) {
		t.Errorf("%q has a secret or a control character", message)
	}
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
var clients = map[string]func(context.Context, Settings) error{
	"Check": func(ctx context.Context, s Settings) error { return s.Check(ctx) },
	"Sarama": func(ctx context.Context, s Settings) error {
		broker := sarama.NewBroker(s.Brokers[0])
		mustDo(broker.Open(s.Sarama(s.ClientID(), NewDialer(ctx))))
		defer broker.Close()
		_, err := broker.GetMetadata(&sarama.MetadataRequest{Version: 7, Topics: []string{}})
		return s.Explain(s.Brokers[0], err)
	},
	"franz-go": func(ctx context.Context, s Settings) error {
		client := must(kgo.NewClient(s.Franz(s.ClientID(), NewDialer(ctx))...))
		defer client.Close()
		return s.Explain(s.Brokers[0], client.Ping(ctx))
	},
}

func allConnect(t *testing.T, s Settings) {
	t.Helper()
	for name, connect := range clients {
		if err := connect(t.Context(), s); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func allFail(t *testing.T, s Settings, words ...string) {
	t.Helper()
	for name, connect := range clients {
		t.Run(name, func(t *testing.T) { wantMessage(t, connect(t.Context(), s), append(words, s.Brokers[0])...) })
	}
}
