package lab

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/observe"
)

// process is one run of a member's client, from its start to its stop or kill.
type process struct {
	*worker
	settings   connect.Settings
	topics     []string
	fromEnd    bool // where the group has no commit
	mode       group.Mode
	assignor   string
	instanceID string

	// dialer is severed when the worker's alive context ends.
	dialer *connect.Dialer
	die    context.CancelFunc
	// stopping ends when a clean stop is asked for, or on death.
	stopping    context.Context
	requestStop context.CancelFunc
	// done is closed once its client is.
	done chan struct{}

	// wantFrozen is what was last asked for. A thaw takes a round trip.
	wantFrozen atomic.Bool
	thawing    sync.Mutex
}

// run consumes until the member is stopped or killed. An error means that the
// broker will not have it.
func (p *process) run() error {
	if p.mode.Protocol() == group.Consumer {
		return runConsumer(p)
	}
	return runClassic(p)
}

// stop leaves the group cleanly: revoke, commit, say goodbye.
func (p *process) stop(restart bool) {
	kind := group.ReportStopping
	if restart {
		kind = group.ReportRestarting
	}
	p.halt()
	p.report(group.Report{Kind: kind})
	p.freeze(false)
	p.requestStop()
}

// kill cuts the member off: no commit and no LeaveGroup reach the broker, and
// the callbacks that its library fires while closing are not reported.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report(group.Report{Kind: group.ReportKilled})
	p.die()
}

func (p *process) freeze(frozen bool) {
	if p.wantFrozen.Swap(frozen) == frozen {
		return
	}
	if frozen {
		p.setFrozen(true)
		return
	}
	go p.thaw()
}

// thaw first asks the broker whether the member was evicted meanwhile. Neither
// library can say so while one of its callbacks is blocked, and the member must
// not go on with, or claim to revoke, partitions that others now own.
func (p *process) thaw() {
	p.thawing.Lock()
	defer p.thawing.Unlock()
	p.mu.Lock()
	id := p.memberID
	p.mu.Unlock()
	client := observe.NewClient(p.alive, p.settings)
	defer client.Close()
	poll, err := client.Describe(p.group)
	if p.wantFrozen.Load() {
		return
	}
	if err == nil && !slices.ContainsFunc(poll.Members, func(m group.PolledMember) bool { return m.ID == id }) {
		p.lose()
	}
	p.setFrozen(false)
	if p.wantFrozen.Load() { // frozen again since the check above
		p.setFrozen(true)
	}
}
