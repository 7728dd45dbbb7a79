package lab

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
)

// leavePatience is how long members get to leave cleanly when the run ends.
const leavePatience = 500 * time.Millisecond

// Lab is a running playground.
type Lab struct {
	config   Config
	admin    *admin
	reporter *reporter
	producer *producer
	// ctx ends everything: it is the parent of every member's life.
	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu      sync.Mutex
	setup   group.Setup
	members []*member // oldest first
	named   int
	// downed is the member last stopped or killed.
	downed      *member
	downedUntil time.Time
	// partitions is the topic's size, and wanted what it is being grown to.
	partitions, wanted int
	closed             bool
}

// member is a name, and what the user wants of it.
type member struct {
	name string
	// process is its current life, or nil.
	process *process
	wanted  bool
	// resting is set between the two halves of a restart.
	resting bool
}

// Start prepares the topic and the group, then starts the producer and the
// first members. The context bounds the start only.
func Start(ctx context.Context, config Config, sink group.Sink) (*Lab, error) {
	l := &Lab{config: config, reporter: &reporter{sink: sink}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, l.cancel)()
	l.admin = newAdmin(l.ctx, &l.config)
	var err error
	if l.partitions, err = l.admin.prepare(); err == nil {
		l.producer, err = newProducer(l.ctx, &l.config, l.reporter)
	}
	if err != nil {
		l.cancel()
		_ = l.admin.tidy(nil) // the first error is the one to tell
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wanted = l.partitions
	l.setup = group.Setup{
		Broker: strings.Join(config.Settings.Brokers, ","), Embedded: config.Embedded, Topics: []string{config.Topic},
		Rate: config.Rate, RevokeTime: config.RevokeTime,
	}
	for range config.Consumers {
		l.members = append(l.members, l.newMember())
	}
	l.enterGroup(config.Group, config.Mode)
	l.tasks.Go(func() { l.producer.run(l.ctx) })
	return l, nil
}

// Close stops everything and removes what the lab made on a broker that lives
// on. It takes under two seconds, and its error says what was left behind.
func (l *Lab) Close() error {
	l.reporter.mute()
	l.mu.Lock()
	l.closed = true
	l.config.OnGroup("")
	var leaving []*process
	if l.admin.borrowsGroup() {
		// Its commits outlive the run, so they are worth a moment.
		leaving = l.stopAll()
		for _, p := range leaving {
			p.hurry()
		}
	}
	named := l.named
	l.mu.Unlock()
	awaitExit(leaving, leavePatience)
	l.cancel()

	ours := map[string]bool{}
	for n := range named {
		ours[memberName(n)] = true
	}
	return l.admin.tidy(ours)
}

// Wait returns once the goroutines of a closed lab have ended, which a client
// library's retries can drag out for longer than a user should wait.
func (l *Lab) Wait() { l.tasks.Wait() }

func (l *Lab) newMember() *member {
	l.named++
	return &member{name: memberName(l.named - 1), wanted: true}
}

// enterGroup points the lab at a group and starts the members in it.
func (l *Lab) enterGroup(name string, mode group.Mode) {
	l.setup.Replaces, l.setup.Group = l.setup.Group, name
	l.setup.Mode, l.setup.NextMode, l.setup.Assignor = mode, "", l.config.assignor(mode)
	l.setup.Static = l.config.Static || mode == group.ModeStatic
	l.publishSetup()
	l.startWanted()
	l.config.OnGroup(name)
}

func (l *Lab) publishSetup() {
	l.reporter.feed(group.Input{Setup: new(l.setup)})
}

// startWanted starts every member that should be running and is not.
func (l *Lab) startWanted() {
	if l.closed || l.setup.NextMode != "" {
		return
	}
	for _, m := range l.members {
		if m.wanted && m.process == nil && !m.resting {
			l.start(m)
		}
	}
}

func (l *Lab) start(m *member) {
	alive, die := context.WithCancel(l.ctx)
	p := &process{
		worker: &worker{
			name: m.name, group: l.setup.Group, timing: l.config.timing(l.running(), l.partitions),
			reporter: l.reporter, alive: alive, turn: make(chan struct{}, 1), leases: map[group.TP]*lease{},
		},
		settings: l.config.Settings, topic: l.config.Topic, mode: l.setup.Mode, assignor: l.setup.Assignor,
		dialer: connect.NewDialer(alive), die: die, done: make(chan struct{}),
	}
	p.stopping, p.requestStop = context.WithCancel(alive)
	p.unhurried, p.hurry = context.WithCancel(alive)
	if l.setup.Static {
		p.instanceID = "instance-" + m.name
	}
	m.process = p
	p.report(group.Report{Kind: group.ReportStarted, InstanceID: p.instanceID, Session: l.session()})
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
			l.startWanted()
		})
	}
	l.startWanted()
}

// session is the session timeout of a member started now, or zero if unknown.
func (l *Lab) session() time.Duration {
	if l.setup.Mode.Protocol() == group.Consumer {
		return l.admin.consumerSession
	}
	return l.config.timing(l.running(), l.partitions).session
}

func (l *Lab) running() int {
	n := 0
	for _, m := range l.members {
		if m.wanted {
			n++
		}
	}
	return n
}

// stopAll asks every process to stop, and leaves what is wanted as it is.
func (l *Lab) stopAll() []*process {
	var stopped []*process
	for _, m := range l.members {
		if m.process != nil {
			m.process.stop(false)
			stopped = append(stopped, m.process)
		}
	}
	return stopped
}

// forgetStopped bounds how many stopped members are kept for restarting.
func (l *Lab) forgetStopped() {
	excess := len(l.members) - 2*MaxMembers
	l.members = slices.DeleteFunc(l.members, func(m *member) bool {
		forget := excess > 0 && !m.wanted && m.process == nil
		if forget {
			excess--
		}
		return forget
	})
}

func awaitExit(processes []*process, patience time.Duration) {
	deadline := time.After(patience)
	for _, p := range processes {
		select {
		case <-p.done:
		case <-deadline:
			return
		}
	}
}
