package grouptest

import (
	"math/rand/v2"
	"slices"
	"time"

	"partiscope/kafka/verdict"
)

// fitLoad has the busiest member work for a good part of its time, at up to a second for a record.
func fitLoad(c *Case, d *rand.Rand) {
	c.Rate = max(c.Rate, c.Rate/c.busiestRate()*c.Overload)
	c.Work = c.workAt(0.1 + 0.3*d.Float64())
	// Producers that pause would make the load something else.
	c.Transactions.Gap, c.Transactions.Aborted = 0, 0
}

func fitTooFewMembers(c *Case, d *rand.Rand) {
	c.Partitions = max(c.Partitions, 2*c.Members)
	fitLoad(c, d)
}

func fitTooFewPartitions(c *Case, d *rand.Rand) {
	c.Partitions = min(c.Partitions, 12)
	c.Members = c.Partitions + pick(d, 0, 0, 1)
	fitLoad(c, d)
}

func fitHotPartition(c *Case, d *rand.Rand) {
	c.Partitions = max(c.Partitions, 3)
	fitLoad(c, d)
	c.Work = c.workAt(0.1)
}

func fitRetention(c *Case, d *rand.Rand) {
	c.Overload, c.Length = 3+2*d.Float64(), between(d, time.Minute, 3*time.Minute)
	fitLoad(c, d)
}

// growth is the plot of a group that cannot keep up. It shows once the watch has seen it for longer
// than a burst lasts, and over enough commits to see a trend, with a record overdue by then.
func (w *world) growth(label func(*Truth)) plot {
	long := max(time.Minute, 4*w.pace())
	return plot{atMost: long + w.timeToShow(), label: label, shows: func() bool {
		return w.now-max(w.Onset, w.WatchFrom) >= long && slices.ContainsFunc(w.partitions, func(part *partition) bool {
			written, waits := part.writtenAt(part.committed)
			return waits && w.now-written > w.witness.overdue()
		})
	}}
}

// shortage is what a group lacks that has too much to do.
func (w *world) shortage() verdict.Cause {
	if w.Members >= w.Partitions {
		return verdict.TooFewPartitions
	}
	return verdict.TooFewMembers
}

// overloadFactor is by how much the work or the traffic has to grow to reach Overload.
func (w *world) overloadFactor() float64 { return float64(w.workAt(w.Overload)) / float64(w.Work) }

func (w *world) raiseTraffic() {
	w.witness.note("traffic rises %.1f times", w.overloadFactor())
	w.producers.scale(w.overloadFactor())
}

func moreTraffic(w *world) plot {
	w.atOnset(w.raiseTraffic)
	return w.growth(func(t *Truth) { t.Right = []Verdict{{Cause: w.shortage()}} })
}

func hotPartition(w *world) plot {
	hot := w.dice.IntN(w.Partitions)
	w.atOnset(func() {
		w.producers.rates[hot] = w.Overload / w.Work.Seconds()
		w.witness.note("%s gets %.3g records/s", w.partitions[hot].Name(), w.producers.rates[hot])
	})
	return w.growth(func(t *Truth) {
		t.Right = []Verdict{{Cause: verdict.HotPartition, Partition: w.partitions[hot].TopicPartition}}
	})
}

func slowerProcessing(w *world) plot {
	w.atOnset(func() {
		w.work = w.workAt(w.Overload)
		w.witness.note("each record now takes %v", w.work)
		if len(w.processes) == 1 { // its first slow batch is a silence, and nobody else is wronged
			w.witness.blame(w.processes[0].name, verdict.MemberSilent)
		}
	})
	return w.growth(func(t *Truth) {
		t.Right = []Verdict{{Cause: verdict.SlowerProcessing}}
		// A watch that never saw the group keep up with this traffic sees only that it does not.
		if t.Onset < 2*w.pace()+w.Transactions.Length+10*time.Second {
			t.Right = append(t.Right, Verdict{Cause: w.shortage()})
			t.allowNoCause(true)
		}
	})
}

// retention keeps records for Length, and has the group fall further behind than that.
func retention(w *world) plot {
	lost := false
	w.atOnset(w.raiseTraffic)
	w.every(pick(w.dice, 10*time.Second, 30*time.Second, time.Minute), func() {
		for _, part := range w.partitions {
			if part.deleteBefore(w.now-w.Length) && w.now > w.WatchFrom && !lost {
				lost = true
				w.witness.note("retention deletes unread records of %s", part.Name())
			}
		}
	})
	return plot{atMost: 3 * w.Length, shows: func() bool { return lost }, label: func(t *Truth) {
		t.Right, t.Also = []Verdict{{Cause: verdict.RetentionOvertaking}}, []verdict.Cause{w.shortage()}
	}}
}
