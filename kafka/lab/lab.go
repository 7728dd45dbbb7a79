package lab

import (
	"context"
	"fmt"
	"sync"
	"time"

	"partiscope/kafka/input"
)

// leaveTimeout is how long members get to leave cleanly when the run ends.
const leaveTimeout = 500 * time.Millisecond

// Lab is a running playground.
type Lab struct {
	config    Config
	host      *host
	admin     *admin
	footprint *footprint
	features  brokerFeatures
	reporter  *reporter
	producer  *producer
	// ctx ends everything: it is the parent of every member's context.
	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu      sync.Mutex
	topics  []*topic
	groups  []*labGroup
	readers []*reader
	rate    int
	keys    Keys
	// maxWeight is lower in tests.
	maxWeight int
	// poisons counts the poison messages asked for.
	poisons int
	// names has every member's name so far, and groupNames the first names of
	// the groups, with those still being added.
	names, groupNames          map[string]bool
	membersNamed, readersNamed int
	// stopObserving ends the polling of the logs.
	stopObserving func()
	closed        bool
}

// Start runs config on its brokers or, if it names none, on an embedded broker that
// listens on listen. Everything that happens is fed to sink. The context bounds the start only.
// An error may wrap a LeftBehind.
func Start(ctx context.Context, config Config, listen string, sink input.Sink) (*Lab, error) {
	host, err := openHost(ctx, &config, listen, sink)
	if err != nil {
		return nil, err
	}
	config.Settings, config.embedded = host.settings, host.broker != nil
	l := &Lab{
		config: config, host: host, footprint: host.footprint, reporter: &reporter{sink: sink}, rate: config.Rate, keys: config.Keys, maxWeight: maxWeight,
		names: map[string]bool{}, groupNames: map[string]bool{}, stopObserving: func() {},
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, l.cancel)()
	l.admin = &admin{ctx: l.ctx, config: &l.config, footprint: l.footprint}
	if err := l.open(); err != nil {
		if left := l.Close(); left != nil {
			err = fmt.Errorf("%w; %w", err, left)
		}
		return nil, err
	}
	return l, nil
}

func (l *Lab) open() (err error) {
	if err := l.config.Check(); err != nil {
		return err
	}
	if l.topics, l.features, err = l.admin.prepare(l.checkOpening); err != nil {
		return err
	}
	if l.producer, err = newProducer(l.ctx, &l.config, l.reporter, l.footprint, Stretch(l.partitions())); err != nil {
		return err
	}
	l.tasks.Go(func() { l.producer.run(l.ctx) })
	for _, plan := range l.config.Groups {
		l.newGroup(plan)
	}
	l.noteUnfairTiming()
	l.followTopics()
	for _, action := range l.config.Opening {
		if err := l.Run(l.ctx, action); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range l.groups {
		l.observe(g)
	}
	l.producer.rate.Store(int64(l.rate))
	return nil
}

// checkOpening refuses an opening action on a log, or too many members, before any action has been done.
func (l *Lab) checkOpening(topics []*topic) error {
	l.topics = topics
	for _, action := range l.config.Opening {
		if action.Kind == Read || action.Kind == Delete || action.Kind == Poison {
			if _, err := l.logFor(action); err != nil {
				return err
			}
		}
	}
	return l.checkOpeningWeight()
}

// Close stops everything. On a real broker it then removes what the lab made and nobody
// else uses. Its error is a LeftBehind.
func (l *Lab) Close() error {
	l.host.muteTap()
	defer l.host.closeBroker()
	l.reporter.mute()
	l.mu.Lock()
	l.closed = true
	l.stopObserving()
	var leaving []*process
	for _, g := range l.groups {
		g.stopObserving()
		if !l.footprint.createdGroup(g.setup.Group) {
			// Its commits outlive the run, so its members get to stop cleanly.
			leaving = append(leaving, g.stopAll()...)
		}
	}
	for _, p := range leaving {
		p.skipRevokeTime()
	}
	l.mu.Unlock()
	awaitExit(leaving, leaveTimeout)
	l.cancel()
	return l.admin.cleanUp()
}

// Wait returns once the goroutines of a closed lab have ended, which a client
// library's retries can drag out for longer than a user should wait.
func (l *Lab) Wait() { l.tasks.Wait() }

func (l *Lab) running() int {
	n := 0
	for _, g := range l.groups {
		n += g.running()
	}
	return n
}

func (l *Lab) timing() timing { return l.config.timing(l.running(), l.partitions()) }

// stopTimeout is how long a member may take to stop cleanly.
func (l *Lab) stopTimeout() time.Duration {
	return l.timing().session + l.config.RevokeTime + slowRevoke + time.Second
}

func awaitExit(processes []*process, timeout time.Duration) {
	deadline := time.After(timeout)
	for _, p := range processes {
		select {
		case <-p.done:
		case <-deadline:
			return
		}
	}
}
