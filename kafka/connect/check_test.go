package connect_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/testwait"
)

// serveSilence takes connections, tells of each, and never answers.
func serveSilence(t *testing.T, connected func()) string {
	t.Helper()
	return serve(t, func(conn net.Conn) {
		connected()
		_, _ = io.Copy(io.Discard, conn)
	})
}

func serveBanner(t *testing.T, banner string) string {
	t.Helper()
	return serve(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, banner)
		_, _ = io.Copy(io.Discard, conn)
	})
}

// advertising starts a broker that sends its clients to addresses.
func advertising(t *testing.T, addresses ...string) string {
	t.Helper()
	cluster := startCluster(t)
	cluster.ControlKey(int16(kmsg.Metadata), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := &kmsg.MetadataResponse{Version: request.GetVersion()}
		for _, address := range addresses {
			parsed := netip.MustParseAddrPort(address)
			response.Brokers = append(response.Brokers, kmsg.MetadataResponseBroker{Host: parsed.Addr().String(), Port: int32(parsed.Port())})
		}
		return response, nil, true
	})
	return cluster.ListenAddrs()[0]
}

func TestCheckOnlyAsksForVersionsAndBrokers(t *testing.T) {
	testwait.Parallel(t)
	cluster := startCluster(t, kfake.NumBrokers(3), kfake.SeedTopics(1, "orders"))
	var mu sync.Mutex
	var asked []string
	cluster.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, kmsg.NameForKey(request.Key()))
		if m, ok := request.(*kmsg.MetadataRequest); ok && (m.Topics == nil || len(m.Topics) > 0 || m.AllowAutoTopicCreation) {
			t.Errorf("asked about topics: %+v", m)
		}
		return nil, nil, false
	})
	if err := connect.Plain(cluster.ListenAddrs()[0]).Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	if want := []string{"ApiVersions", "Metadata"}; !slices.Equal(asked, want) {
		t.Errorf("asked %v, want %v", asked, want)
	}
}

func TestCheckPassesWithSomeAddressesDead(t *testing.T) {
	testwait.Parallel(t)
	addresses := []string{deadAddress(t), serveSilence(t, func() {}), startBroker(t)}
	if err := connect.Plain(addresses...).Check(t.Context()); err != nil {
		t.Errorf("among bootstrap addresses: %v", err)
	}
	if err := connect.Plain(advertising(t, addresses...)).Check(t.Context()); err != nil {
		t.Errorf("among advertised addresses: %v", err)
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	testwait.Parallel(t)
	dead, secure := deadAddress(t), startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	misled, web := advertising(t, dead), serveBanner(t, "HTTP/1.1 400 Bad Request\r\n\r\n")
	controller := startCluster(t)
	controller.ControlKey(int16(kmsg.ApiVersions), func(kmsg.Request) (kmsg.Response, error, bool) {
		return &kmsg.ApiVersionsResponse{ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: int16(kmsg.Vote)}}}, nil, true
	})
	withTLS := func(address string) connect.Settings { return trusting("").Settings(t, address) }

	for name, c := range map[string]struct {
		settings connect.Settings
		want     []string
	}{
		"no brokers":            {connect.Plain(), []string{"no broker"}},
		"refused":               {connect.Plain(dead), []string{dead, "connection refused", "Kafka is running"}},
		"silent":                {connect.Plain(serveSilence(t, func() {})).WithShortWaits(), []string{"timed out"}},
		"hangs up":              {connect.Plain(serve(t, func(net.Conn) {})), []string{"closed the connection without answering"}},
		"web server":            {connect.Plain(web), []string{web, "not a Kafka port"}},
		"web server with TLS":   {withTLS(web), []string{"not a Kafka port"}},
		"binary protocol":       {connect.Plain(serveBanner(t, "\x00\x00\x00\x02hi")), []string{"not a Kafka port"}},
		"controller":            {connect.Plain(controller.ListenAddrs()...), []string{"controller's port"}},
		"plaintext to TLS":      {connect.Plain(secure), []string{"expects TLS", "--tls"}},
		"TLS to plaintext":      {withTLS(startBroker(t, behindGate("PLAIN", nil))), []string{"plaintext, not TLS"}},
		"advertised is dead":    {connect.Plain(misled), []string{misled, dead, "connection refused", "--map-address " + dead + "=", "--proxy", "advertised.listeners"}},
		"advertised wants TLS":  {connect.Plain(advertising(t, secure)), []string{secure, "expects TLS", "advertised.listeners"}},
		"nothing advertised":    {connect.Plain(advertising(t)), []string{"no live broker"}},
		"furthest failure wins": {connect.Plain(dead, secure, deadAddress(t)), []string{secure, "expects TLS", "all 3 bootstrap addresses"}},
	} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			wantMessage(t, c.settings.Check(t.Context()), c.want...)
		})
	}
}

func TestCheckEndsWithItsContext(t *testing.T) {
	testwait.Parallel(t)
	for _, user := range []setup{{}, trusting("")} {
		ctx, cancel := context.WithCancel(t.Context())
		if err := user.Settings(t, serveSilence(t, cancel)).Check(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestExplain(t *testing.T) {
	testwait.Parallel(t)
	s := connect.Plain("seed:9092")
	dialing := func(err error) error { return &net.OpError{Op: "dial", Net: "tcp", Err: err} }
	unknown := dialing(&net.DNSError{Name: "seed", IsNotFound: true})
	for _, c := range []struct {
		address string
		err     error
		want    string
	}{
		{"seed:9092", unknown, "no such host; check the spelling"},
		{"kafka-0:9092", unknown, "no such host; pass --map-address kafka-0:9092=127.0.0.1:PORT"},
		{"seed:9092", dialing(&net.DNSError{IsTimeout: true}), "could not be looked up"},
		{"seed:9092", dialing(syscall.EHOSTUNREACH), "no route"},
		{"seed:9092", sarama.Wrap(sarama.ErrOutOfBrokers, dialing(syscall.ECONNREFUSED)), "connection refused"},
		{"seed:9092", fmt.Errorf("polling: %w", context.DeadlineExceeded), "timed out"},
		{"seed:9092", io.EOF, "closed the connection"},
		{"seed:9092", sarama.PacketDecodingError{Info: "too large"}, "not Kafka's"},
		{"a\x1b[2J:1", errors.New("odd\n\x1b]0;x\a\u202e"), `a\x1b[2J:1: odd\n\x1b]0;x\a\u202e`},
	} {
		explained := s.Explain(c.address, c.err)
		wantMessage(t, explained, c.want)
		if !errors.Is(explained, c.err) {
			t.Errorf("%v does not wrap its cause", explained)
		}
		if again := s.Explain(c.address, explained); again.Error() != explained.Error() {
			t.Errorf("explained twice: %v", again)
		}
	}
}

func TestFailureNamesTheKeysThatWereLeftOut(t *testing.T) {
	testwait.Parallel(t)
	sasl := startBroker(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "u", hush))
	secure := startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	const jaas = `sasl.jaas.config=PlainLoginModule required username="u" password="` + hush + `";`
	const spring = "spring.datasource.password=" + hush + "\nserver.ssl.key-store=a\nspring.kafka.client-id=a\n"
	for _, c := range []struct{ broker, config, want string }{
		{sasl, "client.id=a\nconsumer." + jaas, "left out: consumer.sasl.jaas.config (not understood"},
		{sasl, "client.id=a\nusername=u\npassword=" + hush, "left out: username, password (not understood"},
		{sasl, "[default]\nclient.id=a\n[producer]\nsasl.username=u", "left out: sasl.username (in the section [producer]"},
		{sasl, spring + "app.kafka." + jaas, "left out: app.kafka.sasl.jaas.config (not understood"},
		{sasl, spring + "#---\nspring.config.activate.on-profile=prod\nspring.kafka.properties." + jaas,
			`left out: spring.kafka.properties.sasl.jaas.config (for the profile "prod", which is not active: set SPRING_PROFILES_ACTIVE)`},
		{secure, spring + "spring.kafka.security-protocol=SSL", "expects TLS; these keys of the config file were left out: spring.kafka.security-protocol ("},
		{secure, "security.protocol=SSL\nssl_cafile=ca.pem", "ssl_cafile"},
		{sasl, spring, "pass --sasl-mechanism"},
	} {
		err := setup{Config: c.config}.Settings(t, c.broker).Check(t.Context())
		if wantMessage(t, err, c.want); strings.Contains(fmt.Sprint(err), "left out") == strings.Contains(fmt.Sprint(err), "; pass --") {
			t.Errorf("want either the keys or the usual advice: %v", err)
		}
	}
}
