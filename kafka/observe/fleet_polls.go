package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

const (
	// settledFor is how long a group that has settled is still polled at the full rate. A
	// cooperative group's second round comes within a heartbeat.
	settledFor = 3500 * time.Millisecond
	// examineInterval is how often a group is checked for having begun to read a chosen topic.
	examineInterval = 30 * time.Second
	// sweepSize is how many groups are described in one request.
	sweepSize = 1000
)

// brokerPoller lists and describes the groups of one coordinator.
type brokerPoller struct {
	fleet *Fleet
	node  node
	stop  context.CancelFunc
	// asked is set once it has been asked for its groups. Fleet.mu guards both.
	asked     bool
	listError error

	listedAt, sweptAt time.Time
}

// question is one group in a request, and the answer about it.
type question struct {
	*entry
	group *followed
	// seek allows a search among the other types of group, if it is not found.
	seek, admitted bool
}

func (f *Fleet) startPoller(ctx context.Context, n node) *brokerPoller {
	ctx, stop := context.WithCancel(ctx)
	b := &brokerPoller{fleet: f, node: n, stop: stop}
	f.observer.loops.Go(func() {
		f.observer.repeat(ctx, loop{interval: &f.config.Interval, poll: b.poll, failed: b.failed})
	})
	return b
}

func (b *brokerPoller) poll(t turn) error {
	f := b.fleet
	t.client.prefer(b.node.address)
	round := time.Since(b.sweptAt) > f.config.QuietInterval-f.config.Interval/2
	began := time.Now()
	if round && time.Since(b.listedAt) >= f.listEvery()-f.config.Interval/2 {
		if err := b.list(t.client); err != nil {
			return err
		}
		b.listedAt = began
	}
	questions := b.questions(round)
	asked, _ := f.observer.suspensions.look()
	var err error
	if len(questions) > 0 {
		_, err = ask(t.client, b.node.address, func(broker *sarama.Broker) (struct{}, error) {
			return struct{}{}, b.describe(t.client, broker, questions)
		})
	}
	if f.observer.suspensions.since(t.asked) {
		return errSuspended
	}
	if err != nil {
		b.listedAt, b.sweptAt = time.Time{}, time.Time{} // it may come back with other groups
		return err
	}
	if round {
		b.sweptAt = began
	}
	b.tell(questions, asked, round)
	return nil
}

// list takes over the groups that the broker says are its own.
func (b *brokerPoller) list(c *Client) error {
	response, err := c.listOn(mainLane, b.node.address)
	if _, refused := errors.AsType[sarama.KError](err); response == nil && !refused {
		return err
	}
	f := b.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	if b.asked, b.listError = true, err; response != nil {
		c.decodings.deleteIf(func(name string) bool { _, listed := response.Groups[name]; return !listed })
		b.listError = nil // what it is still loading comes with the next list
		for name, protocolType := range response.Groups {
			g := cmp.Or(f.groups[name], f.groups[f.labels[name]], f.groups[Label(name)])
			if g == nil && f.config.matches(name) {
				g = f.follow(Label(name), name)
			}
			if g != nil {
				g.name, g.coordinator, g.listedAt = name, b.node, time.Now()
				g.groupType = listingOf(name, protocolType, response.GroupsData[name]).Type
			}
		}
	}
	f.tellRoster()
	return nil
}

// failed tells that the broker does not answer, or is slow to.
func (b *brokerPoller) failed(err error) {
	f := b.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	b.asked, b.listError = true, err
	_, slow := errors.AsType[slowError](err)
	for _, g := range f.groups {
		if g.coordinator != b.node {
			continue
		}
		if f.fail(g, err); !slow {
			g.doubt.raise()
			g.offsets.doubt.raise()
		}
	}
	f.tellRoster()
}

// questions are about all the broker's groups in a round, and between rounds about those
// that are open or changing.
func (b *brokerPoller) questions(round bool) (questions []question) {
	f, now := b.fleet, time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	paid := map[string]bool{} // the types for which a request will be sent
	for _, g := range f.candidates(round) {
		switch {
		case g.coordinator != b.node:
			continue
		case !g.admitted:
			if !round || len(f.config.Topics) == 0 || now.Sub(g.examinedAt) < examineInterval {
				continue
			}
		case round || g.label == f.opened:
		case !g.changing(now) || !paid[g.groupType] && !f.extra.AllowN(now, 1):
			continue
		}
		paid[g.groupType] = true
		// One that was Dead before is found by the next list, if it comes back.
		mayExist := g.last == nil || g.last.State != input.StateDead || g.listedAt.After(g.soughtAt)
		seek := mayExist && now.Sub(g.soughtAt) > relistInterval
		questions = append(questions, question{g.entry(), g, seek, g.admitted})
	}
	return questions
}

func (g *followed) entry() *entry {
	return &entry{Listing: &group.Listing{Name: g.name, Type: g.groupType}}
}

// changing reports whether the group is likely to change again at any moment.
func (g *followed) changing(now time.Time) bool {
	since := now.Sub(g.changedAt)
	return !g.failing && (since < settledFor || since < hurryAfterChange && slices.Contains(rebalancingStates, g.last.State))
}

// describe answers the questions, and returns only an error that concerns the broker.
func (b *brokerPoller) describe(c *Client, broker *sarama.Broker, questions []question) error {
	byName, byType := make(map[string]*entry, len(questions)), map[string][]string{}
	for _, q := range questions {
		q.described, q.err = nil, nil
		byName[q.Name], byType[q.Type] = q.entry, append(byType[q.Type], q.Name)
	}
	for groupType, names := range byType {
		for batch := range slices.Chunk(names, sweepSize) {
			err := c.describeBatch(broker, groupType, batch, func(name string, described *group.Description, err error) {
				if e := byName[name]; e != nil {
					e.described, e.err = described, err
				}
			})
			if err != nil && !errors.Is(err, sarama.ErrUnsupportedVersion) {
				return err
			}
		}
	}
	var examined []*entry
	for _, q := range questions {
		if q.missed() && q.seek { // it has changed its type, or gone
			c.coordinators.set(q.Name, b.node)
			q.described, q.err = c.describe(q.Name)
			c.coordinators.delete(q.Name)
			c.memories.delete(q.Name)
		}
		if !q.admitted && q.described != nil {
			examined = append(examined, q.entry)
		}
	}
	if len(examined) == 0 {
		return nil
	}
	return c.readCommits(broker, examined)
}

// missed reports whether the API for the group's last known type did not have it.
func (q question) missed() bool {
	return q.described == nil && (q.err == nil || absent(q.err)) || q.described != nil && q.described.State == input.StateDead
}

// tell feeds what has changed, and then which groups were described.
func (b *brokerPoller) tell(questions []question, asked time.Duration, round bool) {
	f := b.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	var swept []string
	examined := false
	for _, q := range questions {
		g := q.group
		wasDead := g.last != nil && g.last.State == input.StateDead
		switch {
		case f.groups[g.label] != g || g.coordinator != b.node: // it has moved, or was dropped
		case !q.admitted:
			if q.described != nil && q.err == nil {
				g.topics = q.topics()
			}
			if examined = true; !Passing(q.err) {
				g.examinedAt = time.Now()
			}
		case q.missed() && !q.seek && (!wasDead || q.described == nil):
		case b.believe(q, asked, !round):
			swept = append(swept, g.label)
		}
	}
	if round && len(swept) > 0 {
		slices.Sort(swept) // a recording leaves out a list that is the same as the last
		f.observer.sink.Feed(&input.Sweep{Coordinator: b.node.id, Asked: asked, Groups: swept})
	}
	if examined {
		f.tellRoster()
	}
}

// believe takes one answer, and feeds it if it is news or is wanted anyway.
func (b *brokerPoller) believe(q question, asked time.Duration, always bool) bool {
	f, g, now := b.fleet, q.group, time.Now()
	if q.missed() || errors.Is(q.err, errUnknownType) {
		g.soughtAt = now
	}
	same := q.err == nil && g.last != nil && q.labelled().Same(g.last)
	err := g.doubt.check(q.err, func() bool { return g.last == nil || len(g.last.Members) == 0 || same })
	if err == nil && !same {
		err = f.charge(g, max(g.partitions, assignedIn(&q.described.Poll)))
	}
	if err != nil {
		f.fail(g, err)
		return false
	}
	g.groupType, g.failing, g.trouble, g.answeredAt = q.described.Type(), false, "", now
	if same && !always {
		return true
	}
	poll := *q.labelled()
	if poll.Asked = asked; same {
		poll.Members = g.last.Members
	} else {
		if g.last != nil || slices.Contains(rebalancingStates, poll.State) {
			g.changedAt = now
		}
		// A rebalancing classic group shows no topics, but still reads them.
		if topics := TopicsOf(&poll); len(topics) > 0 || len(poll.Members) == 0 {
			g.topics = topics
		}
		g.offsets.hurry.sawPoll(now, &poll, g.last)
		f.lively[g.label] = g
	}
	g.last = &poll
	f.observer.sink.Feed(&poll)
	return true
}

func (q question) labelled() *input.Poll {
	q.described.Group = q.group.label
	return &q.described.Poll
}

func assignedIn(poll *input.Poll) (partitions int) {
	for _, m := range poll.Members {
		partitions += m.Assigned.Len()
	}
	return partitions
}
