package observe

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	// searchInterval is how often a single group that is missing is sought among share and streams groups.
	searchInterval = 2 * time.Second
	// resolveInterval is how often it is sought under its unescaped name.
	resolveInterval = 5 * time.Second
)

// groupPolls is what the descriptions of one group keep between them.
type groupPolls struct {
	backoff
	// last is the last that was believed, and calledDead as in its query.
	last       *input.Poll
	calledDead bool
	// topics are those that its members were last seen to read.
	topics []string
	// owed has it described without waiting for its turn.
	owed       bool
	nextSearch time.Duration

	// unresolved means that it is not yet known which name its label stands for.
	unresolved  bool
	resolving   slot
	nextResolve time.Duration
}

// startResolve finds which group a single typed name means, until one of that name exists.
// Among many groups, the lists show that.
func (p *Poller) startResolve() {
	if p.many() || !p.config.watching {
		return
	}
	g, c := p.groups[0], p.cluster
	_, escaped := unescape(g.label)
	missing := g.polls.last == nil || g.polls.last.State == input.StateDead
	if !escaped || !missing || !p.due(g.polls.nextResolve) || !p.free(&g.polls.resolving) {
		return
	}
	g.polls.unresolved, g.polls.nextResolve = g.guard.coordinator == nil, p.now+resolveInterval
	var name string
	p.start(&g.polls.resolving, call{
		run: func() (err error) {
			name, err = c.Resolve(g.label)
			return err
		},
		succeeded: func() {
			g.polls.unresolved = false
			p.rename(g, name)
		},
		failed: func(err error) {
			p.fail(g, err)
			g.polls.nextResolve = g.polls.retryAt
		},
	})
}

// rename has a label stand for another group.
func (p *Poller) rename(g *followedGroup, name string) {
	if name != g.name {
		g.name, g.groupType, g.polls.calledDead = name, "", false
		g.guard, g.lookupAt = staleGuard{since: p.now}, p.now
	}
}

// startDescribes describes all of a coordinator's groups in a round, and between rounds
// those that are in focus or changing.
func (p *Poller) startDescribes() {
	due := p.byCoordinator(func(g *followedGroup) bool {
		ready := g.guard.stage == trusted && g.guard.held == nil && !g.guard.coordinator.describes.busy
		return ready && p.describeIsDue(g) && p.due(g.polls.retryAt)
	})
	for b, groups := range due {
		if p.free(&b.describes) {
			p.describe(b, groups)
		}
	}
}

func (p *Poller) describeIsDue(g *followedGroup) bool {
	b := g.guard.coordinator
	switch {
	case !g.admitted:
		return p.isRead(g) && p.due(g.nextTopicCheck)
	case g.polls.owed || p.roundIsDue(b):
		return true
	case g.label == p.focus:
		return p.due(b.nextDescribe)
	}
	return g.fast.changing(p.now) && p.due(b.nextDescribe) && p.due(p.extra.readyAt(0))
}

func (p *Poller) roundIsDue(b *broker) bool { return p.many() && p.due(b.nextRound) }

func (p *Poller) describe(b *broker, groups []*followedGroup) {
	c, queries, asked, round := p.cluster, queriesFor(groups), p.now, p.roundIsDue(b)
	var candidates []*query // for a chosen topic, which their commits may be on
	extraTypes := map[string]bool{}
	for i, g := range groups {
		p.setSearch(g, queries[i])
		if !g.admitted {
			candidates = append(candidates, queries[i])
		} else if !round && g.label != p.focus {
			extraTypes[g.groupType] = true
		}
		g.polls.owed = false
	}
	p.extra.spend(p.now, len(extraTypes))
	b.nextDescribe = p.now + p.config.Interval
	if round {
		b.nextRound = max(b.nextRound, p.now-p.config.Interval) + p.config.quietInterval
	}
	explainMissing := p.config.watching && !p.many() && groups[0].polls.last == nil
	lacksOtherTypes := false
	p.start(&b.describes, call{
		to: b,
		run: func() error {
			if err := c.describeAt(b.address, queries); err != nil {
				return err
			}
			if q := queries[0]; explainMissing && q.isDead() {
				lacksOtherTypes = c.LacksOtherTypes(q.name)
			}
			return c.fetchCommitsAt(b.address, filter(candidates, func(q *query) bool { return q.err == nil }))
		},
		succeeded: func() {
			if lacksOtherTypes {
				p.sink.Feed(&input.Notice{Text: NoOtherTypes})
			}
			p.acceptDescribes(b, groups, queries, asked, round)
		},
		failed: func(err error) { p.failBroker(b, err) },
	})
}

// setSearch says how hard to look for a group. One that has only just gone missing is
// sought everywhere. After that, the lists tell of its return among many groups.
func (p *Poller) setSearch(g *followedGroup, q *query) {
	inFocus := g.label == p.focus
	q.trustEmpty = !inFocus && (g.polls.last == nil || len(g.polls.last.Members) == 0)
	q.hasCommits = g.readings.commitCount > 0
	switch {
	case !g.polls.calledDead:
		q.search = searchEverywhere
	case !p.many() && p.now >= g.polls.nextSearch:
		q.search = searchShareAndStreams
	case inFocus:
		q.search = searchConsumerAPI
	}
	if q.search >= searchShareAndStreams {
		g.polls.nextSearch = p.now + searchInterval
	}
}

// acceptDescribes feeds the replies that are believed. After a round it feeds only those
// that have changed, and then a Sweep of all.
func (p *Poller) acceptDescribes(b *broker, groups []*followedGroup, queries []*query, asked time.Duration, round bool) {
	var swept []string
	topicsChecked := false
	for i, g := range groups {
		if !g.guard.awaits(trusted, asked) {
			continue
		}
		switch q := queries[i]; {
		case !g.admitted:
			g.guard.overdue, topicsChecked = false, true
			p.acceptTopicCheck(g, q)
		case q.err != nil:
			g.guard.overdue = false
			p.fail(g, q.err)
		case g.guard.mustHold(g.polls.last, &q.described.Poll):
			g.guard.held, g.lookupAt = &heldReply{q, asked, p.now}, p.now
		case p.acceptDescribe(g, q, asked, !round) && round:
			swept = append(swept, g.label)
		}
	}
	if len(swept) > 0 {
		slices.Sort(swept) // a recording leaves out a list that is the same as the last
		p.sink.Feed(&input.Sweep{Coordinator: b.id, Asked: asked, Groups: swept})
	}
	if topicsChecked {
		p.tellRoster()
	}
	if polls := &groups[0].polls; !p.many() && polls.last != nil && len(polls.last.Members) == 0 {
		b.nextDescribe += p.config.Interval / 2 // to be sure of no members takes two requests, not one
	}
}

func (p *Poller) acceptHeld(g *followedGroup, held *heldReply) {
	if held != nil {
		p.acceptDescribe(g, held.query, held.asked, true)
	}
}

// acceptDescribe takes a believed reply, and feeds it if it is news or is wanted anyway.
// It reports false for a group that has become too large to watch.
func (p *Poller) acceptDescribe(g *followedGroup, q *query, asked time.Duration, feedRepeat bool) bool {
	poll, last := q.described.Poll, g.polls.last
	poll.Group, poll.Asked = g.label, asked
	changed := last == nil || !poll.Same(last)
	if changed {
		if err := p.countPartitions(g, max(g.partitions, assignedIn(&poll))); err != nil {
			p.fail(g, err)
			return false
		}
		// A rebalancing classic group shows no topics, but still reads them.
		if topics := TopicsOf(&poll); len(topics) > 0 || len(poll.Members) == 0 {
			g.polls.topics = topics
		}
		if p.config.watching {
			g.fast.noteChange(p.now, &poll, last == nil)
		}
	} else {
		poll.Members = last.Members // shared, so that a repeat is known at a glance
	}
	g.groupType, g.polls.calledDead, g.polls.backoff = q.groupType, q.calledDead, backoff{}
	if q.calledDead && q.search == searchEverywhere {
		g.readings.commitCount = q.commits.count()
	}
	if changed || feedRepeat {
		g.polls.last = new(poll)
		p.sink.Feed(g.polls.last)
	}
	return true
}

func assignedIn(poll *input.Poll) (partitions int) {
	for _, m := range poll.Members {
		partitions += m.Assigned.Len()
	}
	return partitions
}
