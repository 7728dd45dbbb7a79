package lesson

import (
	"cmp"
	"fmt"
	"slices"

	"partiscope/kafka/input"
	"partiscope/kafka/lab"
)

// The keys of an expectation that one type of group has and the other lacks, with why.
var (
	notInShareGroups = map[string]string{
		"leader": "has no leader: the broker assigns", "rounds": "has no rounds of JoinGroup", "waited_for": "waits for no member",
		"sent": notOnWire, "not_sent": notOnWire, "errors": notOnWire, "heartbeats": notOnWire,
	}
	onlyInShareGroups = []string{"redelivered", "delivery_count"}
)

const notOnWire = "is not shown on the wire"

// checkShare finds the first step that does not apply to the type that its group has by then.
func (s *Scenario) checkShare(first lab.Group) error {
	if err := lab.CheckShare(first.Mode, first.Static, s.Consumers.Commit); err != nil {
		return fmt.Errorf("%s cannot be run so: %w", s.Name, err)
	}
	modes := s.modesFrom(first.Mode)
	for _, step := range s.stepsWithSolution() {
		var err error
		for _, a := range step.Actions {
			before, after := modes.apply(a)
			err = cmp.Or(err, lab.CheckShare(after, a.Static == lab.On, a.Commit), checkRoll(a, before))
		}
		if e := step.Expect; e != nil {
			err = e.checkShare(modes.of(e.Group) == input.ModeShare)
		}
		if err != nil {
			return &Mistake{s.Name, step.Line, err}
		}
	}
	return nil
}

func checkRoll(a lab.Action, mode input.Mode) error {
	if a.Kind != lab.Roll || a.Mode == "" {
		return nil
	}
	return lab.CheckShareRoll(mode, a.Mode)
}

func (e *Expectation) checkShare(shares bool) error {
	for _, c := range e.conditions {
		if why := notInShareGroups[c.name]; shares && why != "" {
			return fmt.Errorf("%s does not apply in mode share: a share group %s", c.name, why)
		}
		if !shares && slices.Contains(onlyInShareGroups, c.name) {
			return fmt.Errorf("%s is for mode share: only a share group counts deliveries. A consumer group has duplicates", c.name)
		}
	}
	return nil
}
