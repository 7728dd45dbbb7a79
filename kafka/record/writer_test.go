package record_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

// A file on Windows has the permissions of its folder.
func isPrivate(mode fs.FileMode) bool { return mode == 0o600 || runtime.GOOS == "windows" }

func TestHeaderKeepsTheStartAndItsZone(t *testing.T) {
	began := time.Date(2026, 3, 1, 9, 30, 0, 0, time.FixedZone("", 3600))
	path := write(t, record.Options{Began: began})
	r := must(record.Open(path))
	defer r.Close()
	if got := contentOf(path); got != head || r.Began.Format(time.RFC3339) != began.Format(time.RFC3339) {
		t.Errorf("got %q, read as %v", got, r.Began)
	}
	if mode := must(os.Stat(path)).Mode(); !isPrivate(mode) {
		t.Errorf("mode is %v", mode)
	}
}

func TestAFileIsReplacedOnlyIfAskedAndOnlyByAnInput(t *testing.T) {
	old := strings.Repeat("precious\n", 100)
	path := fileWith(t, old)
	if _, err := record.Create(path, record.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if _, err := record.Create(filepath.Dir(path), record.Options{}); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("for a directory, got %v", err)
	}
	must(record.Create(path, record.Options{Overwrite: true})).Discard()
	if contentOf(path) != old {
		t.Fatal("a run that never started changed the file")
	}
	w := must(record.Create(path, record.Options{Overwrite: true}))
	if err := w.Write([]input.Timed{notice("new")}); err != nil {
		t.Fatal(err)
	}
	if inputs, mode := readWhole(t, path), must(os.Stat(path)).Mode(); len(inputs) != 1 || !isPrivate(mode) {
		t.Errorf("before Close, got %d inputs and mode %v", len(inputs), mode)
	}
	if w.Discard(); len(readWhole(t, path)) != 1 {
		t.Error("Discard dropped an input")
	}
}

func TestDiscardRemovesAnUnusedFileEvenAfterClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := must(record.Create(path, record.Options{}))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	w.Discard()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestContentsAreKeptOnlyFromTheEmbeddedBrokerOrIfTyped(t *testing.T) {
	typed, other := input.Message{Key: "typed-key", Value: "typed-value", Typed: true}, input.Message{Key: "other-key", Value: "other-value"}
	for _, c := range []struct {
		embedded, keepTyped bool
		typed, other        int
	}{{false, false, 0, 0}, {false, true, 4, 0}, {true, false, 4, 2}} {
		traffic := &input.Traffic{Sent: []input.Message{typed}, Processed: []input.Message{typed, other}}
		content := contentOf(write(t, record.Options{KeepTyped: c.keepTyped},
			input.Timed{Input: &input.Setup{Embedded: true}}, input.Timed{Input: &input.Setup{Embedded: c.embedded}}, input.Timed{Input: traffic}))
		if strings.Count(content, "typed-") != c.typed || strings.Count(content, "other-") != c.other {
			t.Errorf("%+v: got %s", c, content)
		}
		if traffic.Processed[1] != other {
			t.Error("the live input was changed")
		}
	}
}

func TestWhatCouldNotBeReadIsNotWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := must(record.Create(path, record.Options{}))
	defer w.Close()
	huge := input.Timed{Input: &input.Report{Partitions: input.Partitions{"t": make([]int32, 250_001)}}}
	err := w.Write([]input.Timed{notice("kept"), huge})
	if err == nil || !errors.Is(w.Write([]input.Timed{notice("late")}), err) || len(readWhole(t, path)) != 1 {
		t.Errorf("got %v and %s", err, contentOf(path))
	}
}
