package record_test

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"partiscope/kafka/group"
	"partiscope/model/record"
)

func TestADeviceIsNoExistingFile(t *testing.T) {
	w := must(record.Create("/dev/full", record.Options{}))
	defer w.Close()
	if err := w.Write([]group.Input{notice("x")}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatCannotGrowEndsWithAWholeLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := must(record.Create(path, record.Options{}))
	defer w.Close()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	// The limit is the whole process's, so it is far above the test runner's log.
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	err := w.Write(slices.Repeat([]group.Input{notice(string(slices.Repeat([]byte("x"), 100_000)))}, 11))
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if kept := len(readWhole(t, path)); !errors.Is(err, syscall.EFBIG) || kept != 10 {
		t.Errorf("got %v, and %d inputs", err, kept)
	}
}
