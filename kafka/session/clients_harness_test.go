package session_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/session"
)

// kafkaPatience is far beyond what any condition needs; it only ends a failing test.
const kafkaPatience = 2 * time.Minute

// change is one callback, or one inferred event.
type change struct {
	kind       group.EventType
	partitions []input.TopicPartition
}

// tell writes a member's changes in the form in which they are compared. Empty
// ones are left out. Neighbours of one kind are merged, because KIP-848 hands
// partitions over in pieces that a poll and a client may each cut differently.
func tell(changes []change) string {
	var merged []change
	for _, c := range changes {
		switch last := len(merged) - 1; {
		case len(c.partitions) == 0:
		case last >= 0 && merged[last].kind == c.kind:
			merged[last].partitions = slices.Concat(merged[last].partitions, c.partitions)
		default:
			merged = append(merged, c)
		}
	}
	var text strings.Builder
	for _, c := range merged {
		fmt.Fprintln(&text, c.kind, slices.SortedFunc(slices.Values(c.partitions), input.TopicPartition.Compare))
	}
	return text.String()
}

// heldAfter is what a member holds after these changes.
func heldAfter(changes []change) (held []input.TopicPartition) {
	for _, c := range changes {
		held = slices.DeleteFunc(held, func(tp input.TopicPartition) bool { return slices.Contains(c.partitions, tp) })
		if c.kind == group.EventAssigned {
			held = append(held, c.partitions...)
		}
	}
	return held
}

// watchedGroup is a group of real consumers, watched from outside.
type watchedGroup struct {
	t       *testing.T
	client  client
	config  consumerConfig
	admin   sarama.ClusterAdmin
	session *session.Session

	partitions int // how many the members subscribe to
	running    map[string]*consumerProcess
	// past holds the callbacks of the processes that have ended.
	past     map[string][]change
	triggers []string

	mu     sync.Mutex
	events []group.Event
}

func watchGroup(t *testing.T, c client, mode input.Mode) *watchedGroup {
	name := "test-" + rand.Text()[:8]
	w := &watchedGroup{
		t: t, client: c, config: consumerConfig{group: name, topic: name, mode: mode},
		running: map[string]*consumerProcess{}, past: map[string][]change{},
	}
	config := sarama.NewConfig()
	config.Version, config.Admin.Timeout = sarama.V3_9_0_0, kafkaPatience
	var err error
	w.admin, err = sarama.NewClusterAdmin([]string{kafkaBroker}, config)
	w.must(err)
	t.Cleanup(func() { _ = w.admin.Close() })
	w.partitions = 6
	w.createTopic(name, w.partitions)

	w.session = session.New(func(events []group.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, events...)
	})
	w.session.Feed(&input.Setup{Group: w.config.group})
	observer := observe.Start(connect.Plain(kafkaBroker),
		observe.Config{Group: name, Interval: 100 * time.Millisecond, OffsetsInterval: time.Second}, w.session)
	t.Cleanup(func() {
		observer.Stop()
		w.session.Close()
		if t.Failed() {
			for _, e := range w.events {
				t.Logf("%7.3f %s", e.At.Duration().Seconds(), e)
			}
		}
	})
	w.awaitGroup("the first poll", func(g *group.Group) bool { return g.State == input.StateDead })
	return w
}

func (w *watchedGroup) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// await waits until unmet has nothing left to complain of.
func (w *watchedGroup) await(unmet func() string) {
	w.t.Helper()
	tick := time.Tick(20 * time.Millisecond)
	for deadline := time.Now().Add(kafkaPatience); ; <-tick {
		complaint := unmet()
		if complaint == "" {
			return
		}
		if time.Now().After(deadline) {
			w.t.Fatal(complaint)
		}
	}
}

func (w *watchedGroup) awaitGroup(what string, met func(*group.Group) bool) {
	w.t.Helper()
	w.await(func() (complaint string) {
		w.session.Read(func(s *group.State) {
			if g := s.Group(w.config.group); g == nil || !met(g) {
				complaint = "still waiting for " + what
			}
		})
		return complaint
	})
}

// createTopic returns once the broker serves the topic. A consumer that asked
// sooner would need a second rebalance.
func (w *watchedGroup) createTopic(name string, partitions int) {
	w.t.Helper()
	w.must(w.admin.CreateTopic(name, &sarama.TopicDetail{NumPartitions: int32(partitions), ReplicationFactor: 1}, false))
	w.await(func() string {
		topics, err := w.admin.DescribeTopics([]string{name})
		if err != nil || len(topics) != 1 || len(topics[0].Partitions) != partitions {
			return fmt.Sprintf("topic %s is not served (%v)", name, err)
		}
		return ""
	})
}

func (w *watchedGroup) start(name string) {
	config := w.config
	config.name = name
	w.running[name] = startConsumer(w.t, w.client, config)
}

// end signals a consumer and waits for it to exit. A killed one runs no
// callback, and from outside it cannot be told from one that left. So it counts
// as having revoked exactly what its callbacks had left it holding.
func (w *watchedGroup) end(name string, signal os.Signal) {
	w.t.Helper()
	p := w.running[name]
	w.must(p.process.Signal(signal))
	select {
	case <-p.exited:
	case <-time.After(kafkaPatience):
		w.t.Fatalf("%s did not exit", name)
	}
	delete(w.running, name)
	w.past[name] = append(w.past[name], p.changes()...)
	if signal == os.Kill {
		w.past[name] = append(w.past[name], change{group.EventRevoked, heldAfter(p.changes())})
	}
}

func (w *watchedGroup) callbacks() map[string][]change {
	callbacks := maps.Clone(w.past)
	for name, p := range w.running {
		callbacks[name] = slices.Concat(callbacks[name], p.changes()[p.unseen:])
	}
	return callbacks
}

// owners says who holds each partition, by the members' own callbacks.
func (w *watchedGroup) owners() map[input.TopicPartition]string {
	owners := map[input.TopicPartition]string{}
	for name, p := range w.running {
		for _, tp := range heldAfter(p.changes()) {
			owners[tp] = name
		}
	}
	return owners
}

func (w *watchedGroup) told(kinds ...group.EventType) []group.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e group.Event) bool { return !slices.Contains(kinds, e.Type) })
}

func changeOf(e group.Event) change {
	return change{e.Type, input.Partitions{e.Topic: e.Partitions}.Sorted()}
}

// disagreement says where the inference differs from the callbacks so far.
func (w *watchedGroup) disagreement() string {
	inferred := map[string][]change{}
	for _, e := range w.told(group.EventAssigned, group.EventRevoked, group.EventLost) {
		inferred[e.ClientID] = append(inferred[e.ClientID], changeOf(e))
	}
	for name, callbacks := range w.callbacks() {
		if got, want := tell(inferred[name]), tell(callbacks); got != want {
			return fmt.Sprintf("inferred for %s:\n%sits callbacks:\n%s", name, got, want)
		}
	}
	return ""
}

// step does one thing to the group and waits for it to settle. It must have been
// seen as one rebalance with this trigger, and as the members saw it.
func (w *watchedGroup) step(trigger string, do func()) {
	w.t.Helper()
	before, earlier := w.owners(), len(w.told(group.EventRevoked))
	w.triggers = append(w.triggers, trigger)
	do()
	w.await(func() string {
		if len(w.told(group.EventRebalance)) < len(w.triggers) {
			return "no rebalance for: " + trigger
		}
		if owned := len(w.owners()); len(w.running) > 0 && owned != w.partitions {
			return fmt.Sprintf("the members hold %d of %d partitions", owned, w.partitions)
		}
		return w.disagreement()
	})
	rebalances := w.told(group.EventRebalance)
	var triggers []string
	for _, e := range rebalances {
		triggers = append(triggers, e.Trigger)
	}
	if !slices.Equal(triggers, w.triggers) {
		w.t.Fatalf("rebalances: got %q, want %q", triggers, w.triggers)
	}

	after, moved := w.owners(), 0
	for tp, owner := range after {
		if before[tp] != "" && before[tp] != owner {
			moved++
		}
	}
	if last := rebalances[len(rebalances)-1]; last.Moved != moved || last.Source != group.Inferred {
		w.t.Errorf("%s: got %d moved (%s), want %d (inferred)", trigger, last.Moved, last.Source, moved)
	}
	for _, e := range w.told(group.EventRevoked)[earlier:] {
		for _, tp := range changeOf(e).partitions {
			if w.config.mode != input.ModeEager && before[tp] == after[tp] {
				w.t.Errorf("%s: %v was revoked, but stayed with %s", trigger, tp, after[tp])
			}
		}
	}
}

func (w *watchedGroup) join(name string) {
	w.t.Helper()
	w.step(name+" joined", func() { w.start(name) })
}

func (w *watchedGroup) leave(name string, signal os.Signal) {
	w.t.Helper()
	w.step(name+" left or timed out", func() { w.end(name, signal) })
}
