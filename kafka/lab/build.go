package lab

import (
	"slices"

	"partiscope/kafka/input"
)

// build is what a member is started with. A rolling restart gives each another.
type build struct {
	mode input.Mode
	// assignors are those that it offers, the preferred one first.
	assignors []string
	static    bool
	// skipsPoisonUpTo is the number of the last poison message that it knows to skip.
	skipsPoisonUpTo int
}

// bounces lists the builds that lead from b to another plan with the group kept whole.
//
// Classic members must share an assignor, so the old ones stay on offer, and the broker
// goes over to the new once everyone has it. A member that offers an eager assignor is
// eager whichever is chosen, so cooperative members take a second bounce to drop those.
func (b build) bounces(plan Group) []build {
	goal := plan.build(b.skipsPoisonUpTo)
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

func (g Group) build(skipsPoisonUpTo int) build {
	static := g.Static && g.Mode != input.ModeShare || g.Mode == input.ModeStatic
	return build{mode: g.Mode, assignors: []string{g.assignor()}, static: static, skipsPoisonUpTo: skipsPoisonUpTo}
}
