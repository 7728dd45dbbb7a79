package incidents

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	gatedMembers = 3
	// aftermath outlasts two stock heartbeats, so that a callback that a pass came too early for is seen.
	aftermath = 11 * time.Second
	// callbackDelay is how long a client may take from the broker's reply to its callback.
	callbackDelay = time.Second
)

// passage is one run of wait. Its times are relative to the moment from which it may
// pass: the last callback that moved a partition, unless the step says otherwise.
type passage struct {
	step string
	// late is when wait passed, less its --stable-for.
	late time.Duration
	// brokerLate is when the broker first said Stable with the right number of members.
	brokerLate time.Duration
}

// gated is a run whose every step is gated by wait.
type gated struct {
	*run
	passages []passage
}

// TestGate gates rolling deploys and crashes with wait, and compares each pass with the members' callbacks.
func TestGate(t *testing.T) {
	if os.Getenv("PARTISCOPE_TEST_BROKER") == "" || *dir == "" {
		t.Skip("needs a stock Kafka and -dir; see make gates")
	}
	all := append(planGates(), planSignsOfLife()...)
	var runs []*run
	for _, g := range all {
		runs = append(runs, g.run)
	}
	s := newStage(t, runs)
	slots := make(chan struct{}, *atOnce)
	var running sync.WaitGroup
	for _, g := range all {
		if !regexp.MustCompile(*only).MatchString(g.Name) {
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			if err := g.play(t.Context(), s); err != nil {
				t.Errorf("%s: %v", g.Name, err)
			}
			for _, p := range g.passages {
				t.Logf("%-44s %-30s wait %+6.2f s, Stable %+6.2f s", g.Name, p.step, p.late.Seconds(), p.brokerLate.Seconds())
				if p.late < -callbackDelay {
					t.Errorf("%s: %s: wait passed too early", g.Name, p.step)
				}
			}
		})
		time.Sleep(time.Second) // starting is what costs most
	}
	running.Wait()
}

func planGates() (all []*gated) {
	for _, story := range []string{"crash", "deploy"} {
		for _, client := range []string{java, librdkafka} {
			for _, mode := range []string{eager, cooperative, kip848, "static-" + eager, "static-" + kip848} {
				protocol, static := strings.CutPrefix(mode, "static-")
				in := incident{Name: fmt.Sprintf("gate-%s-%s-%s", story, mode, client), Client: client, Protocol: protocol}
				g := &gated{run: newRun(in, kind{}, 0)}
				g.Params.Static, g.Params.Members, g.Params.Topics = static, gatedMembers, []topic{{in.Name, 4 * gatedMembers}}
				switch {
				case story == "crash":
					g.script = g.crash
				case static:
					g.script = g.restart
				default:
					g.script = g.deploy
				}
				all = append(all, g)
			}
		}
	}
	return all
}

func (g *gated) play(ctx context.Context, s *stage) error {
	ctx, cancel := context.WithCancel(ctx)
	g.stage, g.ctx = s, ctx
	err := g.runScript()
	cancel()
	g.background.Wait()
	for _, m := range g.members {
		m.discard()
	}
	return err
}

// deploy replaces each member by surge, as soon as wait allows.
func (g *gated) deploy(*run) {
	g.startGroup()
	for _, old := range g.oldMembers() {
		g.gate("start", gatedMembers+1, 0, g.successor(old).start)
		g.gate("stop", gatedMembers, 0, old.stop)
	}
}

// restart takes each static member down for a while. The broker lists it all along.
func (g *gated) restart(*run) {
	g.startGroup()
	for _, m := range g.oldMembers() {
		g.gate("restart", gatedMembers, 15*time.Second, func() {
			m.stop()
			g.wait(3, 10)
			m.start()
		})
	}
}

// crash starts wait just after a kill -9, so that it never sees the member at work.
func (g *gated) crash(*run) {
	g.startGroup(func(i int, m *member) { m.alone = i == 0 })
	g.wait(6, 11)
	g.members[0].kill()
	g.gate("kill -9", 0, 15*time.Second, func() {})
}

// runWait runs wait beside a step, for any number of members if that is zero. It tells when
// wait passed, and when the broker first said Stable with stableWith members.
func (g *gated) runWait(members, stableWith int, stableFor time.Duration, do func()) (passedAt, stableAt time.Time) {
	progress, err := os.OpenFile(pathOf(g.Name, ".txt"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	g.check(err)
	defer progress.Close()
	cmd := exec.CommandContext(g.ctx, filepath.Join(g.stage.scratch, "partiscope"),
		"wait", g.Name, "-b", g.stage.broker, "--stable-for", stableFor.String(), "--max-lag", "10000", "--timeout", "4m")
	if members > 0 {
		cmd.Args = append(cmd.Args, "--members", fmt.Sprint(members))
	}
	cmd.Env, cmd.Stderr = []string{"HOME=" + g.stage.scratch}, progress
	g.check(cmd.Start())
	var waiting sync.WaitGroup
	waiting.Go(func() { err, passedAt = cmd.Wait(), time.Now() })
	waiting.Go(func() { stableAt = g.awaitStable(stableWith) })
	do()
	waiting.Wait()
	g.check(err)
	return passedAt, stableAt
}

// gate runs wait beside a step, and compares its pass with the members' callbacks.
func (g *gated) gate(step string, members int, stableFor time.Duration, do func()) {
	passedAt, stableAt := g.runWait(members, members, stableFor, do)
	time.Sleep(aftermath)

	log := g.journal()
	if owned := len(log.owners()); owned != len(g.partitions()) {
		g.check(fmt.Errorf("after %s, %d of %d partitions have an owner", step, owned, len(g.partitions())))
	}
	if killed := log.all("kill"); len(killed) > 0 && len(g.heldBy(g.members[0])) > 0 {
		g.check(fmt.Errorf("wait passed %s after the kill, with the dead member still an owner", passedAt.Sub(killed[0].Time)))
	}
	moved := log.all("assigned", "revoked", "lost").where(func(e entry) bool { return len(e.Partitions) > 0 }).last().Time
	g.passages = append(g.passages, passage{step, passedAt.Sub(moved) - stableFor, stableAt.Sub(moved)})
}

// awaitStable is the gate that a script would make of the broker's word, asked without partiscope.
func (g *gated) awaitStable(members int) time.Time {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline) && g.ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		state, listed := g.describe()
		if state == "Stable" && slices.Contains([]int{0, listed}, members) {
			break
		}
	}
	return time.Now()
}

// describe returns no state if the broker does not answer.
func (g *gated) describe() (state string, members int) {
	names, client := []string{g.Name}, g.stage.producer
	switch g.Protocol {
	case kip848:
		if reply, err := (&kmsg.ConsumerGroupDescribeRequest{Groups: names}).RequestWith(g.ctx, client); err == nil {
			return reply.Groups[0].State, len(reply.Groups[0].Members)
		}
	case share:
		if reply, err := (&kmsg.ShareGroupDescribeRequest{GroupIDs: names}).RequestWith(g.ctx, client); err == nil {
			return reply.Groups[0].GroupState, len(reply.Groups[0].Members)
		}
	default:
		if reply, err := (&kmsg.DescribeGroupsRequest{Groups: names}).RequestWith(g.ctx, client); err == nil {
			return reply.Groups[0].State, len(reply.Groups[0].Members)
		}
	}
	return "", 0
}
