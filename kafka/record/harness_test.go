package record_test

import (
	"os"
	"path/filepath"
	"testing"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

const head = `{"format":"partiscope-recording","version":1,"began":"2026-03-01T09:30:00+01:00"}` + "\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileWith(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func contentOf(path string) string { return string(must(os.ReadFile(path))) }

// write records inputs, and returns the file's path.
func write(t testing.TB, o record.Options, inputs ...input.Timed) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := must(record.Create(path, o))
	if err := w.Write(inputs); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

// read returns a file's inputs up to the first error.
func read(path string) (inputs []input.Timed, cutOff bool, err error) {
	r, err := record.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	for in, err := range r.Inputs() {
		if err != nil {
			return inputs, false, err
		}
		inputs = append(inputs, in)
	}
	return inputs, r.CutOff, nil
}

func readWhole(t testing.TB, path string) []input.Timed {
	t.Helper()
	inputs, cutOff, err := read(path)
	if err != nil || cutOff {
		t.Fatalf("cut off: %v, error: %v", cutOff, err)
	}
	return inputs
}

func notice(text string) input.Timed { return input.Timed{Input: &input.Notice{Text: text}} }
