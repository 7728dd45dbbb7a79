package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"partiscope/kafka/testwait"
)

// The race detector's own memory would not fit under a cap, so this builds the
// program as users get it. Endless input proves that it stops reading.
func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	dir, broker := t.TempDir(), takePort(t).Addr().String()
	must(t, os.Symlink(built(t)[0], filepath.Join(dir, "partiscope")))
	const header = `{"format":"partiscope-recording","version":1,"began":"2026-03-01T09:30:00Z"}` + "\n"
	var groups strings.Builder
	for n := range 100 {
		fmt.Fprintf(&groups, `{"at_ns":1,"setup":{"group":"g%d","mode":"eager"}}`+"\n", n)
	}
	for name, text := range map[string]string{
		"header":     header,
		"groups":     header + groups.String(),
		"members":    header + `{"at_ns":1,"poll":{"group":"g","members":[` + strings.Repeat(`{},`, 5_000_000) + "{}]}}\n",
		"partitions": header + `{"at_ns":1,"offsets":{"group":"g","partitions":[` + strings.Repeat(`{},`, 5_000_000) + "{}]}}\n",
		"deep.yaml":  "steps: " + strings.Repeat("{a: ", 15_000),
		"wide.yaml":  "steps:\n- add: 500\n" + strings.Repeat("- add: 500\n", 5_000),
		"bomb.yaml":  "a: &a [x, x, x]\nb: &b [*a, *a, *a]\nsteps: [*b, *b, *b]\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for line, want := range map[string]string{
		"./partiscope lesson /dev/zero":                         "64 KiB",
		"./partiscope lesson deep.yaml":                         "nested more than",
		"./partiscope lesson wide.yaml":                         "at most 500 members",
		"./partiscope lesson bomb.yaml":                         "has a meaning in YAML",
		"./partiscope replay /dev/zero":                         "not a partiscope recording",
		"cat header /dev/zero | ./partiscope replay /dev/stdin": "64 MiB",
		"cat header /dev/zero | ./partiscope report /dev/stdin": "64 MiB",
		"./partiscope report groups":                            "groups at once",
		"./partiscope report members":                           "the limit is",
		"./partiscope report partitions":                        "the limit is",
		"./partiscope groups -F /dev/zero -b " + broker:         "1 MiB",
		"./partiscope --consumers 1000000000":                   "0 to 500",
		"./partiscope --partitions 1000000000":                  "1 to 10000",
		"./partiscope --backlog 1000000000":                     "0 to 100000",
		"./partiscope --reader 0-2000000000":                    "want all, or partitions",
	} {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -d 524288 && "+line)
		cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, []string{"PATH=" + os.Getenv("PATH")}
		if err := cmd.Run(); err == nil || !strings.HasPrefix(stderr.String(), "partiscope: ") || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: want a refusal with %q, got %v and %.300s", line, want, err, stderr.String())
		}
	}
}
