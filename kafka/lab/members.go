package lab

import (
	"cmp"
	"context"
	"slices"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
)

// member is a name in a group, and what the user wants of it.
type member struct {
	name  string
	group *labGroup
	// topics is its own subscription, or nil for the group's.
	topics []string
	from   Origin
	// process is its running client, or nil.
	process *process
	// wanted means that it should be running.
	wanted bool
	// restarting is set between the two halves of a restart.
	restarting bool
	// failure is why the broker would not have its last process.
	failure error
}

var errFull = refuse("The playground holds at most %d members", MaxMembers)

func (l *Lab) add(action Action) (brokerCall, error) {
	groups, err := l.groupsFor(action)
	if err != nil {
		return nil, err
	}
	topics, err := l.topicNames(action.Topics)
	if err != nil {
		return nil, err
	}
	count, first := max(action.Count, 1), groups[0]
	// A share consumer has no auto.offset.reset, so any origin but the group's takes a start offset.
	ownOrigin := first.setup.Mode == input.ModeShare && action.From != Origin{} && action.From != cmp.Or(first.plan.From, Origin{Place: Beginning})
	switch m := first.member(action.Member); {
	case m != nil && m.wanted:
		return nil, refuse("%s is running already", m.name)
	case l.running()+count*len(groups) > MaxMembers:
		return nil, errFull
	case ownOrigin && first.running() > 0:
		return nil, errShareFrom
	case action.From.Place == AtOffset && first.running() > 0:
		return nil, refuse("Kafka lets a group's offsets be set only while it has no members")
	}
	if err := l.checkAdding(groups, action); err != nil {
		return nil, err
	}
	names := []string{action.Member}
	if action.Member == "" {
		names = l.freshNames(count)
	}
	from := cmp.Or(action.From, first.plan.From)
	setsOffsets := (from.Place == AtOffset || ownOrigin) && first.running() == 0
	for _, g := range groups {
		if setsOffsets {
			g.settingOffsets++
		}
		g.forgetStopped()
		for _, name := range names {
			l.wantMember(g, name, topics, action.From)
		}
		l.startWanted(g)
	}
	if !setsOffsets {
		return nil, nil
	}
	if action.From.Place != AtOffset { // it is the group's, and so for all its topics
		topics = slices.Concat(topics, first.setup.Topics)
	}
	return l.setOffsets(groups, topics, from), nil
}

// wantMember marks a member to be started. One that was stopped keeps its topics
// and its origin, unless new ones are given.
func (l *Lab) wantMember(g *labGroup, name string, topics []string, from Origin) {
	m := g.member(name)
	if m == nil {
		m = &member{name: name, group: g}
		g.members, l.names[name] = append(g.members, m), true
	}
	if topics != nil {
		m.topics = topics
	}
	m.wanted, m.from = true, cmp.Or(from, m.from)
}

// setOffsets commits an offset for the groups to start from, as Kafka's own tool would,
// and holds their members back until that is done.
func (l *Lab) setOffsets(groups []*labGroup, topics []string, from Origin) brokerCall {
	setups := make([]input.Setup, len(groups))
	for i, g := range groups {
		setups[i] = g.setup
		if topics != nil {
			setups[i].Topics = topics
		}
	}
	return func() (failure error) {
		for i, g := range groups {
			if err := l.admin.startAt(setups[i], from); err != nil {
				failure = failed("The offsets of group %s were not set: %v", setups[i].Group, err)
			}
			l.mu.Lock()
			g.settingOffsets--
			l.startWanted(g)
			l.mu.Unlock()
		}
		return failure
	}
}

func (l *Lab) freshNames(count int) []string {
	var names []string
	for ; len(names) < count; l.membersNamed++ {
		if name := MemberName(l.membersNamed); !l.names[name] {
			names = append(names, name)
		}
	}
	return names
}

// crash kills a member between processing a message and noting that for its next
// commit, so that the message is sure to come again. If it commits first, the kill
// comes between the commit and the work, and the message is sure to be lost. One that is given no message
// is killed all the same.
func (l *Lab) crash(action Action) (brokerCall, error) {
	groups, err := l.groupsFor(action)
	if err != nil {
		return nil, err
	}
	var caught []<-chan struct{}
	for _, g := range groups {
		if m, _ := g.find(action); m != nil && m.process != nil {
			caught = append(caught, m.process.haltAfterNext())
		}
	}
	return func() error {
		ctx, cancel := context.WithTimeout(l.ctx, crashTimeout)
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
	groups, err := l.groupsFor(action)
	for _, g := range groups {
		m, refused := g.find(action)
		if refused == nil {
			refused = l.doTo(m, action)
		}
		err = cmp.Or(err, refused)
	}
	return err
}

func (l *Lab) doTo(m *member, action Action) error {
	p, g, kind := m.process, m.group, action.Kind
	switch {
	case kind == Restart:
		return l.restart(m)
	case kind == Kill && g.setup.ChangingMode():
		return errChangingMode
	case kind == Kill && p != nil && l.killAtWork(m):
	case kind == Kill && p != nil:
		p.kill()
		l.noteStopped(m, true)
		m.process, m.wanted, m.restarting = nil, false, false
	case !m.wanted:
		return Refusal(m.name) + errNotRunning
	case kind == Stop || kind == Kill:
		m.wanted = false
		l.noteStopped(m, g.setup.Static)
		if p != nil {
			p.stop(false)
		} else { // in the middle of a restart: cancel it
			l.reporter.feed(&input.Report{Group: g.setup.Group, Member: m.name, Kind: input.ReportStopping})
		}
	case p == nil || p.stopping.Err() != nil:
		return refuse("%s is restarting. Try again in a moment", m.name)
	case kind == Freeze:
		p.freeze(action.Turn.apply(p.wantFrozen.Load()))
	case kind == Slow:
		p.turnSlow(action.Turn)
	default:
		return unhandled(kind)
	}
	return nil
}

// noteStopped makes m the one to restart for as long as it keeps its column, which
// is its whole session if the broker goes on listing it.
func (l *Lab) noteStopped(m *member, listed bool) {
	stays := l.config.RevokeTime + 2*time.Second
	if listed {
		stays += cmp.Or(l.session(m.group), stockConsumerSession)
	}
	m.group.lastStopped, m.group.lastStoppedUntil = m, time.Now().Add(stays)
}

func (l *Lab) restart(m *member) error {
	if !m.wanted {
		if l.running() >= MaxMembers {
			return errFull
		}
		if err := l.checkAdding([]*labGroup{m.group}, Action{Member: m.name}); err != nil {
			return err
		}
	}
	m.wanted = true
	if m.process != nil && !m.process.dying && !m.group.setup.ChangingMode() {
		m.restarting = true
		m.process.stop(true)
	}
	l.startWanted(m.group)
	return nil
}

// startWanted starts every member that should be running and is not.
func (l *Lab) startWanted(g *labGroup) {
	if l.closed || g.setup.ChangingMode() || g.settingOffsets > 0 {
		return
	}
	for _, m := range g.members {
		if m.wanted && m.process == nil && !m.restarting {
			l.start(m)
		}
	}
}

func (l *Lab) start(m *member) {
	topics := m.topics
	if topics == nil {
		topics = m.group.setup.Topics
	}
	p := l.newProcess(m, m.group.build, topics, l.timing())
	started := input.Report{
		Kind: input.ReportStarted, InstanceID: p.instanceID, Mode: p.mode,
		Session: l.session(m.group), Heartbeat: p.timing.heartbeat, PollInterval: p.timing.poll, CommitInterval: p.timing.commit,
	}
	if p.mode.Protocol() == input.Consumer {
		started.Heartbeat = l.features.timing.heartbeat
	}
	if p.commitFirst {
		started.CommitInterval = 0
	}
	if p.mode == input.ModeShare {
		started.Heartbeat, started.CommitInterval, started.RecordLock = l.features.timing.share.heartbeat, 0, l.features.timing.share.lock
	}
	p.report(started)
	l.launch(m, p)
}

func (l *Lab) newProcess(m *member, b build, topics []string, t timing) *process {
	g := m.group
	if b.mode == input.ModeShare {
		t.poll = 0 // the lock on a record is what limits a hang
	}
	alive, die := context.WithCancel(l.ctx)
	p := &process{
		worker: &worker{
			name: m.name, group: g.setup.Group, timing: t, build: b, commitFirst: g.setup.CommitFirst,
			reporter: l.reporter, alive: alive, busy: make(chan struct{}, 1), hung: make(chan struct{}, 1), leases: map[input.TopicPartition]*lease{},
		},
		settings: l.config.Settings, footprint: l.footprint, topics: topics, fromEnd: cmp.Or(m.from, g.plan.From).Place == End,
		dialer: connect.NewDialer(alive), die: die, done: make(chan struct{}),
	}
	p.stopping, p.requestStop = context.WithCancel(alive)
	p.revokeWait, p.skipRevokeTime = context.WithCancel(alive)
	if b.static {
		p.instanceID = "instance-" + m.name
		if !l.footprint.createdGroup(p.group) {
			// A member of a borrowed group that had the same id would be fenced.
			p.instanceID += "-" + l.footprint.stamp
		}
	}
	p.dialer.Tap(l.host.tapProcess(p))
	return p
}

func (l *Lab) launch(m *member, p *process) {
	m.process, m.failure = p, nil
	l.tasks.Go(func() { l.exited(m, p, p.run()) })
	if p.timing.poll > 0 {
		l.tasks.Go(func() { l.watchPolls(m, p) })
	}
}

// exited runs when a process has closed its client.
func (l *Lab) exited(m *member, p *process, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer close(p.done)
	defer p.die()
	if m.process != p {
		return // it was killed, or its poll interval passed
	}
	p.mu.Lock()
	p.dropInHand()
	p.mu.Unlock()
	if failure != nil {
		p.report(input.Report{Kind: input.ReportFailed, Error: failure.Error()})
		m.wanted, m.restarting, m.failure = false, false, failure
	}
	p.report(input.Report{Kind: input.ReportStopped})
	m.process = nil
	if m.restarting {
		l.tasks.Go(func() {
			sleep(l.ctx, downtime)
			l.mu.Lock()
			defer l.mu.Unlock()
			m.restarting = false
			l.startWanted(m.group)
		})
	}
	l.startWanted(m.group)
}

// session is the session timeout of a member started now, or zero if unknown.
func (l *Lab) session(g *labGroup) time.Duration {
	switch {
	case g.setup.Mode == input.ModeShare:
		return l.features.timing.share.session
	case g.setup.Mode.Protocol() == input.Consumer:
		return l.features.timing.session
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
