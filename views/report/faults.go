package report

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/verdict"
)

// maxTitleChanges bounds the history of a finding that changes all night.
const maxTitleChanges = 4

// faults has every finding that was ever raised, one for each id.
type faults struct {
	all  []*fault
	open map[int]*fault
}

// fault is one finding over its whole life.
type fault struct {
	// Finding is its last version.
	group.Finding
	// peak is the highest severity that it ever had.
	peak verdict.Severity
	// Stretch runs from its onset until it cleared, or was last seen to stand.
	group.Stretch
	cleared bool
	// titles are its first title and the latest ones, without skippedTitles between.
	titles        []titleChange
	skippedTitles int
}

// titleChange is a finding taking a new title.
type titleChange struct {
	at    time.Duration
	title string
}

// addFinding takes a finding event.
func (fs *faults) addFinding(e group.Event) {
	f := fs.open[e.ID]
	if f == nil {
		f = &fault{Finding: *e.Finding, peak: e.Severity, Stretch: group.Stretch{From: e.Onset.Duration()}}
		fs.open[e.ID], fs.all = f, append(fs.all, f)
	}
	f.titles = append(f.titles, titleChange{e.At.Duration(), e.Title})
	f.titles = slices.CompactFunc(f.titles, func(a, b titleChange) bool { return a.title == b.title })
	if extra := len(f.titles) - maxTitleChanges; extra > 0 {
		f.titles, f.skippedTitles = slices.Delete(f.titles, 1, 1+extra), f.skippedTitles+extra
	}
}

// clear takes a cleared event.
func (fs *faults) clear(e group.Event) {
	if f := fs.open[e.ID]; f != nil {
		f.To, f.cleared = e.At.Duration(), true
		delete(fs.open, e.ID)
	}
}

// update refreshes the standing findings, whose evidence grows without an event.
func (fs *faults) update(g *group.Group, now time.Duration) {
	for _, finding := range g.Findings {
		f := fs.open[finding.ID]
		if f == nil {
			continue
		}
		f.From, f.To, f.peak = min(f.From, finding.Onset.Duration()), now, max(f.peak, finding.Severity)
		f.Finding = finding
	}
}

// ranked splits the findings into faults and info findings, leaving out those that toldElsewhere
// picks. Each list has the most serious first, then those that never cleared, and then the
// earliest.
func (fs *faults) ranked(toldElsewhere func(*fault) bool) (serious, info []*fault) {
	all := slices.DeleteFunc(slices.Clone(fs.all), toldElsewhere)
	slices.SortStableFunc(all, func(a, b *fault) int { return cmp.Or(b.weight()-a.weight(), cmp.Compare(a.From, b.From)) })
	at := slices.IndexFunc(all, func(f *fault) bool { return f.peak == verdict.Info })
	if at < 0 {
		return all, nil
	}
	return all[:at], all[at:]
}

// stuckUnder names a partition with a stuck message that a silent member held, or is empty.
func (fs *faults) stuckUnder(s *silence) string {
	for _, f := range fs.all {
		if f.Cause != verdict.StuckMessage || !overlap(f.Stretch, s.Stretch) {
			continue
		}
		for _, p := range f.Affected {
			if s.held(p) {
				return p.TopicPartition().Name()
			}
		}
	}
	return ""
}

// offersCommands reports whether the finding still stands, and has commands for its advice to refer to.
func (f *fault) offersCommands() bool { return !f.cleared && len(f.Commands) > 0 }

func (f *fault) weight() int {
	if f.cleared {
		return 2 * int(f.peak)
	}
	return 2*int(f.peak) + 1
}
