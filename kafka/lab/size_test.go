package lab_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/session"
	"partiscope/kafka/testwait"
)

const tooHeavy = "Members times partitions can be at most 1,000,000"

func refusedAsTooHeavy(err error) bool {
	refusal, _ := errors.AsType[lab.Refusal](err)
	return strings.HasPrefix(string(refusal), tooHeavy)
}

func TestTooManyMembersTimesPartitionsAreRefusedBeforeAnyStarts(t *testing.T) {
	testwait.Parallel(t)
	topics := []lab.Topic{{Name: "wide", Partitions: 9999}, {Name: "narrow", Partitions: 1}}
	add := func(count int, name string) lab.Action { return lab.Action{Kind: lab.Add, Count: count, Group: name} }
	for name, config := range map[string]lab.Config{
		"consumer": {Groups: []lab.Group{{Name: "g", Mode: input.ModeConsumer}}, Opening: []lab.Action{add(101, "")}},
		"eager":    {Groups: []lab.Group{{Name: "g", Mode: input.ModeEager}}, Opening: []lab.Action{add(101, "")}},
		"compare":  {Groups: lab.Compared(lab.Group{}, ""), Compare: true, Opening: []lab.Action{add(34, "eager")}},
		"two groups": {
			Groups:  []lab.Group{{Name: "g", Mode: input.ModeStatic}, {Name: "h", Mode: input.ModeShare}},
			Opening: []lab.Action{add(50, "g"), add(51, "h")},
		},
	} {
		s := session.New(nil)
		config.Topics = topics
		_, err := lab.Start(t.Context(), config, "127.0.0.1:0", s)
		s.Close()
		if !refusedAsTooHeavy(err) {
			t.Fatalf("%s: got %v", name, err)
		}
		s.Read(func(state *group.State) { equal(t, name+": groups set up", len(state.Groups), 0) })
	}
}

func (r *run) mustBeTooHeavy(actions ...lab.Action) {
	r.t.Helper()
	for _, action := range actions {
		if err := r.Run(r.t.Context(), action); !refusedAsTooHeavy(err) {
			r.t.Errorf("%+v: got %v", action, err)
		}
	}
}

func (r *run) mustFit(actions ...lab.Action) {
	r.t.Helper()
	for _, action := range actions {
		if err := r.Run(r.t.Context(), action); err != nil {
			r.t.Fatalf("%+v: %v", action, err)
		}
	}
}

func TestNoActionGetsPastTheLimitOnMembersTimesPartitions(t *testing.T) {
	testwait.Parallel(t)
	config := defaults(input.ModeConsumer)
	config.Settings, config.Consumers = connect.Settings{}, 2
	r := start(t, config)
	r.SetMaxWeight(9)
	r.mustBeTooHeavy(lab.Action{Kind: lab.Add, Count: 2}, lab.Action{Kind: lab.AddPartition, Count: 2},
		lab.Action{Kind: lab.AddTopic, Topic: "two", Count: 2})
	// A member counts for its own topics only.
	r.mustFit(lab.Action{Kind: lab.AddTopic, Topic: "one", Count: 1}, lab.Action{Kind: lab.Add, Member: "C", Topics: []string{"one"}})
	r.mustBeTooHeavy(lab.Action{Kind: lab.Add, Topics: []string{"one"}}, lab.Action{Kind: lab.AddGroup, Group: "more", Count: 1})

	r.mustFit(lab.Action{Kind: lab.Kill, Member: "A"}, lab.Action{Kind: lab.Add, Member: "D"})
	r.mustBeTooHeavy(lab.Action{Kind: lab.Restart, Member: "A"}, lab.Action{Kind: lab.Add, Member: "A"})
	r.mustFit(lab.Action{Kind: lab.Restart, Member: "B"})
	r.mustBeTooHeavy(lab.Action{Kind: lab.AddGroup, Group: "classic", Mode: input.ModeEager, Count: 1})
}

// A large playground's fetches wait for more than a trickle brings, and must end all the same.
// It runs alone, as its load would upset the timeouts of other tests.
func TestAPlaygroundThatGrowsLargeSlowsItsReadingsAndStillFlows(t *testing.T) {
	testwait.SkipIfShort(t)
	for _, mode := range []input.Mode{input.ModeEager, input.ModeConsumer} {
		t.Run(string(mode), func(t *testing.T) {
			config := defaults(mode)
			config.Partitions, config.Rate, config.Consumers = 499, 0, 0
			r := start(t, config)
			r.look(func(g *group.Group) { equal(t, "a small one's interval", g.Setup.OffsetsInterval, 0) })
			r.mustFit(lab.Action{Kind: lab.AddPartition}, lab.Action{Kind: lab.Add})
			r.settle(500)
			r.mustFit(lab.Action{Kind: lab.SendNumbers, Count: 3})
			eventually(t, "the messages", func() bool {
				r.mu.Lock()
				defer r.mu.Unlock()
				return len(r.handled) == 3
			}, r.summary)
			r.look(func(g *group.Group) {
				equal(t, "a large one's interval", g.Setup.OffsetsInterval, 500*time.Millisecond)
			})
		})
	}
}
