package connect_test

import (
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect/connecttest"
	"partiscope/kafka/testwait"
)

// named starts a broker that advertises host:9092, and returns its real address.
// Only a mapping or the test's proxy may be given that name, which is never looked up.
func named(t *testing.T, host string, options ...kfake.Opt) string {
	t.Helper()
	cluster := startCluster(t, options...)
	cluster.ControlKey(int16(kmsg.Metadata), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return &kmsg.MetadataResponse{Version: request.GetVersion(), Brokers: []kmsg.MetadataResponseBroker{{Host: host, Port: 9092}}}, nil, true
	})
	return cluster.ListenAddrs()[0]
}

func TestTunnels(t *testing.T) {
	testwait.Parallel(t)
	const host, address = "kafka.invalid", "kafka.invalid:9092"
	broker := named(t, host, kfake.TLS(issue(rootCA, forHost(host)).serverTLS()), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "reader", hush))
	hosts := texts{address: broker, "inner.invalid:9092": broker}
	for name, args := range map[string]string{
		"mapped":            "--map-address other:1=127.0.0.1:1,KAFKA.invalid:9092=" + broker,
		"mapped, any port":  "--map-address " + host + "=" + broker,
		"proxy":             "--proxy socks5://" + connecttest.Proxy(t, "", hosts),
		"proxy with login":  "--proxy socks5h://me:" + hush + "@" + connecttest.Proxy(t, "me:"+hush, hosts),
		"mapped then proxy": "--map-address " + host + "=inner.invalid --proxy socks5://" + connecttest.Proxy(t, "", texts{"inner.invalid:9092": broker}),
	} {
		t.Run(name, func(t *testing.T) {
			user := trusting(args + " --sasl-mechanism SCRAM-SHA-256 --username reader")
			user.Env = texts{"PARTISCOPE_PASSWORD": hush}
			allConnect(t, user.Settings(t, address))
			// The diagnosis takes the same way.
			wantMessage(t, setup{Args: args}.Settings(t, address).Check(t.Context()), "expects TLS")
		})
	}
}

func TestOnlyTheAdvertisedAddressIsMapped(t *testing.T) {
	testwait.Parallel(t)
	broker := named(t, "kafka.invalid")
	allConnect(t, setup{Env: texts{"PARTISCOPE_MAP_ADDRESS": "kafka.invalid:9092 = " + broker}}.Settings(t, broker))
}

func TestTunnelFailures(t *testing.T) {
	testwait.Parallel(t)
	dead, broker := deadAddress(t), startBroker(t)
	locked := connecttest.Proxy(t, "me:right", nil)
	for args, want := range map[string]string{
		"--map-address " + broker + "=" + dead:              "(mapped to " + dead + "): connection refused; check --map-address",
		"--proxy socks5://" + dead:                          "the proxy is out of reach: connection refused",
		"--proxy socks5://" + locked:                        "the proxy refused the login",
		"--proxy socks5://me:" + hush + "@" + locked:        "the proxy refused the login",
		"--proxy socks5://" + connecttest.Proxy(t, "", nil): "the proxy could not connect (host unreachable)",
		"--proxy socks5://" + serve(t, func(net.Conn) {}):   "the proxy did not connect",
		"--proxy socks5://" + serveBanner(t, "SSH-2.0\r\n"): "does not answer in SOCKS5",
	} {
		allFail(t, setup{Args: args}.Settings(t, broker), want)
	}
}
