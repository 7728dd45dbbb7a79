package record_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/outfile"
	"partiscope/kafka/record"
)

var bothKinds = []string{"run.jsonl", "run.jsonl.gz"}

// salvage returns the inputs that can be read, and why there are no more.
func salvage(path string) (inputs []input.Timed, incomplete string) {
	r := must(record.Open(path))
	defer r.Close()
	r.Salvage = true
	for in, err := range r.Inputs() {
		inputs = append(inputs, must(in, err))
	}
	return inputs, r.Incomplete()
}

func wantIncomplete(t *testing.T, path, start string) {
	t.Helper()
	if _, got := salvage(path); !strings.HasPrefix(got, start) || start == "" && got != "" {
		t.Errorf("%s %q, want %q", filepath.Base(path), got, start)
	}
}

func TestAFileSaysHowItEnded(t *testing.T) {
	for _, name := range bothKinds {
		for why, want := range map[string]string{
			"":                             "",
			"the disk is \x1bon fire":      "stopped early (the disk is \x1bon fire)",
			strings.Repeat("\u202e日", 500): "stopped early (\u202e日",
		} {
			path := filepath.Join(t.TempDir(), name)
			w := must(record.Create(path, record.Options{}))
			must(0, w.Write([]input.Timed{notice("kept")}))
			wantIncomplete(t, path, "was not closed")
			if why != "" {
				w.Stop(errors.New(why))
			}
			if err := w.Close(); (err == nil) != (why == "") {
				t.Errorf("closing gave %v", err)
			}
			wantIncomplete(t, path, want)
			if inputs := readWhole(t, path); len(inputs) != 1 {
				t.Errorf("%s has %d inputs", name, len(inputs))
			}
		}
	}
}

func TestSalvageEndsAtTheFirstDamage(t *testing.T) {
	for _, damage := range []string{hello[:20] + "\n", "\x00\x00\x00" + hello, `{"at_ns":1,"poll":{"same":true}}` + "\n"} {
		inputs, why := salvage(fileWith(t, head+hello+hello+damage+hello))
		if len(inputs) != 2 || why != "cannot be read from line 4 on" {
			t.Errorf("%q: got %d inputs, and %q", damage, len(inputs), why)
		}
	}
}

func TestZerosFromAPowerCutAreACutOffEnd(t *testing.T) {
	zeros := strings.Repeat("\x00", 5000)
	for _, content := range []string{head + hello + zeros, head + hello + hello[:9] + zeros + "\n", gzipped(head+hello) + zeros} {
		if inputs, cutOff, err := read(fileWith(t, content)); len(inputs) != 1 || !cutOff || err != nil {
			t.Errorf("got %d inputs, cut off: %v, error: %v", len(inputs), cutOff, err)
		}
	}
}

func TestAFileInUseIsRefusedAndUnharmed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	first := must(record.Create(path, record.Options{}))
	must(0, first.Write([]input.Timed{notice("one")}))
	otherName := filepath.Join(t.TempDir(), "link")
	must(0, os.Link(path, otherName))
	for _, name := range []string{path, otherName} {
		for _, overwrite := range []bool{false, true} {
			if _, err := record.Create(name, record.Options{Overwrite: overwrite}); !errors.Is(err, outfile.ErrInUse) {
				t.Errorf("with Overwrite %v, got %v", overwrite, err)
			}
		}
	}
	must(0, first.Write([]input.Timed{notice("two")}))
	if inputs := readWhole(t, path); len(inputs) != 2 {
		t.Errorf("got %d inputs", len(inputs))
	}
	must(0, first.Close())
	must(record.Create(path, record.Options{Overwrite: true})).Discard()
}

func TestAFileCutAtAnyByteSaysSo(t *testing.T) {
	for _, name := range bothKinds {
		path := filepath.Join(t.TempDir(), name)
		w := must(record.Create(path, record.Options{}))
		for i := range 4 {
			in := notice("x")
			in.At = time.Duration(i) * time.Minute // far enough apart for several gzip members
			must(0, w.Write([]input.Timed{in}))
		}
		must(0, w.Close())
		wantIncomplete(t, path, "")
		content := contentOf(path)
		for n := range len(content) - len("\n") {
			if inputs, cutOff, err := read(fileWith(t, content[:n])); err == nil && !cutOff {
				t.Errorf("%s passes as whole with %d of %d bytes, and %d inputs", name, n, len(content), len(inputs))
			}
		}
	}
}
