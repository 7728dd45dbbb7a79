package tap_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/exchange"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/record"
	"partiscope/kafka/session"
)

// The members' tests run on the embedded broker, or on the Kafka that this names.
var realBroker = os.Getenv("PARTISCOPE_TEST_BROKER")

// patience is far beyond what any condition needs; it only ends a failing test.
const patience = 60 * time.Second

// run is a playground under test, with one topic and one group of the same name.
type run struct {
	*lab.Lab
	*session.Session
	t         testing.TB
	name      string
	recording string
	stop      func()
}

func configFor(mode input.Mode, members int) lab.Config {
	name := "test-" + rand.Text()[:8]
	config := lab.Config{
		Topics: []lab.Topic{{Name: name, Partitions: 3}}, Groups: []lab.Group{{Name: name, Mode: mode}},
		Opening: []lab.Action{{Kind: lab.Add, Count: members}}, Rate: 10, RevokeTime: 50 * time.Millisecond, WorkTime: time.Millisecond,
		Confirm: func(question string) error { return fmt.Errorf("unexpected question: %s", question) },
	}
	if realBroker != "" {
		config.Settings = connect.Plain(realBroker)
	}
	return config
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, config lab.Config) *run {
	t.Helper()
	r := &run{Session: session.New(nil), t: t, name: config.Groups[0].Name, recording: filepath.Join(t.TempDir(), "run.jsonl")}
	r.Record(must(record.Create(r.recording, record.Options{})))
	r.KeepHistory()
	var err error
	if r.Lab, err = lab.Start(t.Context(), config, "127.0.0.1:0", r.Session); err != nil {
		r.Session.Close()
		t.Fatal(err)
	}
	r.stop = sync.OnceFunc(func() {
		_ = r.Lab.Close() // tidying has tests of its own
		r.Wait()
		r.Session.Close()
	})
	t.Cleanup(func() {
		if r.stop(); t.Failed() || testing.Verbose() {
			r.look(func(g *group.Group) { t.Log("\n" + diagrams(g)) })
		}
	})
	return r
}

func (r *run) look(at func(*group.Group)) {
	r.Read(func(s *group.State) {
		if g := s.Main(); g != nil {
			at(g)
		}
	})
}

func (r *run) await(what string, holds func(*group.Group) bool) {
	r.t.Helper()
	for deadline, ok := time.Now().Add(patience), false; ; time.Sleep(5 * time.Millisecond) {
		if r.look(func(g *group.Group) { ok = holds(g) }); ok {
			return
		}
		if time.Now().After(deadline) {
			r.t.Fatal("gave up waiting for", what)
		}
	}
}

// settle waits until the group is quiet with these partitions per member.
func (r *run) settle(want ...int) {
	r.t.Helper()
	r.await(fmt.Sprint("counts ", want), func(g *group.Group) bool { return g.Counts() != nil && slices.Equal(g.Counts(), want) })
}

func (r *run) do(kind lab.ActionKind, member string) {
	r.t.Helper()
	if err := r.Run(r.t.Context(), lab.Action{Kind: kind, Member: member}); err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) wireOf(label string) (wire exchange.Status) {
	r.look(func(g *group.Group) { wire = g.WireOf(g.Member(label)) })
	return wire
}

// lines writes steps as "A request JoinGroup", with a line for each member.
func lines(steps []exchange.Step) (lines []string) {
	for _, step := range steps {
		for _, part := range step.Parts {
			lines = append(lines, fmt.Sprint(part.Member, " ", step.Kind, " ", strings.TrimPrefix(step.TextOf(part), string(step.Kind)+" ")))
		}
	}
	return lines
}

// shows waits until an exchange has lines that match these, in this order. It looks as
// far back as the newest rebalance, which a removed member's refused heartbeat may follow.
func (r *run) shows(patterns ...string) (x exchange.Exchange, steps []exchange.Step) {
	r.t.Helper()
	r.await(fmt.Sprintf("the steps %q", patterns), func(g *group.Group) bool {
		for _, x = range slices.Backward(g.Wire.Exchanges()) {
			steps = x.Diagram().Steps
			if found := matchInOrder(patterns, lines(steps)); found || x.Rebalance != 0 {
				return found
			}
		}
		return false
	})
	return x, steps
}

func matchInOrder(patterns, lines []string) bool {
	for _, line := range lines {
		if len(patterns) > 0 && regexp.MustCompile("^(?:"+patterns[0]+")$").MatchString(line) {
			patterns = patterns[1:]
		}
	}
	return len(patterns) == 0
}

func diagrams(g *group.Group) string {
	var out strings.Builder
	for _, x := range g.Wire.Exchanges() {
		fmt.Fprintf(&out, "#%d\n", x.Rebalance)
		for _, step := range x.Diagram().Steps {
			fmt.Fprintf(&out, "%5d ms %-8s %-32s %s %v\n", (step.At - x.Start).Milliseconds(), step.Kind, step.Text, step.Sentence, step.Waiting)
		}
	}
	return out.String()
}

// inputs stops the run, and returns what it recorded.
func (r *run) inputs() (inputs []input.Timed) {
	r.stop()
	return inputsIn(r.recording)
}

func inputsIn(path string) (inputs []input.Timed) {
	reader := must(record.Open(path))
	defer reader.Close()
	for in, err := range reader.Inputs() {
		inputs = append(inputs, must(in, err))
	}
	return inputs
}

func reduce(inputs []input.Timed) *group.Group {
	var state group.State
	for _, in := range inputs {
		state.Apply(in)
	}
	return state.Main()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func stepWith(t *testing.T, steps []exchange.Step, text string) exchange.Step {
	t.Helper()
	at := slices.IndexFunc(steps, func(s exchange.Step) bool { return strings.Contains(s.Text, text) })
	if at < 0 {
		t.Fatalf("no step has %q", text)
	}
	return steps[at]
}
