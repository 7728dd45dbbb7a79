package report

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

const (
	// maxTitleChanges bounds the history of a finding that changes all night.
	maxTitleChanges = 4
	// offsetsShown is how many partitions are named with their commits.
	offsetsShown = 3
)

// faults has every finding that was ever raised, one for each id unless a later one resumed it.
type faults struct {
	all  []*fault
	open map[int]*fault
}

// fault is one finding over its whole life.
type fault struct {
	// Finding is the most specific version of the finding, as of toldAt.
	group.Finding
	toldAt time.Duration
	// commits are those of the first few Affected at that time.
	commits []input.Offset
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
	for i, earlier := range slices.Backward(fs.all) {
		if earlier.resumedBy(e.Finding) {
			f.From, f.peak = min(f.From, earlier.From), max(f.peak, earlier.peak)
			f.titles, f.skippedTitles = slices.Concat(earlier.titles, f.titles), f.skippedTitles+earlier.skippedTitles
			fs.all = slices.Delete(fs.all, i, i+1)
			break
		}
	}
	f.titles = slices.CompactFunc(f.titles, func(a, b titleChange) bool { return a.title == b.title })
	if extra := len(f.titles) - maxTitleChanges; extra > 0 {
		f.titles, f.skippedTitles = slices.Delete(f.titles, 1, 1+extra), f.skippedTitles+extra
	}
}

// resumedBy reports whether a new finding shows that this fault cleared too soon: it is
// dated back into this one, and has the same suspects or, with none, soon has the same cause.
func (f *fault) resumedBy(next *group.Finding) bool {
	datedBackInto := f.cleared && next.Onset.Duration() < f.To && f.To <= next.Since
	if !datedBackInto || next.Cause == "" || next.Severity == verdict.Info {
		return false
	}
	if len(f.Suspects)+len(next.Suspects) == 0 {
		again := func(p group.Affected) bool { return slices.Contains(next.Affected, p) }
		return f.Cause == next.Cause && next.Since-f.To < time.Minute && slices.ContainsFunc(f.Affected, again)
	}
	return slices.EqualFunc(f.Suspects, next.Suspects, func(a, b group.Suspect) bool { return a.Member == b.Member })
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
		lostItsCause := finding.Cause == "" && f.Cause != ""
		stallingStorm := finding.Kind == verdict.Storm && len(finding.Affected) > 0
		// As a fault ends, the finding may lose its cause and keep only a symptom, and then the
		// earlier version says more. The exception is a rebalance storm that stalls partitions, which
		// withdraws the blame on its first member.
		if lostItsCause && !stallingStorm {
			continue
		}
		f.Finding, f.toldAt, f.commits = finding, now, f.commits[:0]
		for _, p := range finding.Affected[:min(len(finding.Affected), offsetsShown)] {
			var commit input.Offset
			if partition := g.Partition(p.TopicPartition()); partition != nil {
				commit = partition.Committed
			}
			f.commits = append(f.commits, commit)
		}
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
