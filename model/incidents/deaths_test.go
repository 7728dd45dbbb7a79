package incidents

import (
	"slices"
	"time"
)

// This file stages processes that die or freeze.

// beginWithVictim gives a drawn member a process of its own, and makes it the one to blame.
func (r *run) beginWithVictim() *member {
	n := r.rand.IntN(r.Params.Members)
	r.begin(func(i int, m *member) { m.alone = i == n })
	victim := r.members[n]
	r.Guilty, r.Partitions = []string{victim.process}, r.heldBy(victim)
	return victim
}

func (r *run) heldBy(m *member) []string {
	owners := r.journal().owners()
	return slices.DeleteFunc(r.partitions(), func(p string) bool { return owners[p] != m.process })
}

func crash(r *run) {
	r.beginWithVictim().kill()
	if r.Params.Spread == "trickle" { // polls cannot show a crash for which nothing waits
		r.check(r.stage.producer.ProduceSync(r.ctx, message(pick(r, r.Partitions...), "one more")).FirstErr())
	}
	r.fault(2, 6)
	r.outlastSession()
}

func crashAndReplace(r *run) {
	victim := r.beginWithVictim()
	victim.kill()
	r.fault(2, 6)
	r.wait(2, 7)
	r.successor(victim).start()
	r.outlastSession()
}

// outlastSession waits until the broker has dropped the victim, and the group has settled without it.
func (r *run) outlastSession() {
	time.Sleep(time.Until(r.faultAt.Add(seconds(r.library().session + 30))))
}

// freeze stops a process for longer than its session, as a long garbage collection or a paused machine does.
func freeze(r *run) {
	victim := r.beginWithVictim()
	victim.note("freeze")
	r.check(sendSignal("STOP", victim.host.pid()))
	r.fault(0, 0)
	r.wait(r.library().session+10, r.library().session+40)
	victim.note("thaw")
	r.check(sendSignal("CONT", victim.host.pid()))
	r.wait(30, 30)
}

const crashLoopDeaths = 4

// crashLoop kills one process soon after each time that it gets partitions, and restarts it as a supervisor would.
func crashLoop(r *run) {
	victim := r.beginWithVictim()
	r.fault(0, 0)
	for range crashLoopDeaths {
		victim.kill()
		r.wait(1, 8)
		before := len(r.journal())
		victim.start()
		r.await(victim.process+" to get partitions", r.library().session+60, func(log journal) bool {
			return len(log[before:].of(victim.process).all("assigned").last().Partitions) > 0
		})
		r.wait(4, 12)
	}
}
