package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/text"
)

// This file tells of messages that are read twice, or not at all.

// jumped reports whether a commit went back, or went forward by more than anyone
// can have processed.
func (j *Judge) jumped(p *partition, next Reading) bool {
	if !p.read || p.Committed == Unknown || next.Committed == Unknown || next.End < p.End {
		return false
	}
	step := next.Committed - p.Committed
	if step <= MarkerLag {
		return step < 0
	}
	if p.Start-p.Committed > MarkerLag && next.Committed >= p.Start && j.now-p.retention.lostAt > leastPatience {
		return true // what it passed over was no longer there to read
	}
	if j.vacancy.settled(j.readAt) {
		// Consumers that assign themselves commit what arrived since they last did.
		stopped := j.vacancy.wasOccupied || p.orphaned || float64(step) > p.Inflow*provenAfter.Seconds()+abortedLag
		return stopped && !j.SelfAssigned() && (j.visitedAt == 0 || j.now-j.visitedAt > time.Minute)
	}
	// An owner that had long had this backlog, and was not getting through it.
	const leastLeap, speedUp = 1000, 50
	m := j.byKey[p.tenure.member]
	if m == nil || step < leastLeap || p.tenure.at > p.marks[0].at || p.marks[0].end-p.Committed < step*9/10 {
		return false
	}
	// It may have drained its other partitions first.
	usual := m.pace.usual()
	return usual > 0 && j.now-p.marks[0].at > 2*usual && float64(step) > speedUp*max(m.pace.speed(), p.Inflow)*max(usual, time.Second).Seconds()
}

// retention follows the log's start as it nears a commit.
type retention struct {
	// step is how far the start last moved, at movedAt, and closed how much nearer
	// to the commit that left it than the move before did.
	step, closed int64
	movedAt      time.Duration
	// headroom is what lay between the start and the commit after that move.
	headroom int64
	known    bool
	// lostAt is the last time at which the commit was still in the log.
	lostAt time.Duration
}

func (t *retention) record(last, next *Reading, now time.Duration) {
	if next.Start == Unknown || next.Committed == Unknown {
		return
	}
	headroom := next.Committed - next.Start
	if headroom >= -MarkerLag || !t.known {
		t.lostAt = now
	}
	if !t.known {
		t.headroom, t.known = headroom, true
	} else if last.Start != Unknown && next.Start > last.Start {
		t.step, t.closed, t.headroom, t.movedAt = next.Start-last.Start, t.headroom-headroom, headroom, now
	}
}

func (p *partition) lost() int64 {
	if p.Committed == Unknown || p.Start-p.Committed <= MarkerLag {
		return 0
	}
	return p.Start - p.Committed
}

// endangered reports whether the start is gaining on a commit that is far behind.
// Streams deletes what it has read of its repartition topics, right up to the commit.
func (p *partition) endangered() bool {
	const fewSteps = 3
	t, headroom := &p.retention, p.Committed-p.Start
	near := headroom <= fewSteps*t.closed || headroom <= p.lag()/4
	return t.closed > 0 && near && p.lag() > max(headroom, abortedLag) && !strings.HasSuffix(p.Topic, "-repartition")
}

func (r *review) overtaking() {
	atRisk := where(r.partitions, func(p *partition) bool { return !p.Unsubscribed && (p.lost() > 0 || p.endangered()) })
	if len(atRisk) == 0 {
		return
	}
	p := slices.MinFunc(atRisk, func(a, b *partition) int { return cmp.Compare(a.Committed-a.Start, b.Committed-b.Start) })
	f := Finding{
		Kind: Retention, Cause: RetentionOvertaking, Severity: Warning, Onset: p.retention.movedAt,
		Title: "Retention is about to delete unread messages of " + partitionNames(atRisk),
		Evidence: fmt.Sprintf("The start of %s last moved by %s, and is now %s short of the commit, with %s unread.",
			p.Name(), text.Number(p.retention.step), text.Number(max(0, p.Committed-p.Start)), text.Count(p.lag(), "message")),
		Advice: "Raise the topic's retention.ms or retention.bytes now, and then get the group caught up.",
	}
	if p.lost() > 0 {
		lost := where(atRisk, func(p *partition) bool { return p.lost() > 0 })
		f.Severity, f.Onset = Critical, p.retention.lostAt
		f.Title = "Uncommitted messages of " + partitionNames(lost) + " have been deleted"
		f.Evidence = fmt.Sprintf("The commit of %s is at %d and its log starts at %d, so %s went before being committed.",
			p.Name(), p.Committed, p.Start, text.Count(p.lost(), "message"))
		f.Advice = "Raise the topic's retention.ms or retention.bytes. A consumer that starts from this commit goes where auto.offset.reset says."
	}
	r.raise(f, atRisk)
}
