package verdict

import (
	"slices"
	"time"
)

// review is one look at all the symptoms.
type review struct {
	*Judge
	// held lists each member's partitions, by its key.
	held map[int][]*partition
	// usual and speed are those of the group's median member, and zero if unknown.
	usual time.Duration
	speed float64
	// longest is the longest wait that ended well for any member.
	longest time.Duration

	// explained has the partitions that a finding accounts for, and excused the
	// seats. Each rule leaves alone what an earlier one has taken.
	explained map[*partition]bool
	excused   map[int]bool
	// churning means that a finding accounts for members that keep coming and going,
	// and so for the partitions that wait for an owner meanwhile.
	churning bool
	found    []Finding
	// rates has the inflows of each topic's partitions in order, once they are needed.
	rates map[string][]float64
}

func (j *Judge) newReview() *review {
	r := &review{Judge: j, held: make(map[int][]*partition, len(j.members)), explained: map[*partition]bool{}, excused: map[int]bool{}}
	for _, p := range j.partitions {
		if j.byKey[p.tenure.member] != nil && (p.Owner != 0 || j.group.Stage != Running) {
			r.held[p.tenure.member] = append(r.held[p.tenure.member], p)
		}
	}
	r.usual, r.speed, r.longest = j.groupPace()
	return r
}

func (j *Judge) groupPace() (usual time.Duration, speed float64, longest time.Duration) {
	var usuals []time.Duration
	var speeds []float64
	add := func(p *pace) {
		if p.n > 0 {
			usuals, speeds = append(usuals, p.usual()), append(speeds, p.speed())
		}
		longest = max(longest, p.longest)
	}
	for _, m := range j.members {
		add(&m.pace)
	}
	// After a deploy or a storm, only those that left may have shown the pace.
	for i := len(j.exits) - 1; i >= 0 && len(usuals) == 0; i-- {
		add(&j.exits[i].pace)
	}
	return median(usuals), median(speeds), longest
}

// diagnose runs the rules, those that explain the most first.
func (r *review) diagnose() []Finding {
	if r.group.Share {
		r.diagnoseShare()
		return r.found
	}
	r.fencing()
	if r.notReady() {
		r.flapping()
		return r.found
	}
	if r.group.Consumes {
		r.misassignment()
		r.sharing()
	}
	if !r.followOutage() {
		r.diagnoseFlow()
	}
	if r.group.Consumes {
		r.abandonment()
		r.growth()
		r.overtaking()
		r.skew()
		r.idlers()
	}
	return r.found
}

// diagnoseFlow runs the rules on work that has stopped.
func (r *review) diagnoseFlow() {
	if r.group.Consumes {
		r.noteStandstills()
		r.noteHoldouts()
		r.stuckMessages()
	}
	r.flapping()
	if !r.stuckRebalance() && r.group.Consumes {
		if r.beginOutageInTurn() && r.followOutage() {
			return
		}
		r.silence()
	}
	r.storm()
	if r.group.Consumes {
		r.transactions()
		r.standstills()
		r.standstillsFromBefore()
		r.orphans()
	}
}

// raise adds a finding that accounts for some partitions.
func (r *review) raise(f Finding, partitions []*partition) {
	for _, p := range partitions {
		f.Affected, r.explained[p] = append(f.Affected, p.TopicPartition), true
	}
	r.found = append(r.found, f)
}

// keep lets a finding stand through a time in which it cannot be checked.
func (r *review) keep(kind Kind) {
	for _, f := range r.findings {
		if f.Kind != kind {
			continue
		}
		r.found = append(r.found, f)
		for _, tp := range f.Affected {
			if p := r.byTP[tp]; p != nil && kind == Misassigned {
				r.explained[p] = true
			}
		}
	}
}

// holds reports whether the last review had such a finding.
func (j *Judge) holds(kind Kind, cause Cause) bool {
	return slices.ContainsFunc(j.findings, func(f Finding) bool { return f.Kind == kind && f.Cause == cause })
}

// unexplained lists the partitions that want picks and no finding has taken.
func (r *review) unexplained(want func(*partition) bool) []*partition {
	return where(r.partitions, func(p *partition) bool { return want(p) && !r.explained[p] })
}

func where[T any](items []T, want func(T) bool) (picked []T) {
	for _, item := range items {
		if want(item) {
			picked = append(picked, item)
		}
	}
	return picked
}

// creditCommits gives each commit in the newest reading to the member that made it.
func (r *review) creditCommits() {
	type tally struct {
		size, left, slack int64
		waited            time.Duration
	}
	tallies := map[int]*tally{}
	// Java commits what the poll before returned, and the reading comes later still.
	delay := 2*time.Second + min(r.now-r.readAt, 10*time.Second)
	for _, p := range r.partitions {
		key := p.tenure.member
		if m := r.byKey[key]; m != nil {
			m.inflow, m.outflow = m.inflow+p.released, m.outflow+p.advanced
			if p.unblocked {
				m.troughs = nil // what was held back comes as a burst
			}
		}
		if !p.moved {
			continue
		}
		if from := max(r.committedAt, r.firstLook); r.now-from >= leastPatience {
			r.lull.from, r.lull.until = from, r.now
		}
		r.committedAt, r.committedClock = r.now, r.clock
		if p.tenure.at > r.readAt && p.lastTenure.member != 0 {
			key = p.lastTenure.member // it commits as it lets go
		}
		if tallies[key] == nil {
			tallies[key] = &tally{}
		}
		t := tallies[key]
		t.size, t.left, t.waited = t.size+p.advanced, t.left+p.backlog(), max(t.waited, p.waited)
		slack := MarkerLag + int64(p.rate(r.now)*delay.Seconds())
		t.slack, p.midway = t.slack+slack, p.backlog() > 3*slack
		if !r.wasFault(r.byKey[key]) {
			p.longestWait = max(p.longestWait, p.waited)
		}
	}
	r.vacancy.noteCommits(r.Judge)
	for _, m := range r.members {
		t := tallies[m.Key]
		if t == nil {
			continue
		}
		fault := r.wasFault(m)
		if m.committed && (r.changedAt >= r.readAt || !m.pace.timed) {
			m.pace.sprinted(t.size, r.now-m.committedAt)
		}
		if r.changedAt >= r.readAt || fault {
			m.pace.interrupt()
		} else {
			m.pace.note(r.now, t.size)
		}
		if !fault {
			m.pace.endured(r.now, min(t.waited, r.clock-m.committedClock))
		}
		m.committed, m.committedAt, m.committedClock, m.silent = true, r.now, r.clock, false
		if m.aliveAt = r.askedAt; !r.group.KIP848 {
			m.heardAt = max(m.heardAt, r.askedAt) // a classic coordinator takes a commit for a heartbeat
		}
		if m.busy = t.left > t.slack; m.busy {
			m.busyClock = r.clock
		}
		r.noteTrough(m)
	}
}

// wasFault reports whether the wait that a member has just ended was no part of its
// pace. To grow used to such a wait would hide the next.
func (r *review) wasFault(m *member) bool {
	return m != nil && m.pace.n > 2 && (r.outage.since != 0 || m.silent && !m.pace.irregular())
}

// patience is how long a member's next commit may take to come: twice its usual interval
// and some slack, or more after a long wait that ended well. A member with no pace of its
// own is judged by the group's.
func (r *review) patience(m *member) time.Duration {
	const slack = 8 * time.Second
	if usual := m.pace.usual(); usual > 0 {
		return max(leastPatience, 2*usual+slack, m.pace.longest*3/2)
	}
	if r.usual > 0 {
		return max(strangerPatience, 2*r.usual+slack, r.longest*3/2)
	}
	return max(unknownPatience, r.longest*3/2)
}
