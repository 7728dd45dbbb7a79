package postmortem

import (
	"slices"
	"time"

	"partiscope/kafka/group"
)

const (
	maxLanes = 64
	// reportsPerLook is few enough that a row cannot outgrow the spans it keeps.
	reportsPerLook = 16
)

// timeline is ownership over time: in full for the partitions that get a lane in
// the chart, and as a count of paused partitions for them all.
type timeline struct {
	tracks map[group.TP]*track
	lanes  []*track
	// paused are the partitions that nobody reads now, and changes say when and by
	// how much their number changed.
	paused  map[*track]bool
	changes map[time.Duration]int
	// unsure are the rebalances in which polls could not tell who held what.
	unsure    []group.Stretch
	wasUnsure bool

	lookedAt time.Duration
	reports  int
}

// track follows one partition.
type track struct {
	group.TP
	last   group.Span
	inLane bool
	spans  []span
}

// span is a group.Span, or a time when the partition did not concern the group.
type span struct {
	group.Span
	retired bool
}

func newTimeline() timeline {
	return timeline{tracks: map[group.TP]*track{}, paused: map[*track]bool{}, changes: map[time.Duration]int{}}
}

// reported keeps up with callbacks while no poll comes.
func (t *timeline) reported(g *group.Group, now time.Duration) {
	if t.reports++; t.reports >= reportsPerLook {
		t.look(g, now)
	}
}

// look copies the spans that are new since the last look.
func (t *timeline) look(g *group.Group, now time.Duration) {
	for i, row := range g.Rows {
		if n := len(row.Spans); n == 0 || row.Spans[n-1].From < t.lookedAt {
			continue
		}
		k := t.tracks[row.TP]
		if k == nil {
			k = &track{TP: row.TP}
			t.tracks[row.TP] = k
			// Evenly spread, so that a large group's lanes cover its topics and members.
			if k.inLane = len(t.lanes) < maxLanes && i*maxLanes%len(g.Rows) < maxLanes; k.inLane {
				t.lanes = append(t.lanes, k)
			}
		}
		fresh := len(row.Spans)
		for fresh > 0 && row.Spans[fresh-1] != k.last {
			fresh--
		}
		for _, s := range row.Spans[fresh:] {
			k.last = s
			t.extend(k, span{Span: s})
		}
	}
	t.lookedAt, t.reports = now, 0

	unsure := g.State != "" && !g.OwnersKnown()
	if t.wasUnsure {
		t.unsure[len(t.unsure)-1].To = now
	} else if unsure {
		t.unsure = append(t.unsure, group.Stretch{From: now, To: now})
	}
	t.wasUnsure = unsure
}

func (t *timeline) extend(k *track, s span) {
	if k.inLane {
		k.spans = append(k.spans, s)
	}
	switch paused := !s.Consumed() && !s.retired; {
	case paused && !t.paused[k]:
		t.paused[k] = true
		t.changes[s.From]++
	case !paused && t.paused[k]:
		delete(t.paused, k)
		t.changes[s.From]--
	}
}

// retire stops counting as paused what was deleted, or is no longer subscribed to.
func (t *timeline) retire(g *group.Group, now time.Duration) {
	for k := range t.paused {
		if row := g.Row(k.TP); row == nil || row.Unsubscribed {
			t.extend(k, span{group.Span{From: now}, true})
		}
	}
}

func (t *timeline) sortedLanes() []*track {
	return slices.SortedFunc(slices.Values(t.lanes), func(a, b *track) int { return a.Compare(b.TP) })
}
