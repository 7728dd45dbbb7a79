package verdict

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// Judge follows one group. Its zero value is ready to use.
type Judge struct {
	now time.Duration
	// clock runs only while members can commit and are being watched: it stops for
	// a classic rebalance's barrier, and for a gap in the replies.
	clock time.Duration
	group Group
	// looked is set by the first description, at firstLook. The last was at describedAt.
	looked                 bool
	firstLook, describedAt time.Duration

	members    []*member
	byKey      map[int]*member
	partitions []*partition
	byTP       map[input.TopicPartition]*partition

	// The last reading was asked for at askedAt, and answered at readAt.
	askedAt, readAt time.Duration
	// firstRead is when the first that listed any partition was.
	firstRead time.Duration
	// changedAt is when the group was last seen rebalancing, and arrivedAt when a
	// member last joined.
	changedAt, arrivedAt time.Duration
	// visitedAt is when a KIP-848 member may last have come and gone between two polls.
	visitedAt time.Duration
	// resumedAt is when the last gap in the replies ended.
	resumedAt time.Duration
	// committedAt and committedClock are when any commit last moved.
	committedAt, committedClock time.Duration

	// lull is the last long time in which none did.
	lull struct{ from, until time.Duration }

	// deserted is set from when the last member goes until anything is assigned. No
	// rebalance is charged with that time, which unread adds up.
	deserted bool
	unread   time.Duration

	vacancy  vacancy
	outage   outage
	exits    []exit
	seats    int
	restless []time.Duration // when the recent rebalances with no visible cause ended
	wave     wave
	deployed Deploy // the last that is over
	floors   floors

	findings []Finding
	lastID   int
}

// Afresh returns a Judge for another group, whose findings' ids follow those of j.
func (j *Judge) Afresh() Judge { return Judge{now: j.now, lastID: j.lastID} }

// advance moves time on to now.
func (j *Judge) advance(now time.Duration) {
	if j.group.Stage == Running {
		j.clock += now - j.now
	}
	if j.deserted {
		j.unread += time.Duration(len(j.partitions)) * (now - j.now)
	}
	j.now = now
}

// Resume says that nothing was seen until now, so that the gap is held against
// nobody.
func (j *Judge) Resume(now time.Duration) {
	j.now, j.changedAt, j.resumedAt = now, now, now
	for _, m := range j.members {
		m.pace.interrupt()
	}
	for _, p := range j.partitions {
		if p.Owner != 0 {
			p.ownedAt = now // for all that is known
		}
	}
	j.group.StateSince = now
}

// Describe takes a description of the group, after any Assign that it led to.
func (j *Judge) Describe(now time.Duration, g Group) {
	j.advance(now)
	before := j.group
	if j.group = g; g.State == before.State {
		j.group.StateSince = max(g.StateSince, before.StateSince)
	}
	j.group.Members, j.group.Spent = nil, g.Spent.plus(Cost{Paused: j.unread, PausedMin: j.unread, PausedMax: j.unread})
	j.deserted = j.deserted && (!g.Share || len(g.Members) == 0) || len(j.members) > 0 && len(g.Members) == 0
	if g.Rebalancing || before.Rebalancing {
		j.changedAt = now
	}
	first := !j.looked
	if first {
		j.looked, j.firstLook, j.byKey = true, now, map[int]*member{}
	}
	j.noteExits(g, before)
	j.describedAt = now
	for _, described := range g.Members {
		if m := j.byKey[described.Key]; m != nil {
			if before.Stage == Joining && g.Stage != Joining || described.Epoch != m.Epoch || described.ID != m.ID {
				m.heardAt = g.Unchanged
			}
			m.Member = described
		} else {
			j.admit(described, first)
		}
	}
	if j.vacancy.note(now, len(j.members) > 0); !first && g.Epoch > before.Epoch+1 {
		j.visitedAt = now
	}
}

// Assign says that a partition was given to a member.
func (j *Judge) Assign(now time.Duration, tp input.TopicPartition, key int) {
	j.advance(now)
	j.deserted = false
	p, m := j.partition(tp), j.byKey[key]
	// A KIP-848 member that drops out comes back under the same key.
	if returned := p.tenure.at < now && (m == nil || m.arrivedAt > p.tenure.at); returned || p.tenure.member != key {
		p.lastTenure, p.tenure = p.tenure, tenure{member: key, at: now, clock: j.clock}
	}
}

// Unexplained says that a rebalance has ended in which nobody came or went.
func (j *Judge) Unexplained(now time.Duration) {
	j.restless = append(slices.DeleteFunc(j.restless, func(at time.Duration) bool { return now-at > stormWindow }), now)
}

// Read takes the offsets of all the group's partitions, in order, as they were
// read between asked and now.
func (j *Judge) Read(asked, now time.Duration, readings iter.Seq[Reading]) Outcome {
	j.advance(now)
	var out Outcome
	if j.record(readings, &out); j.firstRead == 0 && len(j.partitions) > 0 {
		j.firstRead = now
	}
	r := j.newReview()
	r.creditCommits()
	r.judgeExits(asked, &out)
	j.askedAt, j.readAt = asked, now

	// A finding about a member that has just gone waits to learn how it went.
	if !slices.ContainsFunc(j.exits, func(e exit) bool { return !e.judged && (e.silent || e.named || e.round >= stuckAfter) }) {
		j.renew(r.diagnose(), &out)
	}
	j.reviewWave(&out)
	return out
}

func (j *Judge) partition(tp input.TopicPartition) *partition {
	p := j.byTP[tp]
	if p == nil {
		if j.byTP == nil {
			j.byTP = map[input.TopicPartition]*partition{}
		}
		p = &partition{Reading: Reading{TopicPartition: tp, Committed: Unknown, Start: Unknown, End: Unknown, Stable: Unknown}, ownedAt: j.now}
		j.byTP[tp] = p
	}
	return p
}

// record brings each partition up to date, and forgets those that are not listed.
func (j *Judge) record(readings iter.Seq[Reading], out *Outcome) {
	n, reordered := 0, false
	for reading := range readings {
		// The list is nearly always the last one again.
		if n == len(j.partitions) || j.partitions[n].TopicPartition != reading.TopicPartition {
			j.partitions, reordered = append(j.partitions[:n], j.partition(reading.TopicPartition)), true
		}
		p := j.partitions[n]
		if !j.group.Share && j.jumped(p, reading) {
			out.Jumps = append(out.Jumps, Jump{reading.TopicPartition, p.Committed, reading.Committed})
			p.restart()
		}
		p.record(reading, j.now, j.clock)
		n++
	}
	if j.partitions = j.partitions[:n]; reordered || len(j.byTP) > n {
		clear(j.byTP)
		for _, p := range j.partitions {
			j.byTP[p.TopicPartition] = p
		}
	}
}

// FirstSeen is the time by which both the group and its offsets had been seen. A symptom
// with an onset no later than that may be older.
func (j *Judge) FirstSeen() time.Duration { return max(j.firstLook, j.firstRead) }

// Silent reports whether a member is found to have stopped, and since when.
func (j *Judge) Silent(key int) (since time.Duration, silent bool) {
	if m := j.byKey[key]; m != nil && m.named {
		return m.silentSince, true
	}
	return 0, false
}

// Overdue reports whether a member has had work, and no commit, for longer than is usual.
func (j *Judge) Overdue(key int) bool {
	m := j.byKey[key]
	if m == nil {
		return false
	}
	groupUsual, _, _ := j.groupPace()
	e := j.newExit(m, j.lastHeld()[key])
	return e.wasSilent(cmp.Or(m.pace.usual(), groupUsual))
}

// CommitsMissed reports whether a member has work and has gone two of its intervals without a
// commit, which may be too short a time for a finding.
func (j *Judge) CommitsMissed() bool {
	r := j.newReview()
	return slices.ContainsFunc(j.members, func(m *member) bool {
		return m.pace.usual() > 0 && r.quietFor(m) >= max(leastPatience/2, 2*m.pace.usual(), m.pace.longest*3/2)
	})
}

// Pace is how often a member usually commits, or zero if that is not known, and
// whether it has a backlog to work off.
func (j *Judge) Pace(key int) (usual time.Duration, busy bool) {
	if m := j.byKey[key]; m != nil {
		return m.pace.usual(), m.busy
	}
	return 0, false
}
