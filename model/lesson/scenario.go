// Package lesson reads scenarios, has the built-in lessons, and runs both in a
// playground.
package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/text"
)

// Scenario is a script for a playground.
type Scenario struct {
	// Name is a built-in lesson's, or else the file's.
	Name, Title, About string
	Topics             []lab.Topic
	Group              lab.Group
	// Modes are those in which it makes sense, and Dynamic means that it makes
	// none with instance ids from the start.
	Modes   []input.Mode
	Dynamic bool
	// Assignors are those with which it may start, or nil for all.
	Assignors []string
	// Compare makes it a comparison, whichever command runs it.
	Compare              bool
	Rate                 int
	RevokeTime, WorkTime time.Duration
	Consumers            lab.Consumers
	Keys                 lab.Keys
	// Timeout is how long an expectation may take, or zero for the default.
	Timeout time.Duration
	Steps   []Step
}

// lastCaption is the caption that the scenario ends with, or nil.
func (s *Scenario) lastCaption() *Caption { return s.Steps[len(s.Steps)-1].Say }

// Step is one line of the script. Besides Line, just one of its parts is set.
type Step struct {
	Line    int
	Actions []lab.Action
	Say     *Caption
	Ask     *Question
	View    *View
	Expect  *Expectation
	Wait    time.Duration
	// Challenge hands the keys to the learner.
	Challenge *Challenge
}

// Caption is something to tell. On screen, one that Waits needs a key to go on.
type Caption struct {
	Text  string
	Waits bool
}

// Question asks for a prediction, which the next say settles.
type Question struct {
	Text    string
	Choices []string
	// Answer is the right choice, from 1.
	Answer int
}

// View is what to bring onto the screen. Either part may be empty.
type View struct{ Tab, Group string }

// Choice is how the command line changes a scenario.
type Choice struct {
	Mode     input.Mode
	Assignor string
	Static   bool
	Compare  bool
	// Prefix keeps its topics and groups apart from others' on a shared broker.
	Prefix string
	// Embedded means that it is to run on the embedded broker.
	Embedded bool
}

// Config returns the playground that the scenario starts in, or says why it
// cannot be run that way.
func (s *Scenario) Config(c Choice) (lab.Config, error) {
	config := lab.Config{
		Prefix: c.Prefix, Compare: c.Compare || s.Compare, Rate: s.Rate, RevokeTime: s.RevokeTime, WorkTime: s.WorkTime,
		Consumers: s.Consumers, Keys: s.Keys,
	}
	for _, topic := range s.Topics {
		config.Topics = append(config.Topics, lab.Topic{Name: c.Prefix + topic.Name, Partitions: topic.Partitions})
	}
	first := s.Group
	first.Name, first.Static = c.Prefix+first.Name, first.Static || c.Static
	if c.Mode != "" && c.Mode != first.Mode {
		first.Mode, first.Assignor = c.Mode, ""
	}
	if c.Assignor != "" {
		first.Assignor = c.Assignor
	}
	config.Groups = []lab.Group{first}
	unfit := s.checkShare(first)
	switch {
	case s.Dynamic && (first.Static || first.Mode == input.ModeStatic):
		return config, fmt.Errorf("%s starts without instance ids, so it cannot be run as static", s.Name)
	case config.Compare && (c.Mode != "" || c.Assignor != ""):
		return config, fmt.Errorf("%s runs three modes at once, so it takes no mode or assignor", s.Name)
	case config.Compare && first.Mode == input.ModeShare:
		return config, fmt.Errorf("%s is about a share group, and a comparison runs three consumer groups: run it with partiscope lesson", s.Name)
	case config.Compare:
		config.Groups = lab.Compared(first, c.Prefix)
		return config, cmp.Or(s.checkComparable(), unfit)
	case !slices.Contains(s.Modes, first.Mode):
		return config, fmt.Errorf("%s does not apply in mode %s: want %s", s.Name, first.Mode, text.Alternatives(s.Modes))
	case s.Assignors != nil && c.Assignor != "" && !slices.Contains(s.Assignors, c.Assignor):
		return config, fmt.Errorf("%s does not apply with assignor %s: want %s", s.Name, c.Assignor, text.Alternatives(s.Assignors))
	case unfit != nil:
		return config, unfit
	case c.Embedded && s.migrates(first):
		return config, fmt.Errorf("%s needs Apache Kafka (use -b): the embedded broker cannot migrate a live group to or from KIP-848", s.Name)
	}
	return config, CheckAssignor(first.Mode, first.Assignor)
}

// NeedsKafka reports whether the embedded broker cannot run it as it stands.
func (s *Scenario) NeedsKafka() bool { return s.migrates(s.Group) }

// migrates reports whether a step rolls a group from one protocol to the other.
func (s *Scenario) migrates(first lab.Group) bool {
	modes, steps := map[string]input.Mode{s.Group.Name: first.Mode}, s.Steps
	if c := s.Challenge(); c != nil { // no action comes after it
		steps = slices.Concat(steps, c.Solution)
	}
	for _, step := range steps {
		for _, a := range step.Actions {
			name := cmp.Or(a.Group, s.Group.Name)
			mode := cmp.Or(modes[name], modes[s.Group.Name])
			if a.Kind == lab.Roll && a.Mode != "" && a.Mode.Protocol() != mode.Protocol() {
				return true
			}
			modes[name] = modeAfter(a, mode)
		}
	}
	return false
}

// modeAfter is the mode that an action leaves its group in.
func modeAfter(a lab.Action, mode input.Mode) input.Mode {
	if a.Kind == lab.NextMode {
		return lab.Modes[(slices.Index(lab.Modes, mode)+1)%len(lab.Modes)]
	}
	return cmp.Or(a.Mode, mode)
}

// CheckAssignor checks that a mode has an assignor, if one is named.
func CheckAssignor(mode input.Mode, assignor string) error {
	if assignors := lab.Assignors(mode); assignor != "" && !slices.Contains(assignors, assignor) {
		return fmt.Errorf("mode %s has no assignor %q: want %s", mode, assignor, text.Alternatives(assignors))
	}
	return nil
}

func (s *Scenario) checkComparable() error {
	for _, step := range s.Steps {
		if step.Challenge != nil {
			return &Mistake{s.Name, step.Line, errors.New("a comparison cannot have a challenge: run this with partiscope challenge")}
		}
		for _, action := range step.Actions {
			var why string
			switch {
			case action.Kind == lab.AddGroup:
				why = "has its three groups and no more"
			case action.Kind == lab.NextMode || action.Mode != "":
				why = "runs its three modes at once, and cannot change mode"
			default:
				continue
			}
			return &Mistake{s.Name, step.Line, fmt.Errorf("a comparison %s: run this with partiscope lesson", why)}
		}
	}
	return nil
}

// Mistake is something wrong at a line of a scenario.
type Mistake struct {
	File string
	Line int
	Err  error
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s, line %d: %v", m.File, m.Line, m.Err) }
func (m *Mistake) Unwrap() error { return m.Err }
