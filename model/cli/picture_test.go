package cli_test

import (
	"encoding/xml"
	"flag"
	"os"
	"strings"
	"testing"
)

var picturePath = flag.String("picture", "", "write the README's picture to this `path`")

// TestPicture plays the scene of the README's picture: D has just joined an eager
// group, A and B have let go, and slow C holds everyone up.
func TestPicture(t *testing.T) {
	t.Parallel()
	const rate, partitions = 40, 5
	s := inTerminal(t, "--theme=dark", "--rate=40")
	// The log is the scene's clock, which spaces the joins along the timeline.
	at := func(second int) {
		t.Helper()
		s.await("the timeline to grow", func(f frame) bool {
			rows := f.grid().rows
			return rows != nil && rows[0].end >= second*rate/partitions
		})
	}
	s.settle(5)
	at(6)
	s.press("a")
	s.settle(3, 2)
	at(13)
	s.press("a")
	s.settle(2, 2, 1)
	at(17)
	s.press("s")
	at(25)
	s.press("a")
	waiting := func(f frame) bool {
		g := f.grid()
		return g.showing("A", revoked) != nil && g.showing("B", revoked) != nil && g.showing("C", revoking) != nil
	}
	s.await("everyone waiting for C", waiting)
	first := s.next
	s.settle(2, 1, 1, 1)

	// The last such frame has the most lag to show.
	var best frame
	for _, f := range s.since(first) {
		if waiting(f) {
			best = f
		}
	}
	picture := drawSVG(best, "partiscope")

	var parsed struct {
		Texts []string `xml:"g>text"`
	}
	must(t, xml.Unmarshal([]byte(picture), &parsed))
	words := strings.Join(parsed.Texts, " ")
	for _, want := range []string{"PreparingRebalance", "waiting", "revoking", "joining", "D joined", "for C"} {
		if !strings.Contains(words, want) {
			t.Errorf("the picture does not say %q:\n%s", want, best)
		}
	}
	if strings.ContainsAny(words, owned+revoking+revoked+"━─") {
		t.Errorf("blocks and lines are left to the font: %s", words)
	}
	if *picturePath != "" && !t.Failed() {
		must(t, os.WriteFile(*picturePath, []byte(picture), 0o644))
	}
}
