package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"partiscope/kafka/embedded"
	"partiscope/model/cli"
)

// patience only bounds a test that is failing anyway.
const patience = 60 * time.Second

const asProgram = "PARTISCOPE_TEST_AS_PROGRAM"

// TestMain lets the test binary stand in for the program, so that the program
// too runs under the race detector.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// program prepares a run that inherits none of the developer's settings.
func program(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	home := t.TempDir()
	races := filepath.Join(home, "race")
	t.Cleanup(func() {
		reports, _ := filepath.Glob(races + ".*")
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			t.Errorf("the program has a data race:\n%s", report)
		}
	})
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = []string{
		asProgram + "=1", "HOME=" + home, "GOCOVERDIR=" + home, `GORACE=atexit_sleep_ms=0 log_path="` + races + `"`,
		"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8",
	}
	return cmd
}

// result is what a run without a terminal left behind.
type result struct {
	stdout, stderr string
	code           int
}

// runPiped runs the program to its end, with no terminal.
func runPiped(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := program(t, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// refused checks for an exit code and one line on stderr that has all the words.
func (r result) refused(t *testing.T, code int, words ...string) {
	t.Helper()
	equal(t, "exit code", r.code, code)
	equal(t, "stdout", r.stdout, "")
	if !strings.HasPrefix(r.stderr, "partiscope: ") || strings.Count(r.stderr, "\n") != 1 {
		t.Errorf("want one line on stderr, got %q", r.stderr)
	}
	for _, word := range words {
		if !strings.Contains(r.stderr, word) {
			t.Errorf("stderr %q does not mention %q", r.stderr, word)
		}
	}
}

// startBroker runs a broker for the program to reach with -b, and returns its address.
func startBroker(t *testing.T, options ...kfake.Opt) string {
	t.Helper()
	broker, err := embedded.Start("127.0.0.1:0", options...)
	must(t, err)
	t.Cleanup(broker.Close)
	return broker.Address()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
