package group_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"partiscope/kafka/group"
)

func TestEveryEventTypeIsListed(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	declaration := regexp.MustCompile(`\sEventType = "(\w+)"`)
	var declared []group.EventType
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared = append(declared, group.EventType(match[1]))
		}
	}
	if slices.Sort(declared); !slices.Equal(declared, slices.Sorted(slices.Values(group.EventTypes()))) {
		t.Errorf("the source declares %q, but EventTypes has %q", declared, group.EventTypes())
	}
}
