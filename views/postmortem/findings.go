package postmortem

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// findings has the spells of each kind of finding, which may come and go all night.
type findings map[group.FindingKind]*spells

type spells struct {
	count int
	// earlier adds up the spells before the latest.
	earlier         time.Duration
	firstAt         time.Duration
	latest, longest spell
}

// spell is one finding from when it was raised to when it was last seen to hold.
type spell struct {
	raised, last group.Finding
	lastAt       time.Duration
}

func (s spell) length() time.Duration { return s.lastAt - s.raised.Since }

func (f findings) look(g *group.Group, now time.Duration) {
	if g.Trouble() != "" {
		return // they are not reviewed while polls fail
	}
	for _, finding := range g.Findings {
		s := f[finding.Kind]
		if s == nil {
			s = &spells{firstAt: finding.Since}
			f[finding.Kind] = s
		}
		if s.count == 0 || finding.Since != s.latest.raised.Since {
			s.count++
			s.earlier += s.latest.length()
			s.latest.raised = finding
		}
		s.latest.last, s.latest.lastAt = finding, now
		if s.latest.length() >= s.longest.length() {
			s.longest = s.latest
		}
	}
}

// inOrder lists the kinds as they first came up.
func (f findings) inOrder() []*spells {
	return slices.SortedFunc(maps.Values(f), func(a, b *spells) int {
		return cmp.Or(cmp.Compare(a.firstAt, b.firstAt), cmp.Compare(a.latest.raised.Kind, b.latest.raised.Kind))
	})
}
