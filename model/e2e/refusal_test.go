package e2e

import (
	"net"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kversion"

	"partiscope/kafka/testwait"
)

func TestWrongUsage(t *testing.T) {
	testwait.Parallel(t)
	for args, mentions := range map[string]string{
		"--mode lazy":                       "cooperative",
		"--assignor random":                 "roundrobin",
		"--mode consumer --assignor sticky": "uniform",
		"--theme pink":                      "mono",
		"--consumers 501":                   "500",
		"--consumers -1":                    "--consumers",
		"--partitions 10001":                "10000",
		"--partitions 0":                    "--partitions",
		"--rate fast":                       "--rate",
		"--revoke-time 11s":                 "--revoke-time",
		"--work-time -1s":                   "--work-time",
		"--session-timeout 2s --heartbeat-interval 3s": "shorter than the session timeout",
		"--session-timeout 45000":                      "try 45000ms",
		"--max-poll-interval 500ms":                    "rebalance timeout",
		"--commit never":                               "before",
		"--hot-key 0.9":                                "--keys",
		"--keys 9 --hot-key 90":                        "90%",
		"--poison 5":                                   "no partition 5",
		"--for soon":                                   "--for",
		"--topic a/b":                                  "--topic",
		"--group=":                                     "--group",
		"--listen 9092":                                "HOST:PORT",
		"--listen 127.0.0.1:70000":                     "port",
		"--plain --json":                               "--json",
		"--consumers":                                  "--consumers",
		"--colour":                                     "--colour",
		"--record --json":                              "--record needs a file name before --json",
		"--record x --debug-log ./x":                   "--record and --debug-log both name x",
		"paly":                                         "play",
		"play now":                                     "now",
		"--topic \x1b[2J":                              "--topic",
	} {
		t.Run(args, func(t *testing.T) {
			testwait.Parallel(t)
			r := runPiped(t, strings.Fields(args)...)
			r.refused(t, 2, mentions)
			equal(t, "escape sequences", strings.Count(r.stderr, "\x1b"), 0)
		})
	}
}

func TestAMistypedPasswordIsNotShown(t *testing.T) {
	testwait.Parallel(t)
	for args, mentions := range map[string]string{
		"groups -X sasl.password hunter2":     "KEY=VALUE",
		"describe g -X sasl.password hunter2": "KEY=VALUE",
		"-X sasl.password hunter2":            "KEY=VALUE",
		"groups --jsno=hunter2":               "unknown flag: --jsno: did you mean --json?",
		"groups -phunter2":                    "unknown flag: -p",
		"describe g -phunter2":                "unknown flag: -p",
	} {
		r := runPiped(t, strings.Fields(args)...)
		r.refused(t, 2, mentions)
		equal(t, "the password after "+args, strings.Contains(r.stderr, "hunter2"), false)
	}
}

// takePort listens on a loopback port until the test ends.
func takePort(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// The port is taken, so an attempt to listen would fail with another message and code.
func TestListenBeyondLoopbackIsRefusedUntried(t *testing.T) {
	testwait.Parallel(t)
	_, port, err := net.SplitHostPort(takePort(t).Addr().String())
	must(t, err)
	runPiped(t, "--listen", "0.0.0.0:"+port).refused(t, 2, "loopback")
}

func TestTakenPort(t *testing.T) {
	testwait.Parallel(t)
	address := takePort(t).Addr().String()
	runPiped(t, "--listen", address).refused(t, 1, address, "in use")

	s := inTerminal(t, "--listen", address)
	s.endsWith(1)
	result{stderr: strings.ReplaceAll(s.output(), "\r", ""), code: 1}.refused(t, 1, address)
}

func TestUnreachableBroker(t *testing.T) {
	testwait.Parallel(t)
	// Nothing listens on the near end of a connection, and no other test can be given its port.
	conn, err := net.Dial("tcp", takePort(t).Addr().String())
	must(t, err)
	defer conn.Close()
	address := conn.LocalAddr().String()
	runPiped(t, "play", "-b", address).refused(t, 1, address)
}

func TestListenCannotGoWithAnotherBroker(t *testing.T) {
	testwait.Parallel(t)
	runPiped(t, "-b", startBroker(t), "--listen=127.0.0.1:0").refused(t, 2, "--listen")
}

// The screen's own process finds this one, and its code must come through.
func TestUsageErrorInATerminal(t *testing.T) {
	testwait.Parallel(t)
	s := inTerminal(t, "-b", startBroker(t), "--command-config", t.TempDir()+"/missing")
	s.endsWith(2)
	result{stderr: strings.ReplaceAll(s.output(), "\r", ""), code: 2}.refused(t, 2, "missing")
}

func TestModeThatTheBrokerLacks(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, kfake.MaxVersions(kversion.V3_5_0()))
	for _, mode := range []string{"consumer", "static"} {
		runPiped(t, "-b", broker, "--mode", mode).refused(t, 1, mode, "KIP-848")
	}
}

func TestExistingTopicNeedsConsent(t *testing.T) {
	testwait.Parallel(t)
	args := func(t *testing.T) []string {
		return []string{"-b", startBroker(t, kfake.SeedTopics(2, "orders")), "--topic=orders"}
	}
	t.Run("piped", func(t *testing.T) {
		testwait.Parallel(t)
		runPiped(t, args(t)...).refused(t, 2, "orders", "--yes")
	})
	t.Run("piped with --yes", func(t *testing.T) {
		testwait.Parallel(t)
		p := inPipe(t, append(args(t), "--yes")...)
		p.match(`A assigned \[0, 1\]`)
		p.terminate()
	})
	for name, test := range map[string]struct {
		answer string
		code   int
	}{"no": {"n" + keyEnter, 1}, "just enter": {keyEnter, 1}, "ctrl+c": {keyCtrlC, 130}} {
		t.Run(name, func(t *testing.T) {
			testwait.Parallel(t)
			s := inTerminal(t, args(t)...)
			s.see("orders", "[y/N]")
			s.press(test.answer)
			s.endsWith(test.code)
			equal(t, "told that nothing was changed", s.screen().has("nothing was changed"), test.code == 1)
			s.never(0, "the playground", func(f frame) bool { return f.alternate })
		})
	}
	t.Run("yes", func(t *testing.T) {
		testwait.Parallel(t)
		s := inTerminal(t, args(t)...)
		s.see("orders", "[y/N]")
		s.press("y", keyEnter)
		s.settle(2)
		s.press("q")
		s.endsWith(0)
	})
}
