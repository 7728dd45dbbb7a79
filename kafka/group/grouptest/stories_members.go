package grouptest

import (
	"math/rand/v2"
	"time"

	"partiscope/kafka/verdict"
)

// timeToShow is long enough for a record to arrive and become overdue, unless traffic is very thin.
func (w *world) timeToShow() time.Duration { return 4*time.Minute + w.pace() }

// silence is the plot of one member that stops. It shows if a record is overdue on that member.
func (w *world) silence(victim **member, atLeast time.Duration) plot {
	return plot{
		atLeast: atLeast,
		shows: func() bool {
			m := *victim
			return m != nil && (m.stalled || m.overdueAt > 0 && !m.listed)
		},
		label: func(t *Truth) {
			if *victim == nil {
				return
			}
			t.Right = []Verdict{{Cause: verdict.MemberSilent, Pod: (*victim).process.name, Mild: w.Static && w.Restart > 0}}
			t.Also = []verdict.Cause{verdict.MemberNotRejoining}
			if w.Members == 1 {
				t.Also = append(t.Also, verdict.NoMembers)
			}
		},
	}
}

func crash(w *world) plot {
	var victim *member
	w.atOnset(func() {
		p := w.victim()
		victim = p.member
		p.end("is killed")
		w.witness.blame(p.name, "")
		if w.Static || chance(w.dice, 0.5) {
			w.restart(p)
		} else if w.Restart > 0 {
			w.after(w.Restart, func() { w.start(w.newPod()) })
		}
	})
	return w.silence(&victim, w.Client.Session+30*time.Second+w.pace())
}

func fitFreeze(c *Case, d *rand.Rand) { c.Length = between(d, 15*time.Second, 2*time.Minute) }

// freeze is SIGSTOP, and SIGCONT after Length.
func freeze(w *world) plot {
	var victim *member
	w.atOnset(func() {
		p := w.victim()
		victim, p.life = p.member, frozen
		w.witness.note("%s gets SIGSTOP", p.name)
		w.witness.blame(p.name, "")(w.Length + w.timeToRecover())
		w.after(w.Length, func() {
			p.life = running
			w.witness.note("%s gets SIGCONT", p.name)
		})
	})
	return w.withLookalikes(&victim, w.silence(&victim, w.Length+30*time.Second+w.pace()))
}

// hang has one member's handler never return.
func hang(w *world) plot {
	var victim *member
	w.atOnset(func() {
		p := w.victim()
		w.beforeRecord = func(other *process) bool {
			if other == p {
				victim = p.member
				w.witness.blame(p.name, "")
				p.block(forEver)
			}
			return other != p
		}
	})
	p := w.silence(&victim, w.Client.handlerLimit()+time.Minute)
	p.atMost = w.timeToShow()
	return w.withLookalikes(&victim, p)
}

// withLookalikes allows for a member that stops but lives. With no other member at work it looks
// like an outage. While it stays listed with one partition waiting, it looks like a bad message.
func (w *world) withLookalikes(victim **member, p plot) plot {
	label := p.label
	p.label = func(t *Truth) {
		if label(t); *victim != nil {
			m := *victim
			passedOn := !m.listed && w.now-m.removedAt > t.Overdue
			t.allowNoCause(!w.witness.othersCommitted(m.process.name, m.overdueAt) || !passedOn && m.overduePartitions < 2)
		}
	}
	return p
}

func fitBouts(c *Case, d *rand.Rand) {
	restarts(c, d)
	c.Length = between(d, 10*time.Second, time.Minute)
}

// boutsToShow is how many bouts make a pattern: twice may be chance.
const boutsToShow = 3

// bouts follows a pod that fails again and again.
type bouts struct {
	world *world
	pod   string
	// failed are the members that it was as it failed.
	failed []*member
	// stuck has the commits of its partitions at the first failure that was watched.
	stuck map[*partition]int64
}

func (b *bouts) fail(p *process) {
	if b.failed = append(b.failed, p.member); b.stuck == nil && b.world.watched() {
		b.stuck = map[*partition]int64{}
		for _, part := range p.owned {
			b.stuck[part] = part.end
		}
	}
}

// overlapped reports whether the pod's next member joined while m was still listed, which a
// process that only hangs never does.
func (b *bouts) overlapped(m *member) bool {
	for _, next := range b.world.roll.past {
		if next.process.name == b.pod && next.joinedAt > max(m.joinedAt, b.world.WatchFrom) && next.joinedAt < m.removedAt {
			return true
		}
	}
	return false
}

// shown counts the watched drop-outs that were no clean leave, and reports whether any overlapped.
func (b *bouts) shown() (count int, overlap bool) {
	for _, m := range b.failed {
		if m == nil || m.listed || m.removedAt <= b.world.WatchFrom {
			continue
		}
		overlapped := b.overlapped(m)
		if overlap = overlap || overlapped; overlapped || m.overdueAt > 0 {
			count++
		}
	}
	return count, overlap
}

func (b *bouts) plot(cause verdict.Cause, bout time.Duration) plot {
	w := b.world
	return plot{
		atMost: (boutsToShow + 1) * bout,
		shows: func() bool {
			count, _ := b.shown()
			return count >= boutsToShow
		},
		label: func(t *Truth) {
			t.Right, t.Recurs = []Verdict{{Cause: cause, Pod: b.pod}}, true
			t.Also = []verdict.Cause{verdict.MemberSilent, verdict.MemberNotRejoining}
			if w.Members == 1 {
				t.Also = append(t.Also, verdict.NoMembers)
			}
			if _, overlap := b.shown(); cause == verdict.CrashLoop && (!overlap || w.anonymous()) {
				t.Right = append(t.Right, Verdict{Cause: verdict.SlowMember, Pod: b.pod})
			}
			// A partition that never got past the first failure might hold a bad message, and an
			// only member might be waiting for something else.
			for part, end := range b.stuck {
				t.allowNoCause(part.committed < end)
			}
			t.allowNoCause(w.anonymous() || w.Members == 1)
		},
	}
}

// slowMember has one member work for Length, and then outlast its limit on a batch, again and again.
func slowMember(w *world) plot {
	b := &bouts{world: w}
	overrun := w.Client.handlerLimit() + w.Restart
	if w.Static && !w.Client.heartbeatsInLoop {
		overrun += w.Client.Session // it stays listed for that much longer
	}
	w.atOnset(func() {
		p, next := w.victim(), w.now
		b.pod = p.name
		w.witness.blame(p.name, "")
		w.beforeRecord = func(other *process) bool {
			if other != p || w.now < next {
				return true
			}
			next = w.now + overrun + w.Length
			b.fail(p)
			p.block(overrun)
			return false
		}
	})
	return b.plot(verdict.SlowMember, overrun+w.Length)
}

// crashLoop kills one pod's process each time that it has had partitions for Length.
func crashLoop(w *world) plot {
	b := &bouts{world: w}
	var live, kill func(*process)
	live = func(p *process) {
		switch {
		case p.life == ended: // it was refused its instance id, and is started again
			w.after(w.Restart+tick, func() { live(w.processOn(p.pod)) })
		case len(p.owned) == 0:
			w.after(time.Second, func() { live(p) })
		default:
			w.after(w.Length, func() { kill(p) })
		}
	}
	kill = func(p *process) {
		b.fail(p)
		p.end("is killed")
		w.after(w.Restart, func() { live(w.start(p.pod)) })
	}
	w.atOnset(func() {
		p := w.victim()
		b.pod = p.name
		w.witness.blame(p.name, "")
		kill(p)
	})
	return b.plot(verdict.CrashLoop, max(w.Client.Session, w.Restart)+w.Length+10*time.Second)
}

// processOn returns a pod's process, or an ended one if it has none.
func (w *world) processOn(at pod) *process {
	for _, p := range w.processes {
		if p.name == at.name {
			return p
		}
	}
	return &process{pod: at, life: ended}
}

func fitDuplicate(c *Case, d *rand.Rand) {
	c.Static, c.Restart = true, between(d, 2*time.Second, 15*time.Second)
}

// duplicateInstanceID starts a second pod with a member's instance id. Each fences the other, which
// exits and is started again.
func duplicateInstanceID(w *world) plot {
	w.atOnset(func() {
		first, second := w.victim(), w.newPod()
		second.instanceID = first.instanceID
		w.witness.blame(first.name, "")
		w.witness.blame(second.name, "")
		w.start(second)
	})
	return plot{
		atMost: 2 * time.Minute,
		shows: func() bool {
			takeovers := 0
			for _, m := range w.roll.past {
				if m.fenced && m.removedAt > w.WatchFrom {
					takeovers++
				}
			}
			return takeovers >= boutsToShow
		},
		label: func(t *Truth) {
			t.Right, t.Also = []Verdict{{Cause: verdict.DuplicateInstanceID}}, []verdict.Cause{verdict.MemberSilent}
			// From one address and client id, it looks like one process that keeps restarting.
			t.allowNoCause(w.OneHost && !w.OwnClientIDs)
		},
	}
}
