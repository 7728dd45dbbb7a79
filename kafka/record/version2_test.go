package record_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/exp/golden"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

// This recording of a real run must never be edited. It compares the three
// protocols, and kcat joins and leaves the eager group.
var version2 = filepath.Join("testdata", "v2", "wire.jsonl")

func TestVersion2StillGivesItsEvents(t *testing.T) {
	state := group.State{TellsWire: true}
	var lines bytes.Buffer
	inputs := readWhole(t, version2)
	for _, in := range inputs {
		for _, e := range state.Apply(in) {
			if e.Type == group.EventWire || e.Type == group.EventLeft {
				fmt.Fprintf(&lines, "%s\n", must(json.Marshal(e)))
			}
		}
	}
	golden.RequireEqual(t, lines.Bytes())
	survives(t, inputs)
}

// A field that was renamed would be skipped on reading, and be missing here.
func TestVersion2IsReadToTheLastField(t *testing.T) {
	lines := strings.SplitAfter(contentOf(version2), "\n")[1:]
	for i, in := range readWhole(t, version2) {
		if got := string(must(new(record.Encoder).Append(nil, in))); (input.Is[*input.Wire](in) || input.Is[*input.Beats](in)) && got != lines[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+2, got, lines[i])
		}
	}
}

func TestAFileIsVersion2FromItsFirstNewInput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := must(record.Create(path, record.Options{}))
	defer w.Close()
	for i, in := range []input.Timed{notice("a"), {Input: &input.Beats{Group: "g"}}, notice("b")} {
		must(0, w.Write([]input.Timed{in}))
		if want := fmt.Sprintf(`"version":%d,`, min(i+1, 2)); !strings.Contains(contentOf(path), want) || len(readWhole(t, path)) != i+1 {
			t.Fatalf("want %s and %d inputs in:\n%s", want, i+1, contentOf(path))
		}
	}
}
