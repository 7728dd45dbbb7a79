package e2e

import (
	"bytes"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"partiscope/kafka/observe/observetest"
)

// distant is a broker's listener at the far end of a long link. Each request is
// held for a round trip, and the first on a connection for another, as TCP's handshake takes.
type distant struct {
	net.Listener
	roundTrip *atomic.Int64
}

func (d distant) Accept() (net.Conn, error) {
	conn, err := d.Listener.Accept()
	return &distantConn{Conn: conn, roundTrip: d.roundTrip, readyAt: time.Now().Add(time.Duration(d.roundTrip.Load()))}, err
}

type distantConn struct {
	net.Conn
	roundTrip *atomic.Int64
	readyAt   time.Time
}

// Write delays replies, which comes to the same: kfake writes each one whole.
func (c *distantConn) Write(reply []byte) (int, error) {
	time.Sleep(max(0, time.Until(c.readyAt)) + time.Duration(c.roundTrip.Load()))
	return c.Conn.Write(reply)
}

// BenchmarkRoundTrips counts the round trips in a row that the one-shot commands take,
// from their time with one broker 300 ms away less their time with it near.
// PARTISCOPE_BENCH_KCL adds that peer.
func BenchmarkRoundTrips(b *testing.B) {
	const roundTrip, rounds = 300 * time.Millisecond, 3
	var distance atomic.Int64
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(3, "orders"), kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		return distant{listener, &distance}, err
	}), kfake.BrokerConfigs(map[string]string{"group.consumer.session.timeout.ms": "3600000"}))
	must(b, err)
	defer cluster.Close()
	address := cluster.ListenAddrs()[0]
	w := observetest.NewWriter(b, address)
	for _, name := range []string{"classic", "consumer", "empty"} {
		w.Commit(name, "orders", 0, 0, 0)
	}
	w.Own("classic", "orders", 0, 1, 2)
	w.OwnAll("consumer", "orders")

	lines := map[string][]string{"groups": built(b, "groups", "--json", "-b", address)}
	for _, name := range []string{"classic", "consumer", "empty"} {
		lines["describe-"+name] = built(b, "describe", name, "--json", "-b", address)
	}
	if kcl := os.Getenv("PARTISCOPE_BENCH_KCL"); kcl != "" {
		lines["kcl"] = []string{kcl, "group", "describe", "classic", "--format", "json", "--no-config-file", "-B", address}
	}
	quickest := func(line []string, away time.Duration) time.Duration {
		distance.Store(int64(away))
		least := time.Hour
		for range rounds {
			began := time.Now()
			out, err := command(b, line...).CombinedOutput()
			if least = min(least, time.Since(began)); err != nil || !bytes.Contains(out, []byte("orders")) {
				b.Fatalf("%v failed (%v): %s", line, err, out)
			}
		}
		return least
	}
	figures := map[string]float64{}
	for b.Loop() {
		for name, line := range lines {
			figures[name+"-trips"] = float64(quickest(line, roundTrip)-quickest(line, 0)) / float64(roundTrip)
		}
	}
	report(b, figures)
}
