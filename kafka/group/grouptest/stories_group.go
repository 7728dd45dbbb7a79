package grouptest

import (
	"math/rand/v2"
	"slices"
	"time"

	"partiscope/kafka/verdict"
)

// outage has every handler wait for something that they share, for Length.
func outage(w *world) plot {
	var waiting []*member
	over := w.Onset + w.Length
	w.beforeRecord = func(p *process) bool {
		if w.now < w.Onset || w.now >= over {
			return true
		}
		waiting = append(waiting, p.member)
		p.block(over - w.now)
		return false
	}
	// If only one member had a record to wait with, and it was dropped, it looks like a crash. And
	// the only member with partitions is silent, whatever it waits for.
	var lone *member
	w.every(tick, func() {
		if lone == nil && len(waiting) == 1 && (!waiting[0].listed || w.oneOwner()) {
			lone = waiting[0]
			w.witness.blame(lone.process.name, verdict.MemberSilent)
		}
	})
	return plot{
		atLeast: w.Length + time.Minute + w.pace(),
		shows:   func() bool { return w.now < over && w.witness.anyStalled(w.partitions) },
		label: func(t *Truth) {
			if t.Right = []Verdict{{}}; lone != nil {
				t.Right = append(t.Right, Verdict{Cause: verdict.MemberSilent, Pod: lone.process.name})
			}
			if !slices.ContainsFunc(waiting, func(m *member) bool { return m.overdueAt > 0 }) {
				t.Right = append(t.Right, Verdict{Cause: verdict.NoMembers, Mild: true}) // they were gone before it showed
			}
		},
	}
}

func fitOpenTransaction(c *Case, d *rand.Rand) {
	if c.Transactions.Producers == 0 && chance(d, 0.5) {
		c.Transactions = drawTransactions(d)
	}
}

// longTransaction leaves a transaction open on one partition or on all.
func longTransaction(w *world) plot {
	// defaultTimeout is transaction.timeout.ms, within which a healthy transaction ends.
	const defaultTimeout = time.Minute
	held := w.partitions
	if chance(w.dice, 0.5) {
		held = []*partition{pick(w.dice, held...)}
	}
	w.atOnset(func() {
		open := &transaction{}
		for _, part := range held {
			part.write(w.now, 1, open)
		}
		w.witness.note("a transaction opens on %d partitions from %s, and stays open", len(held), held[0].Name())
	})
	return plot{
		shows:  func() bool { return w.now-max(w.Onset, w.WatchFrom) > defaultTimeout+w.pace()+2*stableInterval },
		atMost: w.timeToShow(),
		label: func(t *Truth) {
			t.Right = []Verdict{{Cause: verdict.OpenTransaction, Partition: held[0].TopicPartition}}
		},
	}
}

func fitAbandoned(c *Case, d *rand.Rand) {
	fitDeploy(c, d)
	c.ExtraPartitions, c.Static = 1+d.IntN(3), false
}

// unowned is the plot of partitions that nobody holds any more. That shows once a record is overdue
// on them, and has waited for longer than a restart takes.
func (w *world) unowned(partitions []*partition, cause verdict.Cause, takes time.Duration) plot {
	const slowRestart = time.Minute
	return plot{
		atMost: takes + w.timeToShow(),
		shows: func() bool {
			return !slices.ContainsFunc(partitions, func(part *partition) bool { return part.holder != nil }) &&
				slices.ContainsFunc(partitions, func(part *partition) bool { return w.witness.stood(part) > max(slowRestart, w.witness.overdue()) })
		},
		// A watch that never saw them owned cannot know that anybody misses them.
		label: func(t *Truth) { t.Right = []Verdict{{Cause: cause, Mild: w.late()}} },
	}
}

// abandonedTopic deploys a release that has lost one of its subscriptions.
func abandonedTopic(w *world) plot {
	w.atOnset(func() { w.replaceAll(func(p *pod) { p.readsExtraTopic = false }) })
	return w.unowned(w.partitions[w.Partitions:], verdict.AbandonedTopic, w.deployTime())
}

func noMembers(w *world) plot {
	w.atOnset(func() {
		for _, p := range w.processes {
			w.after(w.between(0, 2*time.Second), p.stop)
			if w.Static { // it stays listed for a session
				w.witness.blame(p.name, verdict.MemberSilent)
			}
		}
	})
	p := w.unowned(w.partitions, verdict.NoMembers, w.Client.Session)
	label := p.label
	p.label = func(t *Truth) {
		if label(t); w.Static {
			t.Also = []verdict.Cause{verdict.MemberSilent}
		}
	}
	return p
}

// selfAssignedStall ends one of the consumers that assign themselves. No poll has ever listed it.
func selfAssignedStall(w *world) plot {
	var held []*partition
	w.atOnset(func() {
		p := w.victim()
		held = slices.Clone(p.owned)
		p.end("is killed")
	})
	return plot{atMost: w.timeToShow(), shows: func() bool { return w.witness.anyStalled(held) }, label: func(t *Truth) {
		if t.Right = []Verdict{{}}; w.witness.commits == 0 || w.Members == 1 {
			t.Right = append(t.Right, Verdict{Cause: verdict.NoMembers, Mild: w.witness.commits == 0})
		}
	}}
}

// coordinatorOutage has the coordinator answer nobody for Length. One that was frozen finds on
// waking that sessions have ended. One that took over from another starts them afresh.
func coordinatorOutage(w *world) plot {
	dropped := false
	w.atOnset(func() {
		w.coordinatorDown = true
		w.witness.note("the coordinator stops answering")
		w.after(w.Length, func() {
			w.coordinatorDown = false
			w.witness.note("the coordinator answers")
			dropped = w.Length > w.Client.Session && chance(w.dice, 0.7)
			for _, m := range w.roll.members {
				if m.process.nextHeartbeat = w.now + w.between(tick, w.Client.heartbeat()); !dropped {
					m.heardAt = w.now
				}
			}
		})
	})
	// If the members outlive it, it may as well have been the watch's own connection.
	return plot{
		atLeast: w.Length + time.Minute + w.pace(),
		shows:   func() bool { return dropped && !w.late() },
		label:   func(t *Truth) { t.Right = []Verdict{{Cause: verdict.CoordinatorOutage}} },
	}
}
