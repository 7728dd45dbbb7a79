package record_test

import (
	"fmt"
	"strings"
	"testing"

	"partiscope/kafka/input"
)

const hello = `{"at_ns":1,"notice":{"text":"héllo"}}` + "\n"

func TestAFileCutAnywhereOpensUpToItsLastWholeLine(t *testing.T) {
	lines := hello + hello
	for n := range len(lines) + 1 {
		// A line that lacks only its line feed is whole.
		want, whole := (n+1)/len(hello), n%len(hello) == 0 || (n+1)%len(hello) == 0
		if inputs, cutOff, err := read(fileWith(t, head+lines[:n])); err != nil || len(inputs) != want || cutOff == whole {
			t.Errorf("after %d bytes: %d inputs, cut off: %v, error: %v", n, len(inputs), cutOff, err)
		}
		for _, added := range []string{"\n", "\r\n", "\n\n \n"} {
			if inputs, cutOff, err := read(fileWith(t, head+lines[:n]+added)); err != nil || len(inputs) != want || cutOff == whole {
				t.Errorf("after %d bytes and %q: %d inputs, cut off: %v, error: %v", n, added, len(inputs), cutOff, err)
			}
		}
	}
}

func TestAFileThatWentThroughAnEditorOpens(t *testing.T) {
	content := "\ufeff" + strings.ReplaceAll(head+"\n"+hello+"  \n"+hello+"\n", "\n", "\r\n")
	if inputs := readWhole(t, fileWith(t, content)); len(inputs) != 2 || inputs[1].Input.(*input.Notice).Text != "héllo" {
		t.Errorf("got %v", inputs)
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	var groups strings.Builder
	for i := range 65 {
		fmt.Fprintf(&groups, `{"at_ns":1,"setup":{"group":"g%d","mode":"eager"}}`+"\n", i)
	}
	const onePoll = `{"at_ns":1,"poll":{"members":[{"id":"a"}]}}` + "\n"
	for _, c := range []struct{ content, want string }{
		{"", "is empty"},
		{"\n\n", "is empty"},
		{"\x1f\x8b\x08\x00", "gzip"},
		{"\xff\xfe{\x00", "UTF-16"},
		{`{"t":0.01,"type":"setup"}` + "\n", "output of --json"},
		{"# Notes\n", "not a partiscope recording"},
		{"[1]\n", "not a partiscope recording"},
		{strings.Repeat("\x00", 2<<20), "not a partiscope recording"},
		{head[:40], "cut off within its first line"},
		{head[:40] + "\n", "cut off within its first line"},
		{head[:40] + "\n" + hello, "damaged first line"},
		{head + hello + "oops\n", "line 3: it is damaged"},
		{head + `{"at_ns":1,"offsets":{}}` + "\n" + `{"at_ns":1,"offsets":{"same":true,"ends":[1]}}`, "no earlier line"},
		{`{"format":"partiscope-recording","began":5,"version":5}`, "version 5 recording"},
		{`{"format":"partiscope-recording","version":1}`, "damaged first line"},
		{head + hello + "\n" + hello[:20] + "\n" + hello, "line 4: it is damaged"},
		{head + `{"at_ns":"soon"}`, "line 2: it has the wrong kind of value"},
		{head + head, "line 2: it does not hold one input"},
		{head + `{"at_ns":1,"notice":{},"cue":{}}`, "one input"},
		{head + `{"at_ns":1,"setup":{"began":"noon"}}`, "RFC 3339"},
		{head + `{"at_ns":1,"setup":{"began":"2026-03-01T09:30:00+24:00"}}`, "RFC 3339"},
		{head + `{"at_ns":-1,"notice":{}}`, "within 10 years"},
		{head + `{"at_ns":1,"poll":{"same":true}}`, "no earlier line"},
		{head + onePoll + `{"at_ns":1,"poll":{"members":[{"same":[0,2]}]}}`, "no earlier line"},
		{head + onePoll + `{"at_ns":1,"poll":{"members":[{"same":[0,1]},{"same":[0,1]}]}}`, "no earlier line"},
		{head + `{"at_ns":1,"offsets":{"same":true}}`, "no earlier line"},
		{head + `{"at_ns":1,"offsets":{}}` + "\n" + `{"at_ns":1,"offsets":{"same":true,"moved":[[0,1,1,1]]}}`, "no earlier line"},
		{head + `{"at_ns":1,"report":{"partitions":{"t":[` + strings.Repeat("0,", 250_000) + `0]}}}`, "250001 partitions"},
		{head + `{"at_ns":1,"poll":{"members":[` + strings.Repeat("{},", 20_000) + `{}]}}`, "20001 members"},
		{head + `{"at_ns":1,"offsets":{"partitions":[{"topic":"` + strings.Repeat("t", 40_000) + `"}]}}`, "topic's name"},
		{head + groups.String(), "line 66: it has 65 groups"},
		{head + strings.Repeat("x", 65<<20), "64 MiB"},
	} {
		path := fileWith(t, c.content)
		if _, _, err := read(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%.80q: got %v, want %q", c.content, err, c.want)
		}
	}
}
