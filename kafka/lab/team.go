package lab

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/group"
)

// team is the lab's members in one group, whose name changes with its mode.
type team struct {
	plan    Group
	setup   group.Setup
	members []*member // oldest first
	// downed is the member last stopped or killed.
	downed      *member
	downedUntil time.Time
	// seeding counts the errands that must set offsets before members start.
	seeding int
	// next is the plan that a change of mode is heading for.
	next          Group
	stopObserving func()
}

func (t *team) member(name string) *member {
	if at := slices.IndexFunc(t.members, func(m *member) bool { return m.name == name }); at >= 0 {
		return t.members[at]
	}
	return nil
}

func (t *team) find(action Action) (*member, error) {
	if m := t.downed; action.Kind == Restart && action.Member == "" && m != nil && !m.wanted && time.Now().Before(t.downedUntil) {
		return m, nil
	}
	for _, m := range slices.Backward(t.members) {
		if m.name == action.Member || action.Member == "" && m.wanted {
			return m, nil
		}
	}
	switch {
	case action.Member != "":
		return nil, refuse("%s runs outside partiscope, so only its own process can do that", action.Member)
	case action.Kind == Restart && len(t.members) > 0:
		return t.members[len(t.members)-1], nil
	}
	return nil, refuse("No member is running. Press a to add one")
}

func (t *team) running() int {
	n := 0
	for _, m := range t.members {
		if m.wanted {
			n++
		}
	}
	return n
}

// stopAll asks every process to stop, and leaves what is wanted as it is.
func (t *team) stopAll() []*process {
	var stopped []*process
	for _, m := range t.members {
		if m.process != nil {
			m.process.stop(false)
			stopped = append(stopped, m.process)
		}
	}
	return stopped
}

// forgetStopped bounds how many stopped members are kept for restarting.
func (t *team) forgetStopped() {
	excess := len(t.members) - 2*MaxMembers
	t.members = slices.DeleteFunc(t.members, func(m *member) bool {
		forget := excess > 0 && !m.wanted && m.process == nil
		if forget {
			excess--
		}
		return forget
	})
}

// team finds a group by its first name or its present one, with or without the
// prefix.
func (l *Lab) team(name string) *team {
	for _, t := range l.teams {
		if slices.Contains([]string{t.plan.Name, t.setup.Group}, name) || t.plan.Name == l.config.Prefix+name {
			return t
		}
	}
	return nil
}

// teamsFor lists the groups that an action is for.
func (l *Lab) teamsFor(action Action) ([]*team, error) {
	switch t := l.team(action.Group); {
	case l.config.Compare:
		return l.teams, nil
	case t != nil:
		return []*team{t}, nil
	case action.Group != "":
		return nil, refuse("There is no group %s", action.Group)
	}
	at := max(0, slices.IndexFunc(l.teams, func(t *team) bool { return t.member(action.Member) != nil }))
	return l.teams[at : at+1], nil
}

func (l *Lab) addGroup(action Action) (errand, error) {
	first := l.teams[0].plan
	plan := Group{
		Name: l.config.Prefix + action.Group, Mode: cmp.Or(action.Mode, first.Mode), Assignor: cmp.Or(action.Assignor, first.Assignor),
		Static: action.Static == On || action.Static == Toggle && first.Static, From: action.From,
	}
	for letter := 1; action.Group == "" && (letter == 1 || l.groupNames[plan.Name]); letter++ {
		plan.Name = l.config.Prefix + strings.TrimPrefix(first.Name+"-", l.config.Prefix) + strings.ToLower(MemberName(letter))
	}
	var err error
	switch plan.Topics, err = l.topicNames(action.Topics); {
	case err != nil:
		return nil, err
	case l.config.Compare:
		return nil, refuse("A comparison has its three groups, and no more")
	case len(l.groupNames) >= MaxGroups:
		return nil, refuse("The playground holds at most %d groups", MaxGroups)
	case l.groupNames[plan.Name] || l.team(plan.Name) != nil:
		return nil, refuse("There is a group %s already", plan.Name)
	case CheckName(plan.Name) != nil:
		return nil, refuse("%q will not do for a group: %v", action.Group, CheckName(plan.Name))
	case plan.Mode.Protocol() == group.Consumer && !l.admin.hasConsumerProtocol:
		return nil, errNoConsumerProtocol
	}
	l.groupNames[plan.Name] = true
	return func() error {
		if err := l.admit(plan); err != nil || action.Count == 0 {
			return err
		}
		return l.Run(l.ctx, Action{Kind: Add, Group: plan.Name, Count: action.Count})
	}, nil
}

// admit takes on a group, unless it is someone else's.
func (l *Lab) admit(plan Group) error {
	free, err := l.admin.claimGroup(plan.Name)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil:
		err = failed("No group was added: %v", err)
	case !free:
		err = refuse("Group %s is not the playground's own. Choose another name", plan.Name)
	case !l.closed:
		l.observe(l.newTeam(plan))
		return nil
	}
	delete(l.groupNames, plan.Name)
	return err
}

func (l *Lab) newTeam(plan Group) *team {
	t := &team{stopObserving: func() {}, setup: group.Setup{
		Broker: strings.Join(l.config.Settings.Brokers, ","), Embedded: l.config.Embedded, Compare: l.config.Compare, RevokeTime: l.config.RevokeTime,
	}}
	l.teams, l.groupNames[plan.Name] = append(l.teams, t), true
	l.enter(t, plan.Name, plan)
	return t
}

// enter points a team at a group, and starts its members there.
func (l *Lab) enter(t *team, name string, plan Group) {
	t.plan = plan
	t.setup.Replaces, t.setup.Group = t.setup.Group, name
	t.setup.Mode, t.setup.NextMode, t.setup.Assignor = plan.Mode, "", plan.assignor()
	t.setup.Static = plan.Static || plan.Mode == group.ModeStatic
	l.publishSetup(t)
	l.startWanted(t)
}

func (l *Lab) publishSetup(t *team) {
	if t.setup.Rate, t.setup.Topics = l.rate, t.plan.Topics; t.plan.Topics == nil {
		t.setup.Topics = l.allTopics()
	}
	l.reporter.feed(group.Input{Setup: new(t.setup)})
}

func (l *Lab) observe(t *team) {
	t.stopObserving()
	t.stopObserving = l.config.Observe(t.setup.Group, t.setup.Topics)
}
