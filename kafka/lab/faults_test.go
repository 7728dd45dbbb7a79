package lab_test

import (
	"fmt"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/testwait"
)

func TestKillKeepsPartitionsUntilTheSessionEnds(t *testing.T) {
	testwait.SkipIfShort(t)
	inModes(t, lab.Modes, func(t *testing.T, config options) {
		config.Consumers, config.Rate, config.WorkTime = 2, 45, 0
		r := start(t, config)
		r.settle(2, 1)
		held := r.owned("B")
		r.await("B to commit", func(g *group.Group) bool { return g.Partitions[held[0]].Committed.N > 0 })
		mark := r.mark()
		r.do(lab.Kill, "B")
		killed := r.event(mark, group.EventKilled, "B")

		poll, err := r.client().Describe(config.Group)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "members that the broker believes in", len(poll.Members), 2)
		r.look(func(g *group.Group) {
			equal(t, "holding", g.Partitions[held[0]].Holding, group.Silent)
			equal(t, "countdown", g.Member("B").Deadline-killed.At.Duration(), 6*time.Second)
		})
		r.await("more lag on the dead member's partition than two seconds bring", func(g *group.Group) bool { return g.Partitions[held[0]].Lag().N > 30 })

		cost := r.event(mark, group.EventRebalance, "B timed out").Cost
		r.settle(3)
		equal(t, "B's moves", r.movesOf("B", mark), []string{fmt.Sprint("B lost ", held)})
		equal(t, "lost and moved", []int{cost.Lost, cost.Moved}, []int{len(held), len(held)})

		repeats := r.drain()
		var told int64
		for _, e := range r.since(mark, group.EventDuplicated) {
			told += e.Count
		}
		equal(t, "duplicates shown, in the rebalance, and in events", []int64{r.duplicatesShown(), cost.Duplicates, told}, []int64{repeats, repeats, repeats})
	})
}

func TestKillRepeatsUncommittedWork(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	config := defaults(input.ModeEager)
	config.Rate = 50
	r := start(t, config)
	// A commit can land between any look and the kill, so try until none does.
	for r.duplicatesShown() == 0 {
		var before int64
		r.look(func(g *group.Group) { before = g.Processed })
		r.await("work", func(g *group.Group) bool { return g.Processed > before+5 })
		mark := r.mark()
		r.do(lab.Kill, "")
		r.do(lab.Add, "")
		r.event(mark, group.EventRebalance, "timed out")
	}
	repeats := r.drain()
	equal(t, "duplicates shown", r.duplicatesShown(), repeats)
}

func TestNewcomerKilledWhileJoiningIsRemoved(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	r := start(t, defaults(input.ModeEager))
	r.settle(3)
	r.do(lab.Freeze, "A") // which keeps B waiting in JoinGroup
	r.do(lab.Add, "")
	r.event(0, group.EventJoined, "B")
	r.do(lab.Kill, "B")
	r.do(lab.Freeze, "A")
	r.event(0, group.EventLeft, "B timed out")
	r.settle(3)
}

func TestFrozenMemberHoldsTheGroupUpUntilEvicted(t *testing.T) {
	testwait.SkipIfShort(t)
	inModes(t, lab.Modes, func(t *testing.T, config options) {
		r := start(t, config)
		r.settle(3)
		r.await("work", func(g *group.Group) bool { return g.Processed > 0 })
		mark := r.mark()
		r.do(lab.Freeze, "A")
		r.do(lab.Add, "")
		cost := r.event(mark, group.EventRebalance, "B joined, A was evicted").Cost
		equal(t, "waited for", cost.WaitedFor, "A")
		equal(t, "moves", r.moves(mark), []string{"A lost [0 1 2]", "B assigned [0 1 2]"})

		mark = r.mark()
		r.do(lab.Freeze, "A")
		r.event(mark, group.EventJoined, "A")
		r.settle(2, 1)
		for _, e := range r.since(mark, group.EventRevoked, group.EventLost) {
			equal(t, "who gave something up after the thaw", e.Member, "B")
		}
		repeats := r.drain()
		equal(t, "duplicates shown", r.duplicatesShown(), repeats)
	})
}

func TestThawInTimeLosesNothing(t *testing.T) {
	inModes(t, dynamicModes, func(t *testing.T, config options) {
		r := start(t, config)
		r.settle(3)
		r.do(lab.Freeze, "A")
		r.do(lab.Add, "")
		r.await("A to be waited for", func(g *group.Group) bool { return g.Open() != nil && len(g.Open().Blockers) == 1 })
		r.do(lab.Freeze, "A")
		r.settle(2, 1)
		equal(t, "messages processed again", r.drain(), 0)
		equal(t, "losses", r.since(0, group.EventLost, group.EventLeft), nil)
	})
}

// Joins that keep coming must neither extend a frozen member's time nor run out
// the sessions of the members that are waiting for it.
func TestWaitingMembersOutlastALongRebalance(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	config := defaults(input.ModeEager)
	config.Consumers = 2
	r := start(t, config)
	r.settle(2, 1)
	r.do(lab.Freeze, "A")
	for waited := range 3 {
		r.do(lab.Add, "")
		r.await("the rebalance to go on", func(g *group.Group) bool {
			last := g.Last()
			return last.Number > 1 && (last.Settled || last.Duration(r.Now()) > time.Duration(waited+1)*1500*time.Millisecond)
		})
	}
	r.settle(1, 1, 1, 0)
	equal(t, "departures", fmt.Sprint(r.since(0, group.EventLeft)), "[A was evicted]")
}

func TestSlowMemberIsWaitedFor(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	config := defaults(input.ModeEager)
	config.Consumers = 2
	r := start(t, config)
	r.settle(2, 1)
	mark := r.mark()
	r.do(lab.Slow, "B")
	r.do(lab.Add, "")
	equal(t, "waited for", r.event(mark, group.EventRebalance, "C joined").WaitedFor, "B")
	equal(t, "departures", r.since(0, group.EventLeft), nil)
}

func TestKilledStaticMemberCanStartAgain(t *testing.T) {
	inModes(t, []input.Mode{input.ModeStatic, input.ModeEager}, func(t *testing.T, config options) {
		if config.Mode == input.ModeStatic {
			testwait.SkipIfShort(t)
		}
		config.Static, config.Consumers = true, 2
		r := start(t, config)
		r.settle(2, 1)
		mark := r.mark()
		r.do(lab.Kill, "B")
		r.do(lab.Restart, "B")
		r.event(mark, group.EventAssigned, "B")
		r.settle(2, 1)
		// A classic coordinator hands the instance id over at once; KIP-848 keeps
		// it until the dead member's session ends.
		equal(t, "B timed out", len(r.since(mark, group.EventLeft)) == 1, config.Mode == input.ModeStatic)
		repeats := r.drain()
		equal(t, "duplicates shown", r.duplicatesShown(), repeats)
	})
}

func TestStaticMemberReturnsToAGroupThatMovedOn(t *testing.T) {
	testwait.Parallel(t)
	config := defaults(input.ModeStatic)
	config.Consumers, config.Partitions = 2, 6
	r := start(t, config)
	r.settle(3, 3)
	r.do(lab.Stop, "B")
	r.event(0, group.EventAway, "B")
	r.do(lab.Add, "")
	r.event(0, group.EventJoined, "C")
	r.do(lab.Restart, "B")
	r.settle(2, 2, 2)
	r.agreeWithBroker()
	equal(t, "messages processed again", r.drain(), 0)
}

func TestRestartAfterAKillIsForTheKilledMember(t *testing.T) {
	testwait.Parallel(t)
	config := defaults(input.ModeEager)
	config.Static, config.Consumers = true, 2
	r := start(t, config)
	r.settle(2, 1)
	mark := r.mark()
	r.do(lab.Kill, "")
	r.do(lab.Restart, "")
	r.event(mark, group.EventReturned, "")
	equal(t, "events", fmt.Sprint(r.since(mark, group.EventKilled, group.EventAway, group.EventReturned)), "[B killed B returned under the same instance id]")
}

// Each of them has the broker assign anew just as the others take their places back.
func TestStaticMembersReturnTogetherWithAnotherTopic(t *testing.T) {
	testwait.Parallel(t)
	config := defaults(input.ModeStatic)
	config.Consumers, config.Partitions = 8, 8
	r := start(t, config)
	r.settle(1, 1, 1, 1, 1, 1, 1, 1)
	if err := r.Run(t.Context(), lab.Action{Kind: lab.AddTopic, Topic: "more", Count: 8}); err != nil {
		t.Fatal(err)
	}
	for n := range config.Consumers {
		r.do(lab.Restart, lab.MemberName(n))
	}
	r.settle(2, 2, 2, 2, 2, 2, 2, 2)
	r.agreeWithBroker()
	equal(t, "departures", r.since(0, group.EventLeft), nil)
}
