package grouptest

import (
	"time"

	"partiscope/kafka/verdict"
)

// poison follows a record that no member gets past.
type poison struct {
	world *world
	*partition
	hits []hit
}

// hit is a member reaching the poison.
type hit struct {
	*member
	at time.Duration
}

// plant writes the poison at the onset. Each process that reaches it has its fate.
func plant(w *world, fate func(*process, *partition)) *poison {
	ps := &poison{world: w, partition: pick(w.dice, w.partitions...)}
	w.onPoison = func(p *process, part *partition) {
		ps.hits = append(ps.hits, hit{p.member, w.now})
		fate(p, part)
	}
	w.atOnset(func() {
		ps.poison = ps.end
		ps.write(w.now, 1, nil)
		w.witness.note("poison is written to %s at offset %d", ps.Name(), ps.poison)
	})
	w.after(max(w.Onset, w.WatchFrom), ps.blameFirstOwner)
	return ps
}

// blameFirstOwner lets the first owner that the watch sees be called silent, until the partition
// has passed on. Up to then a member that died or hangs looks the same.
func (ps *poison) blameFirstOwner() {
	w, first := ps.world, ps.holder
	if first == nil {
		w.after(tick, ps.blameFirstOwner)
		return
	}
	end := w.witness.blame(first.process.name, verdict.MemberSilent)
	if w.Members == 1 { // there is nobody for it to pass on to
		return
	}
	w.every(time.Second, func() {
		if ps.holder != nil && ps.holder != first {
			end(w.ReadEvery + time.Second)
		}
	})
}

// secondPodAt is when the watch had seen the poison stop a second pod, or zero.
func (ps *poison) secondPodAt() time.Duration {
	w, first := ps.world, ""
	for _, h := range ps.hits {
		seenAt := h.overdueAt
		if seenAt == 0 && h.at > w.WatchFrom {
			seenAt = h.removedAt
		}
		switch {
		case seenAt == 0:
		case first == "":
			first = h.process.name
		case first != h.process.name:
			return seenAt
		}
	}
	return 0
}

// plot is that of a poison that takes each owner out for about turn. It is told from a fault of
// its owner only by stopping another pod as well.
func (ps *poison) plot(turn time.Duration) plot {
	w := ps.world
	return plot{
		atLeast: turn + time.Minute + 2*w.pace(), atMost: w.timeToShow(),
		shows: func() bool { return len(ps.hits) > 0 && w.witness.anyStalled([]*partition{ps.partition}) },
		label: func(t *Truth) {
			t.Right = []Verdict{{Cause: verdict.StuckMessage, Partition: ps.TopicPartition}}
			t.Also = []verdict.Cause{verdict.MemberSilent, verdict.MemberNotRejoining}
			// If nothing else was committed meanwhile, every handler may have been failing or waiting.
			t.allowNoCause(len(ps.hits) == 0 || !w.witness.othersCommitted("", ps.hits[0].at+w.pace()))
			if second := ps.secondPodAt(); second > 0 && w.now-second > 30*time.Second {
				return
			}
			t.Recurs = true
			t.allowNoCause(true)
			var watched []hit
			for _, h := range ps.hits {
				if h.listed || h.removedAt > w.WatchFrom {
					watched = append(watched, h)
				}
			}
			if len(watched) == 1 {
				t.Right = append(t.Right, Verdict{Cause: verdict.MemberSilent, Pod: watched[0].process.name})
			}
			if len(watched) <= 1 && len(w.roll.members) == 0 {
				t.Right = append(t.Right, Verdict{Cause: verdict.NoMembers, Mild: len(watched) == 0})
			}
		},
	}
}

// poisonHangs blocks its handler: for ever, or with a Restart until that long after its member is out.
func poisonHangs(w *world) plot {
	if w.Client.handlerPerPartition {
		return retried(w, false)
	}
	limit, length := w.Client.handlerLimit(), forEver
	if w.Static && limit > 0 {
		limit += w.Client.Session
	}
	if limit > 0 && w.Restart > 0 {
		length = limit + w.Restart
	}
	ps := plant(w, func(p *process, _ *partition) { p.block(length) })
	return ps.plot(2 * limit) // a second owner may have a long batch in hand until its own limit
}

func poisonKills(w *world) plot {
	return plant(w, func(p *process, _ *partition) {
		p.end("dies of the poison")
		w.restart(p)
	}).plot(2 * w.Client.Session)
}

// poisonFails has its owner close in good order, as a Connect task does.
func poisonFails(w *world) plot {
	turn := 10 * time.Second
	if w.Static {
		turn = 2 * w.Client.Session
	}
	ps := plant(w, func(p *process, _ *partition) {
		p.close("fails on the poison, and closes")
		w.restart(p)
	})
	p := ps.plot(turn)
	label := p.label
	p.label = func(t *Truth) {
		// Two that close in turn and stay away are also what an orderly shutdown looks like.
		if label(t); len(ps.hits) <= 2 && len(w.roll.members) == 0 {
			t.Right = append(t.Right, Verdict{Cause: verdict.NoMembers})
		}
	}
	return p
}

// poisonRetried keeps its owner alive and polling. The record is sought again while other
// partitions go on, or else poll itself throws, as on an error in a Java deserializer.
func poisonRetried(w *world) plot {
	return retried(w, w.Client.Commits != TimerInBackground && chance(w.dice, 0.5))
}

func retried(w *world, inPoll bool) plot {
	ps := plant(w, func(p *process, part *partition) {
		p.retrying, p.retriesInPoll = part, inPoll
		w.witness.note("%s retries the poison for ever%s", p.name, when(inPoll, ", and gets no other records"))
		w.witness.blame(p.name, verdict.StuckMessage)
		p.commit()
	})
	p := ps.plot(0)
	p.label = func(t *Truth) {
		t.Right = []Verdict{{Cause: verdict.StuckMessage, Partition: ps.TopicPartition}, {Partition: ps.TopicPartition}}
		if len(ps.hits) == 0 {
			return
		}
		// An owner that commits nothing else looks like one that hangs.
		owner := ps.hits[0].process.name
		if w.witness.lastCommits[owner][0] <= ps.hits[0].at+w.pace() {
			t.Right = append(t.Right, Verdict{Cause: verdict.MemberSilent, Pod: owner, Partition: ps.TopicPartition})
		}
	}
	return p
}
