package grouptest

import (
	"math/rand/v2"
	"slices"
	"time"

	"partiscope/kafka/verdict"
)

func steady(w *world) plot { return plot{atLeast: 2*time.Minute + 2*w.pace()} }

func fitSelfAssigned(c *Case, _ *rand.Rand) {
	c.SelfAssigned, c.Static, c.Members = true, false, min(c.Members, c.Partitions)
}

func fitBursts(c *Case, d *rand.Rand) {
	c.Length, c.Work = between(d, 2*time.Second, 15*time.Second), min(c.workAt(0.2), 50*time.Millisecond)
}

// bursts brings more than the members can do, and then leaves them the time to catch up.
func bursts(w *world) plot {
	const period = 90 * time.Second
	factor := w.Overload / 0.2
	w.atOnset(func() {
		w.every(period, func() {
			w.witness.note("a burst of %.0f times the traffic, for %v", factor, w.Length)
			w.producers.scale(factor)
			w.after(w.Length, func() { w.producers.scale(1 / factor) })
		})
	})
	return plot{atLeast: 3 * period}
}

// hiccups has some member spend a few seconds on a record now and then, well within its limits.
func hiccups(w *world) plot {
	const period = 40 * time.Second
	longest, next := longestHiccup, w.Onset
	if limit := w.Client.handlerLimit(); limit > 0 {
		longest = min(longest, limit/4)
	}
	w.beforeRecord = func(p *process) bool {
		if w.now < next {
			return true
		}
		next = w.now + period
		p.block(w.between(time.Second, longest))
		return false
	}
	return plot{atLeast: 4 * period}
}

func fitDeploy(c *Case, d *rand.Rand) {
	restarts(c, d)
	c.Length = between(d, 3*time.Second, 20*time.Second)
}

func deploy(w *world) plot {
	w.atOnset(func() { w.replaceAll(func(*pod) {}) })
	// Nothing tells a classic static member that is being restarted from one that has crashed.
	return plot{atLeast: w.deployTime() + time.Minute + w.pace(), label: func(t *Truth) {
		if w.Static {
			t.Also, t.ExcusedUntil = []verdict.Cause{verdict.MemberSilent}, forEver
		}
	}}
}

func (w *world) deployTime() time.Duration { return time.Duration(w.Members) * (w.Restart + w.Length) }

// replaceAll is a rolling deploy. A static member keeps its pod. Others get a new one, which in
// half the deploys starts before the old one stops.
func (w *world) replaceAll(change func(*pod)) {
	surge := !w.Static && chance(w.dice, 0.5)
	for i, old := range w.processes {
		next, begin := old.pod, time.Duration(i)*(w.Restart+w.Length)
		if !w.Static {
			next = w.newPod()
		}
		change(&next)
		stopAt, startAt := begin, begin+w.Restart
		if surge {
			stopAt, startAt = startAt, stopAt
		}
		w.after(stopAt, func() {
			if old.stop(); w.Static {
				w.witness.blame(old.name, verdict.MemberSilent)(w.Restart + w.timeToRecover())
			}
		})
		w.after(startAt, func() { w.startAfter(old, next) })
	}
}

// startAfter starts a process. One with the same instance id waits until the old one has ended.
func (w *world) startAfter(old *process, next pod) {
	if w.Static && old.life != ended {
		w.after(time.Second, func() { w.startAfter(old, next) })
	} else {
		w.start(next)
	}
}

// timeToRecover is how long after a process is back a watch may not yet have seen it commit.
func (w *world) timeToRecover() time.Duration { return 15*time.Second + w.pace() }

func fitScaling(c *Case, d *rand.Rand) {
	c.Static, c.Length = false, between(d, 15*time.Second, time.Minute)
}

// scaling adds members, and later takes as many away.
func scaling(w *world) plot {
	extra := 1 + w.dice.IntN(3)
	for i := range extra {
		w.after(w.Onset+time.Duration(i)*w.Length, func() { w.start(w.newPod()) })
		w.after(w.Onset+time.Duration(extra+i)*w.Length, func() { pick(w.dice, w.processes...).stop() })
	}
	return plot{atLeast: time.Duration(2*extra)*w.Length + 30*time.Second + w.pace()}
}

func fitCron(c *Case, d *rand.Rand) {
	c.Members, c.Static, c.Length = 1, false, pick(d, time.Minute, 2*time.Minute, 2*time.Minute, 5*time.Minute)
	c.Work = min(c.workAt(logBetween(d, 0.01, 0.15)), 50*time.Millisecond)
}

// cron runs a job that joins, reads until it has caught up, idles for a few seconds and leaves.
func cron(w *world) plot {
	const idle = 5 * time.Second
	var watchedRuns []time.Duration
	var finish func(*process)
	finish = func(job *process) {
		behind := slices.ContainsFunc(job.owned, func(part *partition) bool {
			written, waits := part.writtenAt(part.position)
			_, readable := part.nextRecord(part.position)
			return waits && readable && w.now-written > idle
		})
		if len(job.owned) == 0 || behind {
			w.after(time.Second, func() { finish(job) })
			return
		}
		w.after(idle, func() {
			if job.stop(); w.watched() {
				watchedRuns = append(watchedRuns, w.now-w.WatchFrom)
			}
		})
	}
	w.after(5*time.Second, func() { finish(w.processes[0]) })
	w.after(w.Length, func() { w.every(w.Length, func() { finish(w.start(w.newPod())) }) })
	// Until it has come back twice, it may as well have gone for good.
	return plot{atLeast: 4*w.Length + w.WatchFrom - w.Onset, label: func(t *Truth) {
		if t.Also, t.ExcusedUntil = []verdict.Cause{verdict.NoMembers}, forEver; len(watchedRuns) >= 2 {
			t.ExcusedUntil = watchedRuns[1]
		}
	}}
}

func fitBacklog(c *Case, d *rand.Rand) {
	c.Rate = max(c.Rate, float64(c.Members))
	c.Length, c.Work = between(d, time.Minute, 2*time.Minute), min(c.workAt(0.1), 50*time.Millisecond)
}

// compactedHole starts the group on an old backlog that takes Length to read, with a hole in it.
func compactedHole(w *world) plot {
	const hole, age = 50_000, 24 * time.Hour
	held := (w.Partitions + w.Members - 1) / w.Members
	half := max(1, int64(w.Length/w.Work)/int64(held)/2)
	for _, part := range w.partitions {
		part.write(-age, half, nil)
		part.end += hole
		part.write(-age/2, half, nil)
	}
	return plot{atLeast: w.Length + time.Minute + w.pace()}
}
