package incidents

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
	"partiscope/views"
)

var asFleet = flag.Bool("fleet", false, "have one watch --all see every incident, in place of a watch for each")

// watchAll records every group on the stage until the test ends, or stop is called.
func (s *stage) watchAll(t *testing.T, path string) (stop func()) {
	cmd := exec.Command(filepath.Join(s.scratch, "partiscope"), "watch", "--all", "-b", s.broker, "--record", path, "--overwrite", "--only=notice")
	cmd.Env, cmd.Stderr = []string{"HOME=" + s.scratch}, s.hostErrors
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s.fleet, stop = path, sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	return stop
}

// cutOut writes what the fleet's recording has of one group from a moment on, as if the
// watch had begun then.
func cutOut(fleet, name string, from time.Time) error {
	r, err := record.Open(fleet)
	if err != nil {
		return err
	}
	defer r.Close()
	var kept []input.Timed
	var last *input.Poll
	var interval time.Duration
	start := from.Sub(r.Began)
	for in, err := range r.Inputs() {
		if err != nil {
			return err
		}
		own := false
		switch about := in.Input.(type) {
		case *input.Scope:
			kept = append(kept, input.Timed{At: start, Input: about})
		case *input.Roster:
			interval = about.OffsetsInterval
		case *input.Poll:
			if own = about.Group == name; own {
				last = about
			}
		case *input.Sweep:
			if own = slices.Contains(about.Groups, name) && last.Asked < about.Asked; own {
				last = new(*last)
				last.Asked, in.Input = about.Asked, last
			}
		case *input.Offsets:
			own = about.Group == name
		case *input.Trouble:
			own = about.Group == name
		}
		if !own || in.At < start || len(kept) == 1 && !input.Is[*input.Poll](in) {
			continue
		}
		if len(kept) == 1 {
			kept = append(kept, input.Timed{At: in.At, Input: &input.Roster{Added: []string{name}, Listed: true, OffsetsInterval: interval}})
		}
		kept = append(kept, in)
	}
	w, err := record.Create(pathOf(name, ".jsonl"), record.Options{Overwrite: true, Began: r.Began})
	if err != nil {
		return err
	}
	return errors.Join(w.Write(kept), w.Close())
}

// The three groups of the scene in which something happens.
const (
	flapping = "search-indexer"
	poisoned = "payments-settlement"
	deployed = "orders-api"
)

// scene is those three among 54 groups that just work.
func scene() (runs []*run) {
	add := func(name string, client, protocol string, script func(*run)) {
		runs = append(runs, newRun(incident{Name: name, Client: client, Protocol: protocol, Seed: *seed}, kind{script: script}, 0))
	}
	together := func(script func(*run)) func(*run) {
		return func(r *run) {
			r.Params.ClientIDs = "pod"
			script(r)
		}
	}
	add(flapping, java, eager, together(func(r *run) {
		r.size(4, 6, 1)
		slowMember(r)
	}))
	add(poisoned, java, cooperative, together(func(r *run) {
		r.size(3, 6, 1)
		poison(r)
		r.wait(60, 60)
	}))
	add(deployed, librdkafka, kip848, together(func(r *run) {
		r.size(6, 12, 1)
		r.wait(75, 75) // so that it is under way once the others have their causes
		deploy(r, true)
	}))
	for i, team := range []string{"audit", "billing", "cart", "catalog", "email", "fraud", "inventory", "pricing", "shipping"} {
		for j, job := range []string{"archiver", "cache", "export", "metrics", "sync", "worker"} {
			add(team+"-"+job, []string{java, librdkafka}[(i+j)%2], []string{eager, cooperative, kip848}[j%3], func(r *run) {
				r.size(r.count(1, 3), 3, 1)
				r.Params.Topics[0].Partitions = r.count(3, 6)
				r.startGroup()
				r.startWatch()
				<-r.ctx.Done()
			})
		}
	}
	return runs
}

// TestFleetScene records the scene, for TestFleetRanksAStoredScene's checks.
func TestFleetScene(t *testing.T) {
	if os.Getenv("PARTISCOPE_TEST_BROKER") == "" || *dir == "" {
		t.Skip("needs a stock Kafka and -dir; see make fleet")
	}
	runs, path := scene(), filepath.Join(*dir, "scene.jsonl.gz")
	s := newStage(t, runs)
	s.fleet = path
	var healthy, eventful sync.WaitGroup
	t.Cleanup(healthy.Wait) // they end with the test's context
	play := func(r *run) func() {
		time.Sleep(200 * time.Millisecond)
		return func() {
			r.stage, r.ctx = s, t.Context()
			if err := r.runScript(); err != nil && t.Context().Err() == nil {
				t.Errorf("%s: %v", r.Name, err)
			}
		}
	}
	for _, r := range runs[3:] {
		healthy.Go(play(r))
	}
	for _, r := range runs[:3] {
		eventful.Go(play(r))
	}
	for _, r := range slices.Concat(runs[:2], runs[3:]) {
		for len(r.journal().all("watch")) == 0 && !t.Failed() {
			time.Sleep(200 * time.Millisecond)
		}
	}
	stop := s.watchAll(t, path)
	eventful.Wait()
	stop()
	checkScene(t, path)
}

// testdata/scene.jsonl.gz is a recording of TestFleetScene's.
func TestFleetRanksAStoredScene(t *testing.T) { checkScene(t, "testdata/scene.jsonl.gz") }

// checkScene wants the two sick groups on top with their causes and the deploy below them, and
// no warning about any other group.
func checkScene(t *testing.T, path string) {
	r, err := record.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var state group.State
	var first, last time.Duration
	for in, err := range r.Inputs() {
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range state.Apply(in) {
			if e.Type == group.EventFinding && e.Severity.String() != "info" && e.Group != flapping && e.Group != poisoned {
				t.Errorf("%s %s", e.At, e)
			}
		}
		if !input.Is[*input.Sweep](in) {
			continue
		}
		var top []string
		for _, g := range views.RankFleet(state.Fleet, state.Now, "", views.WorstFirst)[:3] {
			what := ""
			if _, deploying := g.Deploying(); len(g.Findings) > 0 {
				what = string(g.Findings[0].Cause)
			} else if deploying {
				what = "deploy"
			}
			top = append(top, g.Name+" "+what)
		}
		if slices.Sort(top[:2]); fmt.Sprint(top) == fmt.Sprint([]string{poisoned + " stuck_message", flapping + " slow_member", deployed + " deploy"}) {
			if last = state.Now; first == 0 {
				first = last
			}
		}
	}
	if t.Logf("%d groups; ranked as wanted from %s to %s of %s", len(state.Fleet.Groups), first, last, state.Now); last-first < 10*time.Second || len(state.Fleet.Groups) < 50 {
		t.Fail()
	}
}
