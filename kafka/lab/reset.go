package lab

import (
	"errors"
	"strconv"
	"strings"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// ParseReset reads where a Reset goes: an Origin, or a shift such as +1 or -10.
func ParseReset(text string) (to Origin, shift int64, err error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		shift, err = strconv.ParseInt(text, 10, 32)
	} else {
		to, err = ParseOrigin(text)
	}
	if err != nil || to == (Origin{}) && shift == 0 {
		return Origin{}, 0, errors.New("want earliest, latest, an offset such as 3, or a shift such as +1 or -10")
	}
	return to, shift, nil
}

func errHasMembers(name string, members []string) error {
	return refuse("Kafka lets a group's offsets be set only while it has no members, and %s has %s", name, text.Names(members, "members"))
}

// reset does what kafka-consumer-groups.sh --reset-offsets does.
func (l *Lab) reset(action Action) (brokerCall, error) {
	groups, err := l.groupsFor(action)
	if err != nil {
		return nil, err
	}
	var topics []string
	if action.Topic != "" || len(action.Partitions) > 0 {
		t, err := l.logFor(action)
		if err != nil {
			return nil, err
		}
		topics = []string{t.Name}
	}
	for _, g := range groups {
		if err := l.checkReset(g); err != nil {
			return nil, err
		}
	}
	var calls []brokerCall
	for _, g := range groups {
		calls = append(calls, l.resetGroup(g, topics, action))
	}
	return inTurn(calls), nil
}

func (l *Lab) checkReset(g *labGroup) error {
	switch {
	case !l.footprint.createdGroup(g.setup.Group):
		return refuse("Group %s is not the playground's own, so its offsets are left alone", g.setup.Group)
	case g.setup.ChangingMode():
		return errChangingMode
	case g.running() > 0:
		return errHasMembers(g.setup.Group, g.wantedNames())
	}
	return nil
}

// resetGroup holds new members back, and lets those that are stopping leave first.
func (l *Lab) resetGroup(g *labGroup, topics []string, action Action) brokerCall {
	var leaving []*process
	for _, m := range g.members {
		if m.process != nil {
			leaving = append(leaving, m.process)
		}
	}
	setup := g.setup
	if topics != nil {
		setup.Topics = topics
	}
	name, unread, timeout := setup.Group, g.plan.From, l.stopTimeout()
	g.settingOffsets++
	return func() error {
		awaitExit(leaving, timeout)
		moves, err := l.admin.reset(setup, unread, action)
		if err == nil {
			l.reporter.feed(&input.Reset{Group: name, Moves: moves})
		} else if _, refused := errors.AsType[Refusal](err); !refused {
			err = failed("The offsets of group %s were not reset: %v", name, err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		g.settingOffsets--
		l.startWanted(g)
		return err
	}
}
