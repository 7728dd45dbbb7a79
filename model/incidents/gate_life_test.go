package incidents

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// This file stages the groups in which a dead member is hardest to see.

// shape is a group's size and traffic.
type shape struct {
	name       string
	partitions int
	// rate is the messages a second, over all partitions.
	rate float64
	// session is the members' session.timeout.ms, or zero for the stock 45 s.
	session time.Duration
}

var (
	wide         = shape{name: "wide", partitions: 96, rate: 10}
	trickle      = shape{name: "trickle", partitions: 12, rate: 0.05}
	idle         = shape{name: "idle", partitions: 12}
	onePartition = shape{name: "one-partition", partitions: 1, rate: 10}
	shortSession = shape{name: "10s-session", partitions: 96, rate: 1, session: 10 * time.Second}
	longSession  = shape{name: "90s-session", partitions: 96, rate: 10, session: 90 * time.Second}
)

const (
	livingMembers = 2
	stockSession  = 45 * time.Second
	// promptly is one stock commit interval, the readings on either side of it, and the start.
	promptly = 10 * time.Second
)

func planSignsOfLife() (all []*gated) {
	for _, plan := range []struct {
		shape
		client, mode string
		stableFor    time.Duration
		// killAfter is how far into the wait the member dies.
		killAfter time.Duration
	}{
		{wide, java, eager, 15 * time.Second, 0},
		{wide, librdkafka, cooperative, 0, 0},
		{wide, librdkafka, kip848, 15 * time.Second, 8 * time.Second},
		{wide, librdkafka, "static-" + eager, 15 * time.Second, 0},
		{wide, java, share, 15 * time.Second, 0},
		{trickle, librdkafka, eager, 0, 0},
		{trickle, java, kip848, 15 * time.Second, 0},
		{idle, librdkafka, kip848, 0, 0},
		{idle, java, "static-" + eager, 15 * time.Second, 0},
		{onePartition, java, share, 0, 0},
		{shortSession, librdkafka, eager, 0, 0},
		{shortSession, java, cooperative, 15 * time.Second, 8 * time.Second},
		{longSession, librdkafka, "static-" + eager, 0, 0},
	} {
		protocol, static := strings.CutPrefix(plan.mode, "static-")
		in := incident{Name: fmt.Sprintf("life-%s-%s-%s", plan.name, plan.mode, plan.client), Client: plan.client, Protocol: protocol}
		g := &gated{run: newRun(in, kind{}, 0)}
		g.Params.Static, g.Params.Members, g.Params.Topics = static, livingMembers, []topic{{in.Name, plan.partitions}}
		g.Params.Rate, g.Params.Traffic = plan.rate/float64(plan.partitions), "poisson"
		if plan.session > 0 {
			g.Params.Settings["session.timeout.ms"] = fmt.Sprint(plan.session.Milliseconds())
		}
		g.script = func(*run) {
			g.startLiving()
			g.passHealthy(plan.shape)
			g.holdWhileDead(plan.shape, plan.stableFor, plan.killAfter)
		}
		all = append(all, g)
	}
	return all
}

// startLiving starts a group whose first member can be killed alone, or all of a share group.
func (g *gated) startLiving() {
	if g.Protocol != share {
		g.startGroup(func(i int, m *member) { m.alone = i == 0 })
		return
	}
	g.startTraffic()
	for range livingMembers {
		m := g.newMember()
		m.alone = true
		m.start()
	}
	g.awaitStable(livingMembers)
	time.Sleep(aftermath) // a share consumer has no callback to wait for
}

// passHealthy checks that a sound group passes: after a commit if every member has work, or else a session.
func (g *gated) passHealthy(s shape) {
	began, limit := time.Now(), promptly
	if s.rate < 10 || s.partitions < livingMembers {
		limit += stockSession
	}
	passedAt, stableAt := g.runWait(livingMembers, livingMembers, 0, func() {})
	g.passages = append(g.passages, passage{"healthy, from the start", passedAt.Sub(began), stableAt.Sub(began)})
	if passedAt.Sub(began) > limit {
		g.check(fmt.Errorf("a healthy group took %s to pass", passedAt.Sub(began)))
	}
}

// holdWhileDead kills a member, or stops all where the broker would list them all the same.
// wait must not pass before the broker has dropped the dead.
func (g *gated) holdWhileDead(s shape, stableFor, after time.Duration) {
	everyone := g.Params.Static || g.Protocol == share
	die := func() {
		for i, m := range g.members {
			switch {
			case g.Params.Static:
				m.stop()
			case everyone || i == 0:
				m.kill()
			}
		}
	}
	if after == 0 {
		die()
	}
	var droppedAt time.Time
	passedAt, stableAt := g.runWait(0, 0, stableFor, func() {
		if after > 0 {
			time.Sleep(after)
			die()
		}
		g.await("the broker to drop the dead", 2*cmp.Or(s.session, stockSession).Seconds(), func(journal) bool {
			state, listed := g.describe()
			return state != "" && (listed == 0 || !everyone && listed < livingMembers)
		})
		if droppedAt = time.Now(); everyone {
			g.newMember().start()
		}
	})
	g.passages = append(g.passages, passage{"dead, from the broker's drop", passedAt.Sub(droppedAt) - stableFor, stableAt.Sub(droppedAt)})
}
