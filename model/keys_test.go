package model

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md from the key table")

const referenceHead = `# Keys

` + "`?`" + ` shows the keys that work on the present screen. [The playground](playground.md#keys) says what each action really does. ` + "`make keys`" + ` writes this page from the program's key table.
`

// commandsOf names the commands in which a key works.
func commandsOf(where place) string {
	if where&(flowing|paused) != 0 {
		where |= live
	}
	var commands []string
	for _, c := range []struct {
		place place
		name  string
	}{{playing, "play"}, {playing | guided, "lesson"}, {comparing, "compare"}, {watching, "watch"}, {replaying, "replay"}} {
		if where&c.place != 0 {
			commands = append(commands, c.name)
		}
	}
	if len(commands) == 5 {
		return "all"
	}
	return strings.Join(commands, ", ")
}

func reference() string {
	var rows []binding
	for _, b := range bindings {
		if last := len(rows) - 1; last >= 0 && rows[last].Help == b.Help {
			rows[last].places |= b.places
		} else if b.Help != "" {
			rows = append(rows, b)
		}
	}
	var page strings.Builder
	page.WriteString(referenceHead)
	for i, b := range rows {
		if i == 0 || b.Section != rows[i-1].Section {
			fmt.Fprintf(&page, "\n## %s\n\n| Key | What it does | Commands |\n|---|---|---|\n", b.Section)
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", strings.ReplaceAll(b.Name, " ", "` `"), b.Help, commandsOf(b.places))
	}
	return page.String()
}

func TestKeyReferenceIsUpToDate(t *testing.T) {
	const path = "../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(page), "\r", "") != reference() {
		t.Errorf("%s does not match the key table (%v): run make keys", path, err)
	}
}

// Only a lesson or the help may take a key over from the screen behind it.
func TestNoKeyHasTwoMeanings(t *testing.T) {
	for _, where := range []place{playing | flowing, playing | paused, comparing | flowing, watching | flowing, watching | paused, replaying, picking, choosing} {
		var taken []string
		for _, b := range bindings {
			for _, key := range b.keys {
				if b.places&where == 0 {
					continue
				}
				if slices.Contains(taken, key) {
					t.Errorf("%s is bound twice in %s", key, commandsOf(where))
				}
				taken = append(taken, key)
			}
		}
	}
}
