package record_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/charmbracelet/x/exp/golden"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

// This recording of a real watch --all must never be edited. It has a share group,
// and a classic group that a second kcat joins and leaves.
var version3 = filepath.Join("testdata", "v3", "fleet.jsonl.gz")

// The file has offsets as differences, so each reading is compared in full too.
func TestVersion3StillGivesItsEventsAndOffsets(t *testing.T) {
	var state group.State
	var lines []byte
	inputs := readWhole(t, version3)
	for _, in := range inputs {
		if _, ok := in.Input.(*input.Offsets); ok {
			lines = must(new(record.Encoder).Append(lines, in))
		}
		for _, e := range state.Apply(in) {
			lines = fmt.Appendf(lines, "%s\n", must(json.Marshal(e)))
		}
	}
	golden.RequireEqual(t, lines)
	survives(t, inputs)
}
