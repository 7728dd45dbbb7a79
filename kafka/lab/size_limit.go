package lab

import (
	"slices"
)

// maxMemberPartitions limits members times the partitions of their topics. Each client keeps
// metadata for every one of those partitions, whichever member it is assigned to.
const maxMemberPartitions = 1_000_000

// sizeLimit refuses what would take a run past maxMemberPartitions. It needs the lab's lock.
type sizeLimit struct {
	// max is lower in tests.
	max    int
	topics *topicSet
	groups *groupSet
}

func (s sizeLimit) check(memberPartitions int) error {
	if memberPartitions > s.max {
		return refuse("Members times partitions can be at most 1,000,000")
	}
	return nil
}

// partitionsOf counts the partitions of a subscription, where no topics means all.
func (s sizeLimit) partitionsOf(subscription []string) (n int) {
	for _, t := range s.topics.all {
		if len(subscription) == 0 || slices.ContainsFunc(subscription, func(name string) bool { return s.topics.isNamed(t, name) }) {
			n += t.targetSize
		}
	}
	return n
}

// current is members times partitions as they stand.
func (s sizeLimit) current() (n int) {
	for _, g := range s.groups.all {
		for _, m := range g.members {
			if m.wanted {
				n += s.partitionsOf(firstGiven(m.topics, g.plan.Topics))
			}
		}
	}
	return n
}

// checkAdding says whether the groups have room for the members that an action starts.
func (s sizeLimit) checkAdding(groups []*labGroup, action Action) error {
	n := s.current()
	for _, g := range groups {
		topics := action.Topics
		if m := g.member(action.Member); m != nil {
			topics = firstGiven(topics, m.topics)
		}
		n += action.members() * s.partitionsOf(firstGiven(topics, g.plan.Topics))
	}
	return s.check(n)
}

// checkOpening is checkAdding for a whole opening, before any member has started.
func (s sizeLimit) checkOpening(config *Config) error {
	n := 0
	for _, action := range config.Opening {
		for i, g := range config.Groups {
			named := g.Name == action.Group || g.Name == config.Prefix+action.Group || action.Group == "" && i == 0
			if action.Kind == Add && (named || config.Compare) {
				n += action.members() * s.partitionsOf(firstGiven(action.Topics, g.Topics))
			}
		}
	}
	return s.check(n)
}

// checkNewTopic counts a topic for the members that would read it after a restart.
func (s sizeLimit) checkNewTopic(plan Topic) error {
	s.topics = &topicSet{prefix: s.topics.prefix, all: append(slices.Clip(s.topics.all), &topic{Topic: plan, targetSize: plan.Partitions})}
	return s.check(s.current())
}

// members is how many members an Add starts in each of its groups.
func (a Action) members() int {
	if a.Member != "" {
		return 1
	}
	return max(a.Count, 1)
}

func firstGiven(own, fallback []string) []string {
	if len(own) > 0 {
		return own
	}
	return fallback
}
