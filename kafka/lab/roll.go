package lab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

// build is what a member is started with. A rolling restart gives each another.
type build struct {
	mode input.Mode
	// assignors are those that it offers, the preferred one first.
	assignors []string
	static    bool
	// cured is the number of the last poison message that it knows to skip.
	cured int
}

// bounces lists the builds that lead from b to another plan with the group kept whole.
//
// Classic members must share an assignor, so the old ones stay on offer, and the broker
// goes over to the new once everyone has it. A member that offers an eager assignor is
// eager whichever is chosen, so cooperative members take a second bounce to drop those.
func (b build) bounces(plan Group) []build {
	goal := plan.build(b.cured)
	if b.mode.Protocol() != input.Classic || goal.mode.Protocol() != input.Classic {
		return []build{goal}
	}
	both := goal
	old := slices.DeleteFunc(slices.Clone(b.assignors), func(name string) bool { return name == plan.assignor() })
	both.assignors = slices.Concat(goal.assignors, old)
	if len(old) == 0 || goal.mode == input.ModeEager {
		return []build{both}
	}
	both.mode = input.ModeEager
	return []build{both, goal}
}

var (
	errChangingMode = refuse("The mode is changing. Try again in a moment")
	errRolling      = refuse("A rolling restart is under way")
	errRollStopped  = errors.New("the rolling restart was stopped")
)

func (l *Lab) roll(action Action) (brokerCall, error) {
	groups, err := l.groupsFor(action)
	switch {
	case err != nil:
		return nil, err
	case action.Turn == Off:
		return nil, stopRolls(groups)
	case l.config.Compare && (action.Mode != "" || action.Assignor != ""):
		return nil, errComparing
	case action.Kind == Cure && l.poisons == 0:
		return nil, refuse("There is no poison message to cure")
	}
	plans := make([]Group, len(groups))
	for i, g := range groups {
		if plans[i], err = l.rollPlan(g, action); err != nil {
			return nil, err
		}
	}
	rollers := make([]*roller, len(groups))
	for i, g := range groups {
		if action.Kind == Cure {
			g.build.cured = l.poisons
		}
		rollers[i] = l.newRoller(g, plans[i])
		rollers[i].canary = action.Member
	}
	return func() error {
		failures := make([]error, len(rollers))
		var all sync.WaitGroup
		for i, r := range rollers {
			all.Go(func() { failures[i] = r.run() })
		}
		all.Wait()
		return cmp.Or(failures...)
	}, nil
}

func stopRolls(groups []*labGroup) error {
	err := refuse("No rolling restart is under way")
	for _, g := range groups {
		if g.stopRoll != nil {
			g.stopRoll()
			err = nil
		}
	}
	return err
}

func (l *Lab) rollPlan(g *labGroup, action Action) (Group, error) {
	switch {
	case g.setup.ChangingMode():
		return Group{}, errChangingMode
	case g.stopRoll != nil:
		return Group{}, errRolling
	case g.running() == 0:
		return Group{}, errNoMember
	}
	plan, err := l.nextPlan(g, action)
	err = cmp.Or(err, CheckShareRoll(g.build.mode, plan.Mode))
	switch from, to := g.build.mode.Protocol(), plan.Mode.Protocol(); {
	case err != nil:
		return plan, err
	case action.Assignor != "" && !slices.Contains(Assignors(plan.Mode), action.Assignor):
		return plan, refuse("Mode %s has no assignor %s", plan.Mode, action.Assignor)
	case action.Member != "" && from == to && (plan.Mode != g.plan.Mode || plan.assignor() != g.plan.assignor()):
		return plan, refuse("Only a change of protocol can be rolled out to one member")
	case action.Member != "" && !slices.Contains(g.wantedNames(), action.Member):
		return plan, refuse("%s is not running", action.Member)
	case from != to && l.config.embedded:
		return plan, refuse("The embedded broker cannot migrate a live group between classic and KIP-848. Apache Kafka can: use -b")
	case from == input.Classic && to != from && slices.Contains(g.build.assignors, "sticky"):
		return plan, refuse("Kafka does not migrate a group whose assignments carry user data, as those of Sarama's sticky assignor do")
	}
	return plan, nil
}

// roller restarts a group's members one at a time.
type roller struct {
	*Lab
	g       *labGroup
	plan    Group
	bounces []build
	// canary, if set, is the only member that is restarted. The others get the new
	// build when they next start.
	canary string
	// wanted ends when the roll is stopped.
	wanted context.Context
	// patience is how long one member may take to be back in a settled group.
	patience time.Duration
	client   *observe.Client
}

func (l *Lab) newRoller(g *labGroup, plan Group) *roller {
	r := &roller{Lab: l, g: g, plan: plan, bounces: g.build.bounces(plan), client: observe.NewClient(l.ctx, l.config.Settings)}
	r.wanted, g.stopRoll = context.WithCancel(l.ctx)
	t := l.timing()
	r.patience = startTimeout + 2*(max(t.session, l.features.timing.session)+t.rebalance)
	return r
}

func (r *roller) run() (err error) {
	defer r.client.Close()
	for i := 0; i < len(r.bounces) && err == nil; i++ {
		err = r.bounce(i)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil { // the broker has gone over, so new members need not offer the old assignors
		r.g.build = r.plan.build(r.g.build.cured)
	}
	r.g.stopRoll()
	r.g.stopRoll, r.g.setup.Roll = nil, input.Roll{}
	r.publishSetup(r.g)
	return ignore(err, errRollStopped)
}

func (r *roller) bounce(i int) error {
	g := r.g
	r.mu.Lock()
	plan := r.plan
	plan.Mode = r.bounces[i].mode
	r.deploy(g, plan, r.bounces[i])
	names := g.wantedNames()
	if r.canary != "" {
		names = []string{r.canary}
	}
	g.setup.Roll = input.Roll{Mode: r.plan.Mode, Assignor: r.plan.assignor(), Bounce: i + 1, Bounces: len(r.bounces), Members: len(names)}
	r.publishSetup(g)
	r.mu.Unlock()
	for n, name := range names {
		if err := r.replace(name, n == len(names)-1); err != nil {
			return err
		}
		r.mu.Lock()
		g.setup.Roll.Done++
		r.publishSetup(g)
		r.mu.Unlock()
	}
	return nil
}

// replace restarts a member, and waits as a readiness check would. After the last,
// the broker must also have taken up the new assignor, or the next bounce would have
// none in common with someone.
func (r *roller) replace(name string, last bool) error {
	r.mu.Lock()
	m, groupName, assignor := r.g.member(name), r.g.setup.Group, r.g.build.assignors[0]
	if m != nil && m.wanted && r.wanted.Err() == nil {
		_ = r.restart(m) // it refuses only one that is not wanted
	}
	r.mu.Unlock()
	ctx, cancel := context.WithTimeout(r.wanted, r.patience)
	defer cancel()
	var why string
	for ; ctx.Err() == nil; sleep(ctx, retryBackoff) {
		poll, err := r.client.Describe(groupName)
		switch back, failure := r.isBack(m); {
		case failure != nil:
			return failed("The rolling restart stopped at %s: %v", name, failure)
		case !back:
			why = "it did not get back into the group"
		case err != nil || !r.settled(poll):
			why = "the group did not settle"
		case last && len(poll.Members) > 0 && poll.Protocol == input.Classic && poll.Assignor != assignor:
			why = "another member does not offer " + assignor
		default:
			return nil
		}
	}
	if r.wanted.Err() != nil {
		return errRollStopped
	}
	return failed("The rolling restart stopped at %s: %s", name, why)
}

// isBack reports whether a member has had an assignment since its restart. One that
// the user has stopped meanwhile is not waited for.
func (r *roller) isBack(m *member) (back bool, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m == nil {
		return true, nil
	}
	return !m.wanted || !m.restarting && m.process != nil && (m.process.lapse != nil || m.process.joined.Load()), m.failure
}

// settled reports whether the group is at rest. The broker says Stable between the
// two rounds of a cooperative rebalance too.
func (r *roller) settled(poll *input.Poll) bool {
	if poll.State != input.StateStable && len(poll.Members) > 0 {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return !slices.ContainsFunc(r.g.members, func(m *member) bool { return m.process != nil && m.process.betweenRounds() })
}
