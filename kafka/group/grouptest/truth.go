package grouptest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/verdict"
)

// Truth is what really happened in a run, and what may be said of it. Its times are on the watch's
// clock, so those before the watch are negative.
//
// One principle decides what polls can show. They show a fault once the watch has seen something
// that no healthy group with the same visible past would show. Mostly that is a readable record
// that waits, with its commit standing, for longer than Overdue. A verdict is right if it names the
// real cause. Where another story would have given the same polls, a finding with no cause and no
// suspect is right too.
type Truth struct {
	// Faulty is false for a healthy story. Otherwise the fault began at Onset.
	Faulty bool
	Onset  time.Duration
	// Showable means that polls had shown the fault, by ShownAt.
	Showable bool
	ShownAt  time.Duration
	// Right has the right verdicts, the real cause first.
	Right []Verdict
	// Also has causes that are true as well, or were for a time, but are not the fault.
	Also []verdict.Cause
	// Recurs means that the fault comes in bouts, each of which may be told until they form a pattern.
	Recurs bool
	// ExcusedUntil ends the time in which a healthy group looks just like one with a cause in Also.
	ExcusedUntil time.Duration

	Overdue time.Duration
	// Watched is the length of the watch, and Paused the partition time in it with nobody reading.
	Watched, Paused time.Duration
	Partitions      int
	Timeline        []Note

	pods  map[string]string
	guilt []guilt
}

// Verdict is what a finding has to say.
type Verdict struct {
	// Cause is empty for a finding that must have neither a cause nor a suspect.
	Cause verdict.Cause
	// Pod has to be among the suspects, and Partition among the affected, unless they are zero.
	Pod       string
	Partition input.TopicPartition
	// Mild means that info is grave enough, since a healthy group may look the same.
	Mild bool
}

func (v Verdict) String() string {
	if v.Cause == "" {
		v.Cause = "(no cause)"
	}
	return string(v.Cause) + when(v.Pod != "", " "+v.Pod) + when(v.Partition.Topic != "", " "+v.Partition.Name()) + when(v.Mild, " (even as info)")
}

// Note is a line of the timeline.
type Note struct {
	At   time.Duration
	Text string
}

// guilt is a time in which a pod may be named: for one cause, or for any if that is empty.
type guilt struct {
	pod      string
	from, to time.Duration
	cause    verdict.Cause
}

// Pod names the pod that had a member id.
func (t *Truth) Pod(memberID string) string { return t.pods[memberID] }

// MayAccuse reports whether a finding that is told at that time may name the member.
func (t *Truth) MayAccuse(memberID string, cause verdict.Cause, at time.Duration) bool {
	return slices.ContainsFunc(t.guilt, func(g guilt) bool {
		return g.pod == t.pods[memberID] && g.from <= at && at <= g.to && (g.cause == "" || g.cause == cause)
	})
}

const (
	// shortestSession is the least silence that Kafka itself holds against a member.
	shortestSession = 6 * time.Second
	// longestHiccup is how long a healthy handler may take over a record, as in a round of retries.
	// A wait that is overdue by no more than that shows nothing, unless the member is then removed.
	longestHiccup = 10 * time.Second
	// slowestCommits is the slowest pace of a healthy group, which a watch has to assume until it
	// has seen commitsToLearn commits.
	slowestCommits = 2 * time.Minute
	commitsToLearn = 5
)

// witness follows a run, and keeps its truth.
type witness struct {
	world *world
	truth Truth
	// shownAt is when the plot was first shown, or zero.
	shownAt time.Duration
	// commits counts those that were watched. lastCommits has the times of each pod's last two.
	commits     int
	lastCommits map[string][2]time.Duration
	stands      []stand
	// assignment is the last that was noted.
	assignment string
}

// stand is a commit that the watch has seen stand before a readable record since some time.
type stand struct {
	offset int64
	since  time.Duration
}

func (wi *witness) note(format string, args ...any) {
	wi.truth.Timeline = append(wi.truth.Timeline, Note{wi.world.now - wi.world.WatchFrom, fmt.Sprintf(format, args...)})
}

func (wi *witness) noteAssignment() {
	const listed = 4
	var shares []string
	for _, m := range wi.world.roll.members {
		share := fmt.Sprintf("%s×%d", m.process.name, len(m.assigned))
		if len(m.assigned) <= listed {
			share = fmt.Sprint(m.process.name, setOf(m.assigned)[mainTopic])
		}
		shares = append(shares, share)
	}
	slices.Sort(shares)
	if all := strings.Join(shares, " "); all != wi.assignment || wi.world.Client.Protocol == input.Classic {
		wi.assignment = all
		wi.note("assigned: %s", all)
	}
}

func (wi *witness) noteCommit(p *process) {
	if !wi.world.watched() {
		return
	}
	if wi.commits++; wi.lastCommits == nil {
		wi.lastCommits = map[string][2]time.Duration{}
	}
	wi.lastCommits[p.name] = [2]time.Duration{wi.lastCommits[p.name][1], wi.world.now}
}

// othersCommitted reports whether any other pod has committed twice since then. One commit may be
// of work that was done before.
func (wi *witness) othersCommitted(pod string, since time.Duration) bool {
	for name, last := range wi.lastCommits {
		if name != pod && last[0] > since {
			return true
		}
	}
	return false
}

// blame lets a pod be named from now on. The guilt that it returns can be ended.
func (wi *witness) blame(pod string, cause verdict.Cause) (end func(after time.Duration)) {
	w, i := wi.world, len(wi.truth.guilt)
	wi.truth.guilt = append(wi.truth.guilt, guilt{pod, w.now - w.WatchFrom, forEver, cause})
	return func(after time.Duration) { wi.truth.guilt[i].to = min(wi.truth.guilt[i].to, w.now-w.WatchFrom+after) }
}

// overdue is the wait that sets a fault apart: half as long again as this group's commits take,
// and the readings before and after. Under transactions a watch cannot be sure that an offset is a
// readable record until its transaction has ended and the stable offset has been read.
func (wi *witness) overdue() time.Duration {
	w := wi.world
	pace := w.pace()
	if wi.commits < commitsToLearn {
		pace = slowestCommits
	}
	wait := max(shortestSession, pace*3/2+2*w.ReadEvery)
	if w.Transactions.Producers > 0 {
		wait += w.Transactions.Length + stableInterval
	}
	return wait
}

// stood is how long the watch has seen a partition's commit stand before a readable record.
func (wi *witness) stood(part *partition) time.Duration {
	if s := wi.stands[slices.Index(wi.world.partitions, part)]; s.offset != none {
		return wi.world.now - s.since
	}
	return 0
}

// anyStalled reports whether a record on one of the partitions is overdue by more than a hiccup.
func (wi *witness) anyStalled(partitions []*partition) bool {
	return slices.ContainsFunc(partitions, func(part *partition) bool { return wi.stood(part) > wi.overdue()+longestHiccup })
}

func (wi *witness) look(p *plot) {
	w := wi.world
	unread := len(w.partitions)
	for _, reader := range w.processes {
		if reader.alive() && !reader.blocked() && !reader.dropped {
			unread -= len(reader.owned)
		}
	}
	wi.truth.Paused += time.Duration(max(unread, 0)) * tick
	if (w.now-w.WatchFrom)%time.Second != 0 {
		return
	}
	wi.followStands()
	if wi.shownAt == 0 && p.shows != nil && w.now > w.Onset && p.shows() {
		wi.shownAt = w.now
		wi.note("POLLS HAVE SHOWN IT")
	}
}

func (wi *witness) followStands() {
	w, overdue := wi.world, wi.overdue()
	if wi.stands == nil {
		wi.stands = slices.Repeat([]stand{{offset: none}}, len(w.partitions))
	}
	var late map[*member]int
	for i, part := range w.partitions {
		s := &wi.stands[i]
		if s.offset != part.committed {
			if _, waits := part.nextRecord(part.committed); waits {
				*s = stand{part.committed, w.now}
			} else {
				s.offset = none
			}
		} else if m := part.holder; m != nil && w.now-max(s.since, part.heldSince) > overdue {
			if late == nil {
				late = map[*member]int{}
			}
			late[m]++
			m.stalled = m.stalled || w.now-max(s.since, part.heldSince) > overdue+longestHiccup
		}
	}
	for m, partitions := range late {
		if m.overduePartitions = max(m.overduePartitions, partitions); m.overdueAt == 0 {
			m.overdueAt = w.now
		}
	}
}

// isOver ends a run when a watch has had ample time to tell what was shown, or nothing will be.
func (wi *witness) isOver(p *plot) bool {
	w := wi.world
	if w.WatchFor > 0 {
		return w.now >= w.WatchFrom+w.WatchFor
	}
	from := max(w.Onset, w.WatchFrom)
	if wi.shownAt == 0 {
		return w.now >= from+max(p.atLeast, p.atMost)
	}
	return w.now >= max(from+p.atLeast, wi.shownAt+90*time.Second+2*w.pace())
}

func (wi *witness) conclude(p *plot) *Truth {
	w, t := wi.world, &wi.truth
	t.Faulty, t.Onset = p.shows != nil, w.Onset-w.WatchFrom
	t.Showable, t.ShownAt = wi.shownAt > 0, wi.shownAt-w.WatchFrom
	t.Overdue, t.Watched, t.Partitions = wi.overdue(), w.now-w.WatchFrom, len(w.partitions)
	t.pods = map[string]string{}
	for _, m := range w.roll.past {
		t.pods[m.id] = m.process.name
	}
	if p.label != nil {
		p.label(t)
	}
	// A watch that missed the start cannot know what came first.
	t.allowNoCause(t.Faulty && w.late())
	return t
}

// allowNoCause makes a finding with no cause right, if another story would have given the same polls.
func (t *Truth) allowNoCause(ambiguous bool) {
	if ambiguous && !slices.ContainsFunc(t.Right, func(v Verdict) bool { return v.Cause == "" }) {
		t.Right = append(t.Right, Verdict{})
	}
}
