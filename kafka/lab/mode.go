package lab

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/group"
)

var errNoConsumerProtocol = refuse("This broker lacks KIP-848, which came with Kafka 4.0")

// changeMode moves everyone to a fresh group. The old group would not do: it may
// still hold killed or static members of the old kind, and the embedded broker
// cannot change a group's protocol.
func (l *Lab) changeMode(action Action) (errand, error) {
	teams, err := l.teamsFor(action)
	if err != nil {
		return nil, err
	}
	if l.config.Compare && (action.Kind == NextMode || action.Mode != "") {
		return nil, refuse("A comparison runs its three modes at once")
	}
	var moves []errand
	for _, t := range teams {
		next, err := l.nextPlan(t, action)
		if err != nil {
			return nil, err
		}
		switching := t.setup.NextMode != ""
		t.next, t.setup.NextMode = next, next.Mode
		l.publishSetup(t)
		if !switching { // else the move under way will go to the new plan
			moves = append(moves, l.move(t))
		}
	}
	return func() (err error) {
		for _, move := range moves {
			err = cmp.Or(err, move())
		}
		return err
	}, nil
}

func (l *Lab) nextPlan(t *team, action Action) (Group, error) {
	plan := t.plan
	if t.setup.NextMode != "" {
		plan = t.next
	}
	if action.Kind == NextMode {
		action.Mode = Modes[(slices.Index(Modes, plan.Mode)+1)%len(Modes)]
	}
	if action.Mode.Protocol() == group.Consumer && !l.admin.hasConsumerProtocol {
		if action.Kind != NextMode {
			return plan, errNoConsumerProtocol
		}
		action.Mode = Modes[0]
		l.reporter.notice("This broker lacks KIP-848, so the consumer and static modes are skipped.")
	}
	// An assignor that was asked for belongs to the mode that it was asked with.
	if first := l.config.Groups[0]; action.Mode != "" && action.Mode != plan.Mode {
		if plan.Mode, plan.Assignor = action.Mode, ""; plan.Mode == first.Mode {
			plan.Assignor = first.Assignor
		}
	}
	plan.Assignor = cmp.Or(action.Assignor, plan.Assignor)
	if action.Static != Toggle {
		plan.Static = action.Static == On
	}
	return plan, nil
}

func (l *Lab) move(t *team) errand {
	leaving, first, old := t.stopAll(), t.plan.Name, t.setup.Group
	patience := l.timing().session + l.config.RevokeTime + slowRevoke + time.Second
	return func() error {
		awaitExit(leaving, patience)
		fresh, err := l.admin.succeedGroup(first, old)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.closed {
			return nil
		}
		for _, m := range t.members {
			if m.process != nil { // it outstayed its time to leave
				m.process.kill()
				m.process, m.resting = nil, false
			}
		}
		if err != nil {
			t.setup.NextMode = ""
			l.publishSetup(t)
			l.startWanted(t)
			return failed("The mode was not changed: %v", err)
		}
		l.enter(t, fresh, t.next)
		l.observe(t)
		return nil
	}
}
