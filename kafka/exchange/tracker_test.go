package exchange_test

import (
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/exchange"
	"partiscope/kafka/input"
)

type member struct{ facts exchange.Facts }

func (m *member) Facts() exchange.Facts { return m.facts }

// fakeGroup has outside members, and notes whom the Tracker blames.
type fakeGroup struct {
	now       time.Duration
	members   []exchange.Member
	rebalance exchange.Rebalance
	blamed    []string
	tracker   *exchange.Tracker
}

func (g *fakeGroup) Now() time.Duration                 { return g.now }
func (g *fakeGroup) Name() string                       { return "g" }
func (g *fakeGroup) Classic() bool                      { return true }
func (g *fakeGroup) Members() iter.Seq[exchange.Member] { return slices.Values(g.members) }
func (g *fakeGroup) Size() int                          { return len(g.members) }
func (g *fakeGroup) Member(string) exchange.Member      { return nil }
func (g *fakeGroup) Rebalance() exchange.Rebalance      { return g.rebalance }

func (g *fakeGroup) BlameOpener(m exchange.Member, reason string) {
	g.blamed = append(g.blamed, m.Facts().Label+" opened: "+reason)
}

func (g *fakeGroup) BlameLateJoin(m exchange.Member, waited time.Duration) {
	g.blamed = append(g.blamed, fmt.Sprint(m.Facts().Label, " was late by ", waited))
}

func (g *fakeGroup) send(client int, msg input.Wire) {
	msg.Client, msg.MemberID = client+1, g.members[client].Facts().ID
	g.tracker.Apply(&msg)
}

func (g *fakeGroup) join(client int, reason string) {
	g.send(client, input.Wire{API: input.JoinGroup, Direction: input.Request, Reason: reason, SessionTimeout: 10 * time.Second})
}

// settled returns a group whose members a and b joined a minute ago, with a as the leader.
func settled() *fakeGroup {
	g := &fakeGroup{now: time.Second, rebalance: exchange.Rebalance{Number: 1, Open: true}}
	g.tracker = exchange.NewTracker(g)
	for i, id := range []string{"a", "b"} {
		g.members = append(g.members, &member{exchange.Facts{Label: id, ID: id, Arrival: i, Listed: true}})
		g.join(i, "")
	}
	for i := range g.members {
		g.send(i, input.Wire{API: input.JoinGroup, Direction: input.Response, Generation: 1, Leader: "a"})
	}
	g.now, g.rebalance.Open = g.now+time.Minute, false
	return g
}

func TestARoundIsBlamedOnItsOpenerAndOnWhoJoinsLate(t *testing.T) {
	g := settled()
	g.join(0, "new topic")
	g.rebalance = exchange.Rebalance{Number: 2, Open: true}
	g.tracker.FollowRebalance()
	g.now += 3 * time.Second
	g.join(1, "")
	if want := []string{"a opened: new topic", "b was late by 3s"}; !slices.Equal(g.blamed, want) {
		t.Errorf("got %q, want %q", g.blamed, want)
	}
	if all := g.tracker.Exchanges(); len(all) != 2 || all[0].Rebalance != 1 || all[1].Rebalance != 2 {
		t.Errorf("the exchanges are %+v", all)
	}
}

func TestAnExitIsToldByTheMembersLastMessage(t *testing.T) {
	g := settled()
	a, b := g.members[0], g.members[1]
	g.send(0, input.Wire{API: input.Heartbeat, Direction: input.Request})
	if a, b := g.tracker.ExitOf(a), g.tracker.ExitOf(b); a != exchange.ExitUnknown || b != exchange.ExitTimedOut {
		t.Errorf("one that was just heard has exit %d, and a silent one %d", a, b)
	}
	g.send(0, input.Wire{API: input.LeaveGroup, Direction: input.Request, Reason: "closing\n"})
	if exit, reason := g.tracker.ExitOf(a), g.tracker.LeaveReason(a); exit != exchange.ExitLeft || reason != `closing\n` {
		t.Errorf("one that left has exit %d, for %q", exit, reason)
	}
}
