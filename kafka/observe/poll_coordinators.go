package observe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

const (
	// witnessCount bounds the brokers that are asked about one coordinator, and so the
	// connections to a large cluster and the wait when none of them answers.
	witnessCount = 3
	// troubledLookupInterval is how often a coordinator that is not answering is checked
	// for having been replaced.
	troubledLookupInterval = time.Second
)

// lookupInterval is how often a trusted coordinator is checked, in case it is cut off from
// its cluster and from nothing else. Among many groups, the brokers' lists nearly always do that first.
func (p *Poller) lookupInterval(g *followedGroup) time.Duration {
	switch {
	case g.guard.stage != trusted || g.guard.overdue:
		return troubledLookupInterval
	case p.many():
		return 2 * p.listInterval()
	}
	return max(listInterval, p.config.Interval)
}

// startLookups asks witnesses who the groups' coordinators are.
func (p *Poller) startLookups() {
	due := p.byCoordinator(func(g *followedGroup) bool { return p.isRead(g) && !g.polls.unresolved && p.due(g.lookupAt) })
	for coordinator, groups := range due {
		blocked := slices.ContainsFunc(groups, func(g *followedGroup) bool { return g.guard.blocked() })
		holding := slices.ContainsFunc(groups, func(g *followedGroup) bool { return g.guard.held != nil })
		witness := p.chooseWitness(coordinator, blocked, holding)
		if witness == nil {
			witness, groups = &p.brokers.whichever, p.goOnWithoutWitness(groups)
		}
		if len(groups) > 0 && p.free(&witness.lookups) {
			p.lookUp(witness, groups[:min(len(groups), batchSize)])
		}
	}
}

// chooseWitness returns the broker to ask about a coordinator, or nil if none answers.
// Routine lookups go to each in turn, which shows the ones that answer. A blocked group
// prefers those, and a held description waits for no other.
func (p *Poller) chooseWitness(coordinator *broker, blocked, holding bool) *broker {
	if coordinator == nil {
		return nil
	}
	others := filter(p.brokers.all, func(b *broker) bool { return b != coordinator })
	usable := filter(others[:min(len(others), witnessCount)], func(b *broker) bool {
		hung := p.overdue(&b.lookups, coordinator) || p.overdue(&b.describes, coordinator)
		return !hung && (!b.failed || !holding && p.due(b.endedAt+longestRest))
	})
	if answering := filter(usable, func(b *broker) bool { return !b.failed }); blocked && len(answering) > 0 {
		usable = answering
	}
	if len(usable) == 0 {
		return nil
	}
	return slices.MinFunc(usable, func(a, b *broker) int { return cmp.Compare(a.lookups.askedAt, b.lookups.askedAt) })
}

// overdue reports whether a slot's call has gone unanswered for too long to wait for. Where
// every reply is slow, as over a long link, the coordinator's are too.
func (p *Poller) overdue(s *slot, coordinator *broker) bool {
	return s.busy && p.due(s.askedAt+max(slowBrokerTimeout, 2*s.usual, 2*coordinator.describes.usual))
}

// goOnWithoutWitness believes a coordinator that no other broker can contradict, as in a
// cluster of one. It returns the groups that need some broker's word on who that is.
func (p *Poller) goOnWithoutWitness(groups []*followedGroup) (unplaced []*followedGroup) {
	for _, g := range groups {
		if g.guard.stage == needsWitness {
			unplaced = append(unplaced, g)
			continue
		}
		p.acceptHeld(g, g.guard.release())
		g.lookupAt = p.now + p.lookupInterval(g)
	}
	return unplaced
}

func (p *Poller) lookUp(witness *broker, groups []*followedGroup) {
	c, queries, asked := p.cluster, queriesFor(groups), p.now
	for _, g := range groups {
		g.lookupAt = p.now + slowBrokerTimeout // from another witness, if this one is silent
	}
	p.extra.spend(p.now, 1)
	p.start(&witness.lookups, call{
		to:  witness,
		run: func() error { return c.findCoordinators(witness.address, queries) },
		succeeded: func() {
			for i, g := range groups {
				if !g.guard.outdates(asked) {
					p.acceptLookup(g, witness, queries[i])
				}
			}
		},
		failed: func(err error) {
			for _, g := range groups {
				switch {
				case g.guard.outdates(asked):
				case witness == &p.brokers.whichever:
					p.fail(g, err)
				default:
					g.lookupAt = p.now
				}
			}
		},
	})
}

func (p *Poller) acceptLookup(g *followedGroup, witness *broker, q *query) {
	if q.err != nil {
		g.guard.requireWitness(p.now)
		p.fail(g, q.err)
		return
	}
	p.acceptHeld(g, g.guard.hearWitness(witness, p.brokers.get(q.coordinator), p.now))
	if g.guard.stage == needsWitness {
		p.fail(g, groupError(g.name, sarama.ErrNotCoordinatorForConsumer)) // which paces two brokers that each name themselves
		return
	}
	g.lookupAt = p.now + p.lookupInterval(g)
}

// startBarriers has new coordinators show that they have caught up.
func (p *Poller) startBarriers() {
	due := p.byCoordinator(func(g *followedGroup) bool { return g.guard.stage == needsBarrier && p.isRead(g) })
	for b, groups := range due {
		if !p.free(&b.barriers) {
			continue
		}
		c, queries, asked := p.cluster, queriesFor(groups), p.now
		p.start(&b.barriers, call{
			to:  b,
			run: func() error { return c.awaitReplicationAt(b.address, queries) },
			succeeded: func() {
				for i, g := range groups {
					if g.guard.awaits(needsBarrier, asked) {
						p.acceptBarrier(g, queries[i].err)
					}
				}
			},
			failed: func(err error) {
				for _, g := range p.groups {
					if g.guard.coordinator == b && g.guard.stage == needsBarrier {
						p.fail(g, err)
					}
				}
			},
		})
	}
}

func (p *Poller) acceptBarrier(g *followedGroup, err error) {
	if Passing(err) { // any other refusal is for the description to tell
		p.fail(g, fmt.Errorf("%w, or waiting for its replicas", err))
		return
	}
	late := g.guard.overdue
	g.guard.enter(trusted, p.now)
	g.guard.overdue = late // it may have been frozen since the witness spoke
	g.lookupAt, g.polls.owed = p.now+p.lookupInterval(g), true
	g.readings.current, g.readings.owed = nil, true // the former coordinator may never end its reading
	if g.wasTrusted && g.polls.told == "" && p.config.coordinatorChanged != nil {
		p.config.coordinatorChanged()
	}
	g.wasTrusted = true
}
