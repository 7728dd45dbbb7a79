package lab

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// ActionKind is something that can be done in a playground.
type ActionKind int

// The actions. Freeze and Slow undo themselves when done again.
const (
	Add ActionKind = iota
	Stop
	Kill
	Freeze
	Slow
	Restart
	NextMode
	AddPartition
	RateUp
	RateDown
	SetRate
	Produce
)

// OnMember reports whether the action is done to a member.
func (k ActionKind) OnMember() bool { return Stop <= k && k <= Restart }

// Action is one request to the lab.
type Action struct {
	Kind ActionKind
	// Member is whom it is done to. Empty means the newest running member or,
	// for Restart, one that was just stopped or killed.
	Member string
	// Rate is for SetRate, and Key and Value are for Produce.
	Rate       int
	Key, Value string
}

// Do starts an action and returns at once. One that cannot be done becomes a
// notice that says why.
func (l *Lab) Do(action Action) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	if err := l.do(action); err != nil {
		l.reporter.notice("%v.", err)
	}
}

func (l *Lab) do(action Action) error {
	switch action.Kind {
	case Add:
		return l.add()
	case NextMode:
		return l.nextMode()
	case AddPartition:
		return l.addPartition()
	case RateUp:
		at, _ := slices.BinarySearch(rates, l.setup.Rate+1)
		l.setRate(rates[min(at, len(rates)-1)])
	case RateDown:
		at, _ := slices.BinarySearch(rates, l.setup.Rate)
		l.setRate(rates[max(at-1, 0)])
	case SetRate:
		l.setRate(min(max(action.Rate, 0), MaxRate))
	case Produce:
		select {
		case l.producer.typed <- action:
		default:
			return refuse("Your message was not sent: the producer is stuck")
		}
	default:
		m, err := l.find(action)
		if err != nil {
			return err
		}
		return l.doTo(m, action.Kind)
	}
	return nil
}

// refusal is a sentence that tells the user why an action was not done.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

var errFull = refuse("The playground holds at most %d members", MaxMembers)

func (l *Lab) find(action Action) (*member, error) {
	if m := l.downed; action.Kind == Restart && action.Member == "" && m != nil && !m.wanted && time.Now().Before(l.downedUntil) {
		return m, nil
	}
	for _, m := range slices.Backward(l.members) {
		if m.name == action.Member || action.Member == "" && m.wanted {
			return m, nil
		}
	}
	switch {
	case action.Member != "":
		return nil, refuse("%s runs outside partiscope, so only its own process can do that", action.Member)
	case action.Kind == Restart && len(l.members) > 0:
		return l.members[len(l.members)-1], nil
	}
	return nil, refuse("No member is running. Press a to add one")
}

func (l *Lab) add() error {
	if l.running() >= MaxMembers {
		return errFull
	}
	l.forgetStopped()
	l.members = append(l.members, l.newMember())
	l.startWanted()
	return nil
}

func (l *Lab) doTo(m *member, kind ActionKind) error {
	p := m.process
	switch {
	case kind == Restart:
		return l.restart(m)
	case kind == Kill && l.setup.NextMode != "":
		return refuse("The mode is changing. Try again in a moment")
	case kind == Kill && p != nil:
		p.kill()
		l.noteDowned(m, true)
		m.process, m.wanted, m.resting = nil, false, false
	case !m.wanted:
		return refuse("%s is not running. Press r to start it again", m.name)
	case kind == Stop || kind == Kill:
		m.wanted = false
		l.noteDowned(m, l.setup.Static)
		if p != nil {
			p.stop(false)
		} else { // between two lives: call the restart off
			l.reporter.feed(group.Input{Report: &group.Report{Group: l.setup.Group, Member: m.name, Kind: group.ReportStopping}})
		}
	case p == nil || p.stopping.Err() != nil:
		return refuse("%s is restarting. Try again in a moment", m.name)
	case kind == Freeze:
		p.freeze(!p.wantFrozen.Load())
	case kind == Slow:
		p.toggleSlow()
	}
	return nil
}

// noteDowned makes m the one to restart for as long as it keeps its column, which
// is its whole session if the broker goes on listing it.
func (l *Lab) noteDowned(m *member, listed bool) {
	stays := l.config.RevokeTime + 2*time.Second
	if listed {
		stays += cmp.Or(l.session(), stockConsumerSession)
	}
	l.downed, l.downedUntil = m, time.Now().Add(stays)
}

func (l *Lab) restart(m *member) error {
	if !m.wanted && l.running() >= MaxMembers {
		return errFull
	}
	m.wanted = true
	if m.process != nil && l.setup.NextMode == "" {
		m.resting = true
		m.process.stop(true)
	}
	l.startWanted()
	return nil
}

func (l *Lab) setRate(rate int) {
	l.setup.Rate = rate
	l.producer.rate.Store(int64(rate))
	l.publishSetup()
}

func (l *Lab) addPartition() error {
	switch {
	case !l.admin.madeTopic:
		return refuse("Topic %s is not the playground's own, and a partition can never be removed", l.config.Topic)
	case l.wanted >= MaxPartitions:
		return refuse("The playground holds at most 10,000 partitions")
	}
	l.wanted++
	if l.wanted == l.partitions+1 { // else the task is running, and will see it
		l.tasks.Go(l.growTopic)
	}
	return nil
}

func (l *Lab) growTopic() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.partitions < l.wanted {
		size := l.wanted
		l.mu.Unlock()
		err := l.admin.growTopic(size)
		l.mu.Lock()
		if err != nil {
			l.wanted = l.partitions
			l.reporter.notice("No partition was added: %v", err)
			return
		}
		l.partitions = size
	}
}
