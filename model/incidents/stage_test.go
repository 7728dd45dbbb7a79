package incidents

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// kind is a story to stage. With healthy unset, it is staged for each client in each protocol.
type kind struct {
	name    string
	script  func(*run)
	cause   string
	healthy int // how many such groups, if nothing is wrong with them
	// classic leaves out KIP-848, and late lets at least one watch start in the middle of the fault.
	classic, late bool
}

// kinds has the longest first, so that the run ends soon after the last start.
var kinds = []kind{
	{name: "slow-commits", script: slowCommits, healthy: 3},
	{name: "streams", script: streams, healthy: 2},
	{name: "bursts", script: bursts, healthy: 4},
	{name: "slow", script: slowMember, cause: "slow_member", late: true},
	{name: "poison", script: poison, cause: "stuck_message", late: true},
	{name: "static", script: staticDeploy, cause: "member_silent"},
	{name: "migration", script: migration, classic: true},
	{name: "hot", script: hotPartition, cause: "hot_partition", late: true},
	{name: "too-few", script: tooFewMembers, cause: "too_few_members", late: true},
	{name: "autoscaling", script: autoscaling, healthy: 4},
	{name: "open-transaction", script: openTransaction, cause: "open_transaction", late: true},
	{name: "transactions", script: transactions, healthy: 3},
	{name: "deploy-surge", script: func(r *run) { deploy(r, true) }},
	{name: "deploy-stop", script: func(r *run) { deploy(r, false) }},
	{name: "abandoned", script: abandonedTopic, cause: "abandoned_topic"},
	{name: "steady", script: steady, healthy: 3},
	{name: "crash", script: func(r *run) { crash(r, false) }, cause: "member_silent", late: true},
	{name: "crash-replace", script: func(r *run) { crash(r, true) }, cause: "member_silent", late: true},
	{name: "fenced", script: fenced, classic: true, late: true},
}

// stage is what all groups share.
type stage struct {
	broker, classpath, python string
	// scratch holds the built program, the Java classes and the state of Streams.
	scratch    string
	producer   *kgo.Client
	hosts      map[string]*host
	hostErrors *os.File
	runs       map[string]*run
	// fleet is the recording of a watch of all the groups, if there is one in place of a watch for each.
	fleet string
}

func random(name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(*seed, hash.Sum64()))
}

// plan lists what to stage. Each run draws from a source of its own, so that -only changes none.
func plan() (runs []*run) {
	clients, protocols := []string{java, librdkafka}, []string{eager, cooperative, kip848}
	for _, k := range kinds {
		count, first := 6, 0
		if k.healthy > 0 {
			count, first = k.healthy, random(k.name).IntN(6)
		}
		var ofKind []*run
		for i := range count {
			in := incident{Kind: k.name, Healthy: k.healthy > 0, Cause: k.cause, Seed: *seed}
			in.Client, in.Protocol = clients[(first+i)%2], protocols[(first+i)%3]
			in.Name = fmt.Sprintf("%s-%s-%s", k.name, in.Protocol, in.Client)
			if k.name == "streams" {
				in.Client, in.Protocol, in.Name = java, cooperative, fmt.Sprint("streams-", i+1)
			}
			// Kafka refuses to convert a group whose assignments carry user data, as these do.
			unconvertible := k.name == "migration" && in.Client == librdkafka && in.Protocol == cooperative
			if !unconvertible && (!k.classic || in.Protocol != kip848) {
				ofKind = append(ofKind, newRun(in, k, i))
			}
		}
		if k.late && !slices.ContainsFunc(ofKind, func(r *run) bool { return r.Params.LateWatch }) {
			ofKind[random(k.name).IntN(len(ofKind))].Params.LateWatch = true
		}
		runs = append(runs, ofKind...)
	}
	return runs
}

func TestStage(t *testing.T) {
	if os.Getenv("PARTISCOPE_TEST_BROKER") == "" || *dir == "" {
		t.Skip("needs a stock Kafka and -dir; see make incidents")
	}
	wanted := regexp.MustCompile(*only)
	runs := plan()
	s := newStage(t, runs)
	if *asFleet {
		s.watchAll(t, filepath.Join(s.scratch, "fleet.jsonl"))
	}
	slots := make(chan struct{}, *atOnce)
	var running sync.WaitGroup
	for _, r := range runs {
		if !wanted.MatchString(r.Name) {
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			began := time.Now()
			if err := r.play(t.Context(), s); err != nil {
				t.Errorf("%s: %v", r.Name, err)
			}
			t.Logf("%s took %.0f s %s", r.Name, time.Since(began).Seconds(), r.Error)
		})
		time.Sleep(700 * time.Millisecond) // starting is what costs most
	}
	running.Wait()
}

func newStage(t *testing.T, runs []*run) *stage {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s := &stage{
		broker:    os.Getenv("PARTISCOPE_TEST_BROKER"),
		classpath: os.Getenv("PARTISCOPE_TEST_KAFKA_CLASSPATH"),
		python:    os.Getenv("PARTISCOPE_TEST_PYTHON"),
		scratch:   t.TempDir(),
		hosts:     map[string]*host{},
		runs:      map[string]*run{},
	}
	if s.classpath == "" || s.python == "" {
		t.Fatal("needs PARTISCOPE_TEST_KAFKA_CLASSPATH and PARTISCOPE_TEST_PYTHON; see make incidents")
	}
	for _, r := range runs {
		s.runs[r.Name] = r
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("go", "build", "-race=false", "-o", s.scratch, "partiscope"),
		exec.Command("javac", "-proc:none", "-cp", s.classpath, "-d", s.scratch, "testdata/Members.java"),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", cmd.Args[0], err, out)
		}
	}
	check(os.MkdirAll(*dir, 0o755))
	var err error
	s.hostErrors, err = os.Create(filepath.Join(*dir, "stderr.txt"))
	check(err)
	t.Cleanup(func() { s.hostErrors.Close() })
	s.producer, err = s.newProducer()
	check(err)
	t.Cleanup(s.producer.Close)
	for _, client := range []string{java, librdkafka} {
		s.hosts[client], err = s.startHost(client)
		check(err)
		t.Cleanup(s.hosts[client].kill)
	}
	return s
}
