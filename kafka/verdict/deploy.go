package verdict

import (
	"slices"
	"time"
)

const (
	// cohortGap is the most time between members that start together.
	cohortGap = 10 * time.Second
	// surgeLead is how long before the first old member goes that its replacement
	// may have come.
	surgeLead = 2 * time.Minute
	// A deploy is over once every member is replaced and the group has been calm for
	// deployCalm, or after deployPause with no step.
	deployCalm  = 10 * time.Second
	deployPause = 5 * time.Minute
)

// Deploy is members being replaced one after another.
type Deploy struct {
	// Replaced counts those that have a successor, of Members in all.
	Replaced, Members int
	// It ran from Start until End, its last step so far.
	Start, End time.Duration
	Cost
}

// wave is a run of exits that may turn out to be a deploy.
type wave struct {
	running bool
	// firstExit is when it began, and surge when the last members before that came.
	firstExit, surge time.Duration
	// upTo is the time of the last exit that has been looked at.
	upTo time.Duration
	// newestOld is when the last of those that have gone had arrived.
	newestOld time.Duration
	// state is how it stands, and recognised whether that is a deploy.
	state                Deploy
	recognised, complete bool
}

// Deploying returns the deploy under way, if there is one.
func (j *Judge) Deploying() (Deploy, bool) { return j.wave.state, j.wave.recognised }

// Headcount is how many members the group had before those that are being replaced went.
func (j *Judge) Headcount() int { return max(len(j.members), j.wave.state.Members) }

// Finish returns the deploy that lacks only its calm, when no more will be seen.
func (j *Judge) Finish() (Deploy, bool) { return j.wave.state, j.wave.complete }

// untried reports whether there are several members, of which all came while the
// watch looked on, and none has ever committed. Nothing then sets one of them apart.
func (j *Judge) untried() bool {
	return len(j.members) > 1 && !slices.ContainsFunc(j.members, func(m *member) bool { return m.adopted || m.committed })
}

// failedRelease returns the deploy that brought all the members, if the group
// committed until it began, and none of them ever has.
func (r *review) failedRelease() (Deploy, bool) {
	d := r.deployed
	if r.wave.recognised {
		d = r.wave.state
	}
	worked := r.committedAt > 0 && r.committedAt+r.usual+readingDelay >= d.Start
	return d, d.Replaced > 0 && worked && r.untried() && !slices.ContainsFunc(r.members, func(m *member) bool { return m.arrivedAt < d.Start })
}

// replacing reports whether a member was replaced a moment ago.
func (w *wave) replacing(j *Judge) bool {
	return w.running && w.state.Replaced > 0 && (w.recognised || j.now-w.state.End < time.Minute)
}

// replacement reports whether an exit can be a step in a deploy. A process that
// hangs and comes back has not been replaced, nor has one whose session ran out in an outage.
func (e *exit) replacement() bool {
	return !e.victim && (!e.afterGap || !e.lookalike) && (e.restarted || !e.dropped || e.crashed || !e.lookalike)
}

// reviewWave takes in the exits that have been judged since it last ran.
func (j *Judge) reviewWave(out *Outcome) {
	w, upTo := &j.wave, j.wave.upTo
	for i := range j.exits {
		if e := &j.exits[i]; e.judged && e.at > upTo {
			j.extendWave(e, out)
			w.upTo = e.at
		}
	}
	if !w.running {
		return
	}
	// Until its exit is judged, a member that has gone would be missing from the count.
	if !j.undecided() {
		j.measureWave()
	}
	calm := !j.group.Rebalancing && !j.undecided()
	if quiet := j.now - max(w.state.End, w.upTo); calm && (w.complete && quiet >= deployCalm || quiet >= deployPause) {
		j.endWave(out)
	}
}

func (j *Judge) extendWave(e *exit, out *Outcome) {
	w := &j.wave
	newcomer := e.arrivedAt >= w.firstExit
	if w.complete && newcomer && e.fleeting() {
		w.recognised = false // they were restarted after failing, and are failing again
	}
	// A newcomer that leaves in the middle of a deploy is a mishap within it.
	if w.running && (w.complete || newcomer && !w.recognised) {
		j.endWave(out)
	}
	if !w.running {
		*w = wave{running: true, firstExit: e.at, surge: e.at, upTo: w.upTo}
		for _, m := range j.members {
			if !m.founder && m.arrivedAt < e.at && e.at-m.arrivedAt < surgeLead {
				w.surge = m.cohort
			}
		}
	}
	if e.arrivedAt < w.firstExit {
		w.newestOld = max(w.newestOld, e.arrivedAt)
	}
}

// downtime is what a static member's restart cost, which no rebalance shows.
func (e *exit) downtime() Cost {
	since := func(stop time.Duration) time.Duration { return time.Duration(len(e.held)) * (e.at - stop) }
	earliest := min(e.stoppedAt, max(e.aliveAt, e.at-stockSession)) - readingDelay
	return Cost{Paused: since(e.stoppedAt), PausedMin: since(e.stoppedBy), PausedMax: since(earliest)}
}

// step is one member coming or going.
type step struct {
	at     time.Duration
	leaves bool
	spent  Cost
}

func (j *Judge) measureWave() {
	w := &j.wave
	var steps []step
	var downtime Cost
	gone, fresh, old := 0, 0, 0
	for i := range j.exits {
		if e := &j.exits[i]; e.at >= w.firstExit && e.arrivedAt < w.firstExit && e.replacement() {
			gone, steps = gone+1, append(steps, step{e.at, true, e.spent})
			if e.restarted {
				downtime = downtime.plus(e.downtime())
				steps[len(steps)-1].at = min(e.stoppedAt, e.at-1)
			}
		}
	}
	for _, m := range j.members {
		if m.arrivedAt >= w.surge && m.arrivedAt > w.newestOld {
			fresh, steps = fresh+1, append(steps, step{m.arrivedAt, false, m.spentBefore})
		} else {
			old++
		}
	}
	if gone == 0 {
		w.state, w.recognised, w.complete = Deploy{}, false, false
		return
	}
	slices.SortStableFunc(steps, func(a, b step) int { return int(a.at - b.at) })
	first, last := steps[0], steps[len(steps)-1]
	turns := len(slices.CompactFunc(steps, func(a, b step) bool { return a.leaves == b.leaves }))

	end := max(last.at, w.state.End)
	if j.group.Rebalancing || j.changedAt < end+stuckAfter {
		end = max(end, j.changedAt)
	}
	w.state = Deploy{Replaced: min(gone, fresh), Members: gone + old, Start: first.at, End: end, Cost: j.group.Spent.less(first.spent).plus(downtime)}
	// Scaling out and in turns once or twice, and leaves some of the old in place.
	const alternating = 4
	storming := j.holds(Stalled, StuckMessage) || slices.ContainsFunc(j.findings, func(f Finding) bool { return f.Kind == Storm && f.Cause == "" })
	w.recognised = w.state.Replaced >= 2 && (turns >= alternating || old == 0) && !storming
	w.complete = w.recognised && old == 0 && fresh == gone
}

func (j *Judge) endWave(out *Outcome) {
	w := &j.wave
	if w.recognised {
		out.Deployed, j.deployed = append(out.Deployed, w.state), w.state
		for i := range j.exits {
			// Members that keep dying young are a storm, however orderly.
			e := &j.exits[i]
			if e.at >= w.firstExit && e.at <= w.upTo && (e.adopted || e.at-e.arrivedAt >= quickReturn) {
				e.deployed = true
			}
		}
	}
	*w = wave{upTo: w.upTo}
}
