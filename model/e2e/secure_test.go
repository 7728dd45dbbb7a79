package e2e

import (
	"slices"
	"strings"
	"testing"

	"partiscope/kafka/connect/connecttest"
	"partiscope/kafka/testwait"
)

// A classic member is Sarama's and the others franz-go's. The tap reads the first two.
func TestSecureMembersAndOneShots(t *testing.T) {
	testwait.Parallel(t)
	kafka := connecttest.SecureKafka(t)
	hidden := kafka.Address(t, "hidden")
	trusting := []string{"--ca", kafka.File("ca.pem"), "-X", "java.security.krb5.conf=" + kafka.File("krb5.conf")}
	proxied := []string{"-b", connecttest.Hidden, "--proxy", "socks5://" + connecttest.Proxy(t, "", map[string]string{connecttest.Hidden: hidden})}
	mapped := []string{"-b", connecttest.Hidden, "--map-address", connecttest.Hidden + "=" + hidden}
	keytab := []string{"--keytab", kafka.File("reader.keytab")}
	scram := []string{"--sasl-mechanism", "SCRAM-SHA-512", "--username", "reader", "-X", "sasl.password=" + connecttest.Password}
	for name, connection := range map[string][]string{
		"Kerberos through a proxy": slices.Concat(trusting, proxied, keytab),
		"SCRAM at a mapped port":   slices.Concat(trusting, mapped, scram),
		"mutual TLS":               append(trusting, "-b", kafka.Address(t, "mutual"), "--cert", kafka.File("client.pem"), "--key", kafka.File("client.key")),
	} {
		for mode, sign := range map[string]string{
			"eager": `"api":"SyncGroup"`, "consumer": `"api":"ConsumerGroupHeartbeat"`, "share": `"member":"A"`,
		} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				// In turn: dozens of TLS handshakes at once can keep a starved broker silent
				// for long enough to count as dead.
				p := inPipe(t, append([]string{"--json", "--wire", "--mode", mode, "--partitions", "2"}, connection...)...)
				name := p.match(`"group":"(.+?)".*` + sign)[1]
				p.match(`"type":"assigned"`)
				// A starved member may have timed out by now, and then only the summary names the group.
				for _, command := range [][]string{{"describe", name}, {"groups"}} {
					if r := runPiped(t, append(command, connection...)...); r.code != 0 || !strings.Contains(r.stdout+r.stderr, name) {
						t.Errorf("%s: %+v", command[0], r)
					}
				}
				if lines := strings.Join(p.terminate(), "\n"); strings.Contains(lines, connecttest.Password) {
					t.Errorf("the password is in:\n%s", lines)
				}
			})
		}
	}
}
