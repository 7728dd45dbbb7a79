package lab

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"partiscope/kafka/input"
)

// labGroup is the lab's members in one group, whose name changes with its mode.
type labGroup struct {
	plan  Group
	setup input.Setup
	// build is what members start with from now on.
	build   build
	members []*member // oldest first
	// lastStopped was stopped or killed last. Until lastStoppedUntil it is the
	// one that Restart picks.
	lastStopped      *member
	lastStoppedUntil time.Time
	// settingOffsets counts the calls under way that members must wait for.
	settingOffsets int
	// next is the plan that a change of mode is heading for.
	next Group
	// stopRoll is set during a rolling restart.
	stopRoll      context.CancelFunc
	stopObserving func()
}

func (g *labGroup) member(name string) *member {
	if at := slices.IndexFunc(g.members, func(m *member) bool { return m.name == name }); at >= 0 {
		return g.members[at]
	}
	return nil
}

func (g *labGroup) find(action Action) (*member, error) {
	justStopped := g.lastStopped != nil && !g.lastStopped.wanted && time.Now().Before(g.lastStoppedUntil)
	if action.Kind == Restart && action.Member == "" && justStopped {
		return g.lastStopped, nil
	}
	for _, m := range slices.Backward(g.members) {
		if m.name == action.Member || action.Member == "" && m.wanted {
			return m, nil
		}
	}
	switch {
	case action.Member != "":
		return nil, refuse("%s runs outside partiscope, so only its own process can do that", action.Member)
	case action.Kind == Restart && len(g.members) > 0:
		return g.members[len(g.members)-1], nil
	}
	return nil, errNoMember
}

func (g *labGroup) running() int {
	n := 0
	for _, m := range g.members {
		if m.wanted {
			n++
		}
	}
	return n
}

func (g *labGroup) wantedNames() (names []string) {
	for _, m := range g.members {
		if m.wanted {
			names = append(names, m.name)
		}
	}
	return names
}

// stopAll asks every process to stop, and leaves what is wanted as it is.
func (g *labGroup) stopAll() []*process {
	var stopped []*process
	for _, m := range g.members {
		if m.process != nil {
			m.process.stop(false)
			stopped = append(stopped, m.process)
		}
	}
	return stopped
}

// forgetStopped bounds how many stopped members are kept for restarting.
func (g *labGroup) forgetStopped() {
	excess := len(g.members) - 2*MaxMembers
	g.members = slices.DeleteFunc(g.members, func(m *member) bool {
		forget := excess > 0 && !m.wanted && m.process == nil
		if forget {
			excess--
		}
		return forget
	})
}

// group finds a group by its first name or its present one, with or without the
// prefix.
func (l *Lab) group(name string) *labGroup {
	for _, g := range l.groups {
		if slices.Contains([]string{g.plan.Name, g.setup.Group}, name) || g.plan.Name == l.config.Prefix+name {
			return g
		}
	}
	return nil
}

// groupsFor lists the groups that an action is for.
func (l *Lab) groupsFor(action Action) ([]*labGroup, error) {
	switch g := l.group(action.Group); {
	case l.config.Compare:
		return l.groups, nil
	case g != nil:
		return []*labGroup{g}, nil
	case action.Group != "":
		return nil, refuse("There is no group %s", action.Group)
	}
	at := max(0, slices.IndexFunc(l.groups, func(g *labGroup) bool { return g.member(action.Member) != nil }))
	return l.groups[at : at+1], nil
}

func (l *Lab) addGroup(action Action) (brokerCall, error) {
	first := l.groups[0].plan
	plan := Group{
		Name: l.config.Prefix + action.Group, From: action.From, Commit: action.Commit,
		Mode: cmp.Or(action.Mode, first.Mode), Assignor: cmp.Or(action.Assignor, first.Assignor),
		Static: action.Static == On || action.Static == Toggle && first.Static,
	}
	if action.Group == "" {
		plan.Name = l.freeGroupName()
	}
	var err error
	plan.Topics, err = l.topicNames(action.Topics)
	switch {
	case err != nil:
		return nil, err
	case l.config.Compare:
		return nil, refuse("A comparison has its three groups, and no more")
	case len(l.groupNames) >= MaxGroups:
		return nil, refuse("The playground holds at most %d groups", MaxGroups)
	case l.groupNames[plan.Name] || l.group(plan.Name) != nil:
		return nil, refuse("There is a group %s already", plan.Name)
	case CheckName(plan.Name) != nil:
		return nil, refuse("%q will not do for a group: %v", action.Group, CheckName(plan.Name))
	case plan.Mode.Protocol() == input.Consumer && !l.features.consumerProtocol:
		return nil, errNoConsumerProtocol
	}
	if err := l.checkShare(plan.Mode, action); err != nil {
		return nil, err
	}
	l.groupNames[plan.Name] = true
	return func() error {
		if err := l.admit(plan); err != nil || action.Count == 0 {
			return err
		}
		return l.Run(l.ctx, Action{Kind: Add, Group: plan.Name, Count: action.Count})
	}, nil
}

// freeGroupName is the first group's name with the next free letter, from b on.
func (l *Lab) freeGroupName() string {
	stem := l.config.Prefix + strings.TrimPrefix(l.groups[0].plan.Name+"-", l.config.Prefix)
	for letter := 1; ; letter++ {
		if name := stem + strings.ToLower(MemberName(letter)); !l.groupNames[name] {
			return name
		}
	}
}

// admit takes on a group, unless it is someone else's.
func (l *Lab) admit(plan Group) error {
	free, err := l.admin.createGroup(plan)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil:
		err = failed("No group was added: %v", err)
	case !free:
		err = refuse("Group %s is not the playground's own. Choose another name", plan.Name)
	case !l.closed:
		l.observe(l.newGroup(plan))
		return nil
	}
	delete(l.groupNames, plan.Name)
	return err
}

func (l *Lab) newGroup(plan Group) *labGroup {
	g := &labGroup{stopObserving: func() {}, setup: input.Setup{
		Broker: strings.Join(l.config.Settings.Brokers, ","), Embedded: l.config.embedded,
		Compare: l.config.Compare, RevokeTime: l.config.RevokeTime,
	}}
	l.groups, l.groupNames[plan.Name] = append(l.groups, g), true
	l.useGroup(g, plan.Name, plan)
	return g
}

// useGroup moves g to the Kafka group of that name, and starts its members there.
func (l *Lab) useGroup(g *labGroup, name string, plan Group) {
	g.setup.Replaces, g.setup.Group, g.setup.NextMode = g.setup.Group, name, ""
	l.deploy(g, plan, plan.build(g.build.cured))
	l.startWanted(g)
}

// deploy has g's members start with a build from now on.
func (l *Lab) deploy(g *labGroup, plan Group, b build) {
	before := g.build.mode.Protocol()
	g.plan, g.build = plan, b
	g.setup.Mode, g.setup.Assignor, g.setup.Static = b.mode, b.assignors[0], b.static
	g.setup.CommitFirst = cmp.Or(plan.Commit, l.config.Consumers.Commit) == CommitBefore && b.mode != input.ModeShare
	l.publishSetup(g)
	switch {
	case b.mode.Protocol() == before:
	case b.mode == input.ModeShare:
		l.producer.listsOffsets.Store(true)
		l.noteUnusedSettings(plan)
	default:
		l.noteBrokersTiming(b.mode)
	}
}

func (l *Lab) publishSetup(g *labGroup) {
	g.setup.Rate, g.setup.Topics = l.rate, g.plan.Topics
	g.setup.Keys, g.setup.HotPercent = l.keys.Count, int(math.Round(100*l.keys.Hot))
	if stretch := Stretch(l.partitions()); stretch > 1 {
		g.setup.OffsetsInterval = time.Duration(stretch) * OffsetsInterval
	}
	if g.plan.Topics == nil {
		g.setup.Topics = l.allTopics()
	}
	l.reporter.feed(new(g.setup))
}

func (l *Lab) zeroScore() {
	if !l.config.Compare {
		return
	}
	for _, g := range l.groups {
		g.setup.Zeroed++
		l.publishSetup(g)
	}
}

func (l *Lab) observe(g *labGroup) {
	g.stopObserving()
	g.stopObserving = l.host.observe(g.setup.Group, g.setup.Topics)
}
