package observe

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// quietBrokersInterval is how often the brokers are listed for one group that is in no trouble.
const quietBrokersInterval = 5 * time.Minute

// broker is what a Poller keeps of one broker.
type broker struct {
	node
	lists, lookups, barriers, describes, commits slot
	// failed says how the last call to it ended, at endedAt.
	failed  bool
	endedAt time.Duration

	// listed is set once it has been asked for its groups, and listError says why that failed.
	listed    bool
	listError error

	nextList, nextRound, nextDescribe time.Duration
}

// brokerSet is the live brokers, and those that are still taken for a group's coordinator.
type brokerSet struct {
	// all are in order of id.
	all []*broker
	// whichever stands for the first broker that answers.
	whichever broker

	listing  slot
	nextList time.Duration
	// listError says why the brokers could not be listed.
	listError error
}

func (s *brokerSet) get(n node) *broker {
	at, found := slices.BinarySearchFunc(s.all, n, func(b *broker, n node) int {
		return cmp.Or(cmp.Compare(b.id, n.id), cmp.Compare(b.address, n.address))
	})
	if !found {
		s.all = slices.Insert(s.all, at, &broker{node: n})
	}
	return s.all[at]
}

// listSoon has the brokers listed soon, since a failure may mean that they have changed.
func (s *brokerSet) listSoon() { s.nextList = min(s.nextList, s.listing.askedAt+listInterval) }

func (p *Poller) startBrokerList() {
	s, c := &p.brokers, p.cluster
	if !p.due(s.nextList) || !p.free(&s.listing) {
		return
	}
	s.nextList = p.now + quietBrokersInterval
	if p.many() {
		s.nextList = p.now + p.listInterval()
	}
	p.start(&s.listing, call{
		run: func() error {
			_, err := c.listBrokers()
			return err
		},
		succeeded: func() {
			s.listError = nil
			p.updateBrokers()
			p.tellRoster()
		},
		failed: func(err error) {
			s.nextList = p.now + relistInterval
			if !errors.Is(err, errSuspended) {
				s.listError = err
				p.tellRoster()
			}
		},
	})
}

// updateBrokers adds the new brokers, and drops those that have left the cluster once
// their groups have gone elsewhere.
func (p *Poller) updateBrokers() {
	needed := map[*broker]bool{}
	for _, n := range p.cluster.liveBrokers() {
		needed[p.brokers.get(n)] = true
	}
	if len(needed) == len(p.brokers.all) {
		return
	}
	for _, g := range p.groups {
		needed[g.guard.coordinator] = true
	}
	p.brokers.all = slices.DeleteFunc(p.brokers.all, func(b *broker) bool { return !needed[b] })
}
