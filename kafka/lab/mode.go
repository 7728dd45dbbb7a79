package lab

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/group"
)

// nextMode moves everyone to a fresh group in the next mode. The old group would
// not do: it may still hold killed or static members of the old kind, and the
// embedded broker cannot change a group's protocol.
func (l *Lab) nextMode() error {
	switching := l.setup.NextMode != ""
	from := cmp.Or(l.setup.NextMode, l.setup.Mode)
	l.setup.NextMode = Modes[(slices.Index(Modes, from)+1)%len(Modes)]
	var skipped error
	if l.setup.NextMode.Protocol() == group.Consumer && !l.admin.hasConsumerProtocol {
		l.setup.NextMode = Modes[0]
		skipped = refuse("This broker lacks KIP-848, so the consumer and static modes are skipped")
	}
	l.publishSetup()
	if !switching {
		leaving, old := l.stopAll(), l.setup.Group
		patience := l.config.timing(len(leaving), l.partitions).session + l.config.RevokeTime + slowRevoke + time.Second
		l.tasks.Go(func() {
			awaitExit(leaving, patience)
			l.moveFrom(old)
		})
	}
	return skipped
}

func (l *Lab) moveFrom(old string) {
	fresh, err := l.admin.succeedGroup(old)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	for _, m := range l.members {
		if m.process != nil { // it outstayed its time to leave
			m.process.kill()
			m.process, m.resting = nil, false
		}
	}
	if err != nil {
		l.setup.NextMode = ""
		l.publishSetup()
		l.reporter.notice("The mode was not changed: %v", err)
		l.startWanted()
		return
	}
	l.enterGroup(fresh, l.setup.NextMode)
}
