package lab

import (
	"slices"
	"time"
)

// This file is what a playground does about its size.

// OffsetsInterval is the time between readings of a small playground's offsets.
const OffsetsInterval = 250 * time.Millisecond

// Stretch is how many times longer a playground of that many partitions waits between
// the requests that name every one of them. It is 1 below 500 partitions.
func Stretch(partitions int) int { return min(max(partitions/250, 1), 10) }

// intervalFor is the time between the requests of each of that many members.
func intervalFor(members int) time.Duration {
	return max(minInterval, time.Duration(members)*3*time.Millisecond)
}

// fetching is how a member fetches.
type fetching struct {
	stretch int
	// wait is the longest wait of a fetch.
	wait time.Duration
	// gather means that a trickle of messages does not end that wait. Sarama has no fetch
	// sessions, so each message would cost a request and an answer with all its partitions.
	gather bool
}

func fetchingFor(members, partitions int) fetching {
	stretch := Stretch(partitions)
	wait := max(intervalFor(members), time.Duration(stretch)*minInterval)
	return fetching{stretch, wait, Stretch(partitions/max(members, 1)) > 1}
}

// metadataAge is how long a KIP-848 member makes do with the metadata that it has. franz-go
// would read it all again at each change of its assignment, of which a large group has many.
func (t timing) metadataAge() time.Duration {
	if t.stretch == 1 {
		return retryBackoff
	}
	return t.refresh
}

// maxWeight limits members times the partitions of their topics. Each client keeps metadata
// for every one of those, whichever member it is assigned to.
const maxWeight = 1_000_000

func (l *Lab) checkWeight(weight int) error {
	if weight > l.maxWeight {
		return refuse("Members times partitions can be at most 1,000,000")
	}
	return nil
}

// weigh is the weight of one member, where no topics means all.
func (l *Lab) weigh(topics []string) (weight int) {
	for _, t := range l.topics {
		if len(topics) == 0 || slices.ContainsFunc(topics, func(name string) bool { return l.isTopic(t, name) }) {
			weight += t.wanted
		}
	}
	return weight
}

func (l *Lab) weight() (weight int) {
	for _, g := range l.groups {
		for _, m := range g.members {
			if m.wanted {
				weight += l.weigh(firstGiven(m.topics, g.plan.Topics))
			}
		}
	}
	return weight
}

// checkAdding says whether the groups have room for the members that an action starts.
func (l *Lab) checkAdding(groups []*labGroup, action Action) error {
	weight := l.weight()
	for _, g := range groups {
		topics := action.Topics
		if m := g.member(action.Member); m != nil {
			topics = firstGiven(topics, m.topics)
		}
		weight += action.members() * l.weigh(firstGiven(topics, g.plan.Topics))
	}
	return l.checkWeight(weight)
}

// checkOpeningWeight is checkAdding for the whole opening, before any member has started.
func (l *Lab) checkOpeningWeight() error {
	weight := 0
	for _, action := range l.config.Opening {
		for i, g := range l.config.Groups {
			named := g.Name == action.Group || g.Name == l.config.Prefix+action.Group || action.Group == "" && i == 0
			if action.Kind == Add && (named || l.config.Compare) {
				weight += action.members() * l.weigh(firstGiven(action.Topics, g.Topics))
			}
		}
	}
	return l.checkWeight(weight)
}

// checkNewTopic counts a topic for the members that would read it after a restart.
func (l *Lab) checkNewTopic(plan Topic) error {
	defer func(before []*topic) { l.topics = before }(l.topics)
	l.topics = append(slices.Clip(l.topics), &topic{plan, true, plan.Partitions})
	return l.checkWeight(l.weight())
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
