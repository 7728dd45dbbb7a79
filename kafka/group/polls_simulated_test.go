package group_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const watchPartitions = 6

// watchedCoordinator is a small model of a group, and the truth about it.
type watchedCoordinator struct {
	mode    input.Mode
	members []string
	joins   int
	state   string
	epoch   int32
	epochs  map[string]int32
	// These map a partition to a member. Releasing is what KIP-848 has asked
	// for, and stale is what Kafka 4 shows while a classic group rebalances.
	owner, target, releasing, stale map[int32]string
	// revoked and assigned hold what happened since the last poll.
	revoked, assigned map[watchedHold]bool
}

type watchedHold struct {
	member    string
	partition int32
}

func (c *watchedCoordinator) revoke(drop func(n int32, owner string) bool) (dropped []int32) {
	for n, owner := range c.owner {
		if drop(n, owner) {
			c.revoked[watchedHold{owner, n}] = true
			delete(c.owner, n)
			dropped = append(dropped, n)
		}
	}
	return dropped
}

func (c *watchedCoordinator) assign(member string) {
	for n, target := range c.target {
		if target == member && c.owner[n] == "" && c.releasing[n] == "" {
			c.owner[n], c.assigned[watchedHold{member, n}] = member, true
		}
	}
}

// changeMembers lets one member join or leave, and picks a target at random.
func (c *watchedCoordinator) changeMembers(t *rapid.T) {
	if len(c.members) > 0 && rapid.Bool().Draw(t, "leave") {
		gone := rapid.SampledFrom(c.members).Draw(t, "leaver")
		c.members = slices.DeleteFunc(c.members, func(m string) bool { return m == gone })
		c.revoke(func(_ int32, owner string) bool { return owner == gone })
		maps.DeleteFunc(c.releasing, func(_ int32, m string) bool { return m == gone })
	} else {
		c.joins++
		c.members = append(c.members, fmt.Sprint("m", c.joins))
	}
	c.epoch++
	c.state = input.StateEmpty
	clear(c.target)
	if len(c.members) == 0 {
		return
	}
	c.state = input.StatePreparing
	for n := range int32(watchPartitions) {
		c.target[n] = rapid.SampledFrom(c.members).Draw(t, "target")
	}
	if c.mode == input.ModeEager {
		c.revoke(func(int32, string) bool { return true })
	}
}

// advance takes a classic group to its next state, or is one KIP-848 heartbeat.
func (c *watchedCoordinator) advance(member string) {
	switch {
	case c.mode == input.ModeConsumer:
		maps.DeleteFunc(c.releasing, func(_ int32, m string) bool { return m == member })
		asked := c.revoke(func(n int32, owner string) bool { return owner == member && c.target[n] != member })
		for _, n := range asked {
			c.releasing[n] = member
		}
		if len(asked) == 0 {
			c.epochs[member] = c.epoch
			c.assign(member)
		}
	case c.state == input.StatePreparing:
		c.state = pollCompleting
	case c.state == pollCompleting:
		for _, m := range c.members {
			c.assign(m)
		}
		c.revoke(func(n int32, owner string) bool { return c.target[n] != owner })
		c.state, c.stale = input.StateStable, maps.Clone(c.owner)
	case len(c.owner) < watchPartitions:
		c.state = input.StatePreparing
	}
}

func (c *watchedCoordinator) describe() *input.Poll {
	p, shown := pollBusy(c.state), c.stale
	switch {
	case c.mode == input.ModeConsumer:
		p, shown = pollConsumer(c.epoch), c.owner
	case c.state == input.StateStable && c.mode == input.ModeEager:
		p.Assignor = "range"
	case c.state == input.StateStable:
		p.Assignor = pollCooperative
	}
	heldBy := func(holders map[int32]string, member string) []int32 {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(holders)), func(n int32) bool { return holders[n] != member })
	}
	for _, name := range c.members {
		m := pollMember(name, heldBy(shown, name)...)
		if c.mode == input.ModeConsumer {
			m = pollAt(m, c.epochs[name], heldBy(c.target, name)...)
		}
		p.Members = append(p.Members, m)
	}
	return p
}

// seeded makes every run draw the same cases, unless -rapid.seed asks for others.
func seeded(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("848"); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = seed.Set("0") })
	}
}

func TestInferenceSurvivesDroppedPolls(t *testing.T) {
	seeded(t)
	for _, mode := range []input.Mode{input.ModeEager, input.ModeCooperative, input.ModeConsumer} {
		t.Run(string(mode), rapid.MakeCheck(func(t *rapid.T) { watchSimulation(t, mode) }))
	}
}

func watchSimulation(t *rapid.T, mode input.Mode) {
	c := &watchedCoordinator{
		mode: mode, state: input.StateDead, epochs: map[string]int32{},
		owner: map[int32]string{}, target: map[int32]string{}, releasing: map[int32]string{},
		revoked: map[watchedHold]bool{}, assigned: map[watchedHold]bool{},
	}
	var state group.State
	state.Apply(input.Timed{Input: &input.Setup{Group: "g"}})
	poll := func() {
		p := c.describe()
		p.Asked = state.Now + 100*time.Millisecond
		for _, e := range state.Apply(input.Timed{At: p.Asked, Input: p}) {
			for _, n := range e.Partitions {
				hold := watchedHold{e.Member, n}
				if e.Type == group.EventAssigned && !c.assigned[hold] || e.Type == group.EventRevoked && !c.revoked[hold] || e.Type == group.EventLost {
					t.Fatalf("%s: that did not happen to partition %d", e, n)
				}
			}
		}
		// A rebalancing classic group hides what happened until it is Stable.
		if mode == input.ModeConsumer || c.state == input.StateStable {
			clear(c.revoked)
			clear(c.assigned)
		}
	}
	for range rapid.IntRange(1, 80).Draw(t, "steps") {
		if len(c.members) == 0 || rapid.IntRange(0, 4).Draw(t, "step") == 4 {
			c.changeMembers(t)
		} else {
			c.advance(rapid.SampledFrom(c.members).Draw(t, "member"))
		}
		if rapid.Bool().Draw(t, "polled") {
			poll()
		}
	}
	for range 6 {
		for _, m := range c.members {
			c.advance(m)
		}
	}
	poll()

	g, inferred := state.Group("g"), map[int32]string{}
	for _, row := range g.Partitions {
		if row.Holding == group.Owned {
			inferred[row.Partition] = row.Owner.Label
		}
	}
	if !maps.Equal(inferred, c.target) {
		t.Fatalf("owners: got %v, want %v", inferred, c.target)
	}
	if members, _ := g.Headcount(); members != len(c.members) || g.Open() != nil {
		t.Fatalf("got %d members and open rebalance %+v, want %d and none", members, g.Open(), len(c.members))
	}
}

// BenchmarkUnchangedPoll reduces 10,000 partitions and 500 members, which must
// take a small part of the 100 ms between two polls.
func BenchmarkUnchangedPoll(b *testing.B) {
	for _, p := range []*input.Poll{pollStable("range"), pollConsumer(1)} {
		for i := range int32(500) {
			var share []int32
			for n := range int32(20) {
				share = append(share, 20*i+n)
			}
			m := pollMember(fmt.Sprint("m", i), share...)
			if p.Protocol == input.Consumer {
				m = pollAt(m, 1, share...)
			}
			p.Members = append(p.Members, m)
		}
		b.Run(string(p.Protocol), func(b *testing.B) {
			var state group.State
			state.Apply(input.Timed{Input: &input.Setup{Group: "g"}})
			state.Apply(input.Timed{Input: p})
			for b.Loop() {
				if events := state.Apply(input.Timed{At: state.Now + 100*time.Millisecond, Input: p}); len(events) > 0 {
					b.Fatalf("nothing changed, but got %v", events)
				}
			}
		})
	}
}
