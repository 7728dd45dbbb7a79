package incidents

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// This file stages a frozen broker. That needs a cluster, apart from the broker of the other groups.

const frozenBroker = "frozen-broker"

// cluster is three brokers, with the groups that go through one outage together.
type cluster struct {
	// folder is as kafka.sh's PARTISCOPE_TEST_CLUSTER.
	folder string
	groups int
	ready  atomic.Int32
	// once lets the first group that asks stage the outage, which is an entry for its start and one for its end.
	once   sync.Once
	outage journal
	err    error
}

// withCluster returns a stage like s on a cluster of its own, and a function that stops that.
func (s *stage) withCluster(t *testing.T, groups int) (*stage, func()) {
	cmd := exec.Command("../../compose/kafka.sh", "cluster", "sh", "-c", `echo "$PARTISCOPE_TEST_BROKER $PARTISCOPE_TEST_CLUSTER"; cat`)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "KAFKA_HEAP=384m", "KAFKA_PORT="), s.hostErrors
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	own := *s
	stop := sync.OnceFunc(func() {
		if own.producer != s.producer {
			own.producer.Close()
		}
		_ = input.Close()
		_ = cmd.Wait() // what went wrong is in stderr.txt
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal("the cluster did not start; see", s.hostErrors.Name())
	}
	own.fleet, own.cluster = "", &cluster{groups: groups}
	own.broker, own.cluster.folder, _ = strings.Cut(strings.TrimSpace(line), " ")
	producer, err := own.newProducer()
	must(t, err)
	own.producer = producer
	return &own, stop
}

// withFirstCoordinator adds a number to a group's name, so that Kafka keeps the group in partition 0
// of the offsets topic. All such groups have one coordinator.
func withFirstCoordinator(name string) string {
	const offsetsPartitions = 50
	for n := 0; ; n++ {
		numbered := fmt.Sprint(name, "-", n)
		var hash int32 // Java's String.hashCode
		for _, c := range numbered {
			hash = 31*hash + c
		}
		if hash%offsetsPartitions == 0 {
			return numbered
		}
	}
}

// freezeCoordinator stops the group's coordinator for about a session. No consumer ends.
func freezeCoordinator(r *run) {
	r.Params.Rate = 1
	r.size(r.count(2, 3), 3, 1)
	r.begin()
	c := r.stage.cluster
	request := kmsg.NewPtrFindCoordinatorRequest()
	request.CoordinatorKey = r.Name
	reply, err := request.RequestWith(r.ctx, r.stage.producer)
	r.check(err)
	r.check(kerr.ErrorForCode(reply.ErrorCode))
	node := fmt.Sprint(reply.NodeID)
	r.note(entry{What: "coordinator", Text: node})
	c.ready.Add(1)
	r.await("the cluster's other groups", 180, func(journal) bool { return int(c.ready.Load()) == c.groups })
	c.once.Do(func() { c.err = c.freeze(node, seconds(40+20*random(frozenBroker).Float64())) })
	r.check(c.err)
	for _, e := range c.outage {
		r.note(e)
	}
	r.faultAt = c.outage[0].Time
	r.wait(75, 75)
}

func (c *cluster) freeze(node string, length time.Duration) error {
	file, err := os.ReadFile(filepath.Join(c.folder, node, "pid"))
	if err != nil {
		return err
	}
	pid := strings.TrimSpace(string(file))
	if err := sendSignal("STOP", pid); err != nil {
		return err
	}
	c.outage = journal{{What: "outage", Text: node, Time: time.Now()}}
	time.Sleep(length)
	c.outage = append(c.outage, entry{What: "recovery", Text: node, Time: time.Now()})
	return sendSignal("CONT", pid)
}
