package record_test

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

func TestADeviceIsNoExistingFile(t *testing.T) {
	w := must(record.Create("/dev/full", record.Options{}))
	defer w.Close()
	if err := w.Write([]input.Timed{notice("x")}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatCannotGrowEndsWithAWholeLineAndSaysWhy(t *testing.T) {
	var noise []input.Timed
	for i := range 40 {
		data := make([]byte, 50_000)
		rand.Read(data)
		noise = append(noise, input.Timed{At: time.Duration(i) * time.Second, Input: &input.Notice{Text: hex.EncodeToString(data)}})
	}
	for name, want := range map[string]int{"run.jsonl": 10, "run.jsonl.gz": 18} {
		path := filepath.Join(t.TempDir(), name)
		w := must(record.Create(path, record.Options{}))
		var usual syscall.Rlimit
		must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		// The limit is the whole process's, so it is far above the test runner's log.
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
		for _, in := range noise {
			_ = w.Write([]input.Timed{in}) // Close tells the first error
		}
		err := w.Close()
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		// A compressed file loses the whole member that did not fit, which is up to three of these.
		if kept := len(readWhole(t, path)); !errors.Is(err, syscall.EFBIG) || kept > want || kept < want-2 {
			t.Errorf("%s: got %v, and %d inputs", name, err, kept)
		}
		wantIncomplete(t, path, "stopped early (file too large)")
	}
}

func TestARecordingThroughAPipeIsWholeOnlyWithItsClosingLine(t *testing.T) {
	out, in, err := os.Pipe()
	must(0, err)
	defer out.Close()
	w := must(record.Create(fmt.Sprint("/dev/fd/", in.Fd()), record.Options{}))
	must(0, errors.Join(w.Write([]input.Timed{notice("one"), notice("two")}), w.Close(), in.Close()))
	content := string(must(io.ReadAll(out)))
	if inputs := readWhole(t, fileWith(t, content)); len(inputs) != 2 {
		t.Errorf("got %d inputs from %s", len(inputs), content)
	}
	lines := strings.SplitAfter(content, "\n")
	wantIncomplete(t, fileWith(t, strings.Join(lines[:3], "")), "was cut off")
}
