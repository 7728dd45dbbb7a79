package connect_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config/configtest"
	"partiscope/kafka/connect/connecttest"
)

// startDebugLog returns what reads the log. The log is the
// process's, so the test must not be parallel.
func startDebugLog(t *testing.T) (read func() string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "debug.log")
	o := configtest.ParseFlags(t, "--debug-log", path)
	mustDo(o.OpenDebugLog(nil))
	t.Cleanup(func() { connect.CloseDebugLog() })
	return func() string { return string(must(os.ReadFile(path))) }
}

func TestDebugLogHasTimesAndNoSecret(t *testing.T) {
	read := startDebugLog(t)
	// This broker repeats a wrong password in its refusal.
	broker := startBroker(t, behindGate("PLAIN", func(message string) bool { return strings.HasSuffix(message, "right-"+hush) }))
	right := reader("PLAIN", "right-"+hush)
	right.Args += " --proxy socks5://me:" + hush + "@" + connecttest.Proxy(t, "me:"+hush, texts{broker: broker})
	allConnect(t, right.Settings(t, broker))
	wrong := reader("PLAIN", hush).Settings(t, broker)
	allFail(t, wrong, "wrong user name")
	// Only Sarama's Client logs a refusal.
	config := wrong.Sarama("test", connect.NewDialer(t.Context()))
	config.Metadata.Full = true
	if _, err := sarama.NewClient(wrong.Brokers, config); err == nil {
		t.Error("a wrong password worked")
	}
	allConnect(t, kcatOAuth(startTokenEndpoint(t, nil).URL+"/token", "").Settings(t, startOAuthBroker(t)))

	log := read()
	for _, want := range []string{
		`msg=answered broker=\S+ api=Metadata version=\d+ ms=[\d.]+ bytes=\d+`, `msg=dialed .*through the proxy`,
		`SASL Authentication failed.*library=sarama`, `SASL_AUTHENTICATION_FAILED.*library=franz-go`,
	} {
		if !regexp.MustCompile(want).MatchString(log) {
			t.Errorf("the log lacks %s", want)
		}
	}
	if strings.Contains(log, hush) || strings.Contains(log, base64.RawStdEncoding.EncodeToString([]byte(hush))) || t.Failed() {
		t.Errorf("the log:\n%s", log)
	}
}

func TestDebugLogAddsOnlyToALog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	o := configtest.ParseFlags(t, "--debug-log", path)
	for range 2 {
		mustDo(o.OpenDebugLog(nil))
		connect.CloseDebugLog()
	}
	if log := string(must(os.ReadFile(path))); strings.Count(log, "msg=started") != 2 {
		t.Errorf("want two runs in %q", log)
	}
	const other = "bootstrap.servers=a\n"
	mustDo(os.WriteFile(path, []byte(other), 0o600))
	wantMessage(t, o.OpenDebugLog(nil), "(--debug-log): the file exists and is not a debug log")
	if string(must(os.ReadFile(path))) != other {
		t.Error("the file was changed")
	}
}
