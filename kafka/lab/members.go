package lab

import (
	"cmp"
	"context"
	"slices"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// member is a name in a group, and what the user wants of it.
type member struct {
	name string
	team *team
	// topics is its own subscription, or nil for the group's.
	topics []string
	from   Origin
	// process is its current life, or nil.
	process *process
	wanted  bool
	// resting is set between the two halves of a restart.
	resting bool
}

var errFull = refuse("The playground holds at most %d members", MaxMembers)

func (l *Lab) add(action Action) (errand, error) {
	teams, err := l.teamsFor(action)
	if err != nil {
		return nil, err
	}
	topics, err := l.topicNames(action.Topics)
	if err != nil {
		return nil, err
	}
	count, first := max(action.Count, 1), teams[0]
	switch m := first.member(action.Member); {
	case m != nil && m.wanted:
		return nil, refuse("%s is running already", m.name)
	case l.running()+count*len(teams) > MaxMembers:
		return nil, errFull
	case action.From.Place == AtOffset && first.running() > 0:
		return nil, refuse("Kafka lets a group's offsets be set only while it has no members")
	}
	names := []string{action.Member}
	if action.Member == "" {
		names = l.freshNames(count)
	}
	from := cmp.Or(action.From, first.plan.From)
	seeds := from.Place == AtOffset && first.running() == 0
	for _, t := range teams {
		if seeds {
			t.seeding++
		}
		t.forgetStopped()
		for _, name := range names {
			l.enlist(t, name, topics, action.From)
		}
		l.startWanted(t)
	}
	if !seeds {
		return nil, nil
	}
	if action.From.Place != AtOffset { // it is the group's, and so for all its topics
		topics = slices.Concat(topics, first.setup.Topics)
	}
	return l.seed(teams, topics, from), nil
}

// enlist wants a member: a new one, or one that was stopped, as it was before
// unless the action says otherwise.
func (l *Lab) enlist(t *team, name string, topics []string, from Origin) {
	m := t.member(name)
	if m == nil {
		m = &member{name: name, team: t}
		t.members, l.names[name] = append(t.members, m), true
	}
	if topics != nil {
		m.topics = topics
	}
	m.wanted, m.from = true, cmp.Or(from, m.from)
}

// seed commits an offset for the groups to start from, as Kafka's own tool would,
// and holds their members back until that is done.
func (l *Lab) seed(teams []*team, topics []string, from Origin) errand {
	setups := make([]group.Setup, len(teams))
	for i, t := range teams {
		if setups[i] = t.setup; topics != nil {
			setups[i].Topics = topics
		}
	}
	return func() (failure error) {
		for i, t := range teams {
			if err := l.admin.startAt(setups[i].Group, setups[i].Topics, from); err != nil {
				failure = failed("The offsets of group %s were not set: %v", setups[i].Group, err)
			}
			l.mu.Lock()
			t.seeding--
			l.startWanted(t)
			l.mu.Unlock()
		}
		return failure
	}
}

func (l *Lab) freshNames(count int) []string {
	var names []string
	for ; len(names) < count; l.named++ {
		if name := MemberName(l.named); !l.names[name] {
			names = append(names, name)
		}
	}
	return names
}

// crash kills a member between processing a message and noting that for its next
// commit, so that the message is sure to come again. One that is given no message
// is killed all the same.
func (l *Lab) crash(action Action) (errand, error) {
	teams, err := l.teamsFor(action)
	if err != nil {
		return nil, err
	}
	var caught []<-chan struct{}
	for _, t := range teams {
		if m, _ := t.find(action); m != nil && m.process != nil {
			caught = append(caught, m.process.haltAfterNext())
		}
	}
	return func() error {
		ctx, cancel := context.WithTimeout(l.ctx, crashPatience)
		defer cancel()
		for _, done := range caught {
			select {
			case <-done:
			case <-ctx.Done():
			}
		}
		action.Kind = Kill
		return l.Run(l.ctx, action)
	}, nil
}

func (l *Lab) doToMember(action Action) error {
	teams, err := l.teamsFor(action)
	for _, t := range teams {
		m, refused := t.find(action)
		if refused == nil {
			refused = l.doTo(m, action)
		}
		err = cmp.Or(err, refused)
	}
	return err
}

func (l *Lab) doTo(m *member, action Action) error {
	p, t, kind := m.process, m.team, action.Kind
	switch {
	case kind == Restart:
		return l.restart(m)
	case kind == Kill && t.setup.NextMode != "":
		return refuse("The mode is changing. Try again in a moment")
	case kind == Kill && p != nil:
		p.kill()
		l.noteDowned(m, true)
		m.process, m.wanted, m.resting = nil, false, false
	case !m.wanted:
		return refuse("%s is not running. Press r to start it again", m.name)
	case kind == Stop || kind == Kill:
		m.wanted = false
		l.noteDowned(m, t.setup.Static)
		if p != nil {
			p.stop(false)
		} else { // between two lives: call the restart off
			l.reporter.feed(group.Input{Report: &group.Report{Group: t.setup.Group, Member: m.name, Kind: group.ReportStopping}})
		}
	case p == nil || p.stopping.Err() != nil:
		return refuse("%s is restarting. Try again in a moment", m.name)
	case kind == Freeze:
		p.freeze(action.Turn.apply(p.wantFrozen.Load()))
	case kind == Slow:
		p.turnSlow(action.Turn)
	}
	return nil
}

// noteDowned makes m the one to restart for as long as it keeps its column, which
// is its whole session if the broker goes on listing it.
func (l *Lab) noteDowned(m *member, listed bool) {
	stays := l.config.RevokeTime + 2*time.Second
	if listed {
		stays += cmp.Or(l.session(m.team), stockConsumerSession)
	}
	m.team.downed, m.team.downedUntil = m, time.Now().Add(stays)
}

func (l *Lab) restart(m *member) error {
	if !m.wanted && l.running() >= MaxMembers {
		return errFull
	}
	m.wanted = true
	if m.process != nil && m.team.setup.NextMode == "" {
		m.resting = true
		m.process.stop(true)
	}
	l.startWanted(m.team)
	return nil
}

// startWanted starts every member that should be running and is not.
func (l *Lab) startWanted(t *team) {
	if l.closed || t.setup.NextMode != "" || t.seeding > 0 {
		return
	}
	for _, m := range t.members {
		if m.wanted && m.process == nil && !m.resting {
			l.start(m)
		}
	}
}

func (l *Lab) start(m *member) {
	t := m.team
	alive, die := context.WithCancel(l.ctx)
	p := &process{
		worker: &worker{
			name: m.name, group: t.setup.Group, timing: l.timing(),
			reporter: l.reporter, alive: alive, turn: make(chan struct{}, 1), leases: map[group.TP]*lease{},
		},
		settings: l.config.Settings, topics: m.topics, mode: t.setup.Mode, assignor: t.setup.Assignor,
		fromEnd: cmp.Or(m.from, t.plan.From).Place == End,
		dialer:  connect.NewDialer(alive), die: die, done: make(chan struct{}),
	}
	if p.topics == nil {
		p.topics = t.setup.Topics
	}
	p.topics = slices.Clone(p.topics) // a client library may sort it
	p.stopping, p.requestStop = context.WithCancel(alive)
	p.unhurried, p.hurry = context.WithCancel(alive)
	if t.setup.Static {
		p.instanceID = "instance-" + m.name
	}
	m.process = p
	p.report(group.Report{Kind: group.ReportStarted, InstanceID: p.instanceID, Session: l.session(t)})
	l.tasks.Go(func() { l.exited(m, p, p.run()) })
}

// exited runs when a process has closed its client.
func (l *Lab) exited(m *member, p *process, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer close(p.done)
	defer p.die()
	if m.process != p {
		return // it was killed
	}
	if failure != nil {
		p.report(group.Report{Kind: group.ReportFailed, Error: failure.Error()})
		m.wanted, m.resting = false, false
	}
	p.report(group.Report{Kind: group.ReportStopped})
	m.process = nil
	if m.resting {
		l.tasks.Go(func() {
			sleep(l.ctx, downtime)
			l.mu.Lock()
			defer l.mu.Unlock()
			m.resting = false
			l.startWanted(m.team)
		})
	}
	l.startWanted(m.team)
}

// session is the session timeout of a member started now, or zero if unknown.
func (l *Lab) session(t *team) time.Duration {
	if t.setup.Mode.Protocol() == group.Consumer {
		return l.admin.consumerSession
	}
	return l.timing().session
}

// MemberName is the name of the nth member: A to Z, then AA, AB and so on.
func MemberName(n int) string {
	name := string(rune('A' + n%26))
	if n >= 26 {
		return MemberName(n/26-1) + name
	}
	return name
}
