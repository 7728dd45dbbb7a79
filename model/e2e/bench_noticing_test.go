package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/observe/observetest"
)

// trial is one group, the watch that follows it, and the score so far.
type trial struct {
	members
	events chan event

	steps, noticed, extraRebalances                  int
	revocations, falseRevocations, missedRevocations int
}

// event is a line of watch --json.
type event struct {
	Type, Trigger string
	ClientID      string `json:"client_id"`
	Partitions    []int32
}

const (
	// trialPartitions divides evenly among any number of members up to mostMembers.
	trialPartitions = 12
	mostMembers     = 4
)

// BenchmarkWatchNotices joins, stops and kills members 210 times, in an eager, a
// cooperative and a KIP-848 group side by side. It scores what watch --json prints
// against the members' callbacks. A revocation is of one partition.
func BenchmarkWatchNotices(b *testing.B) {
	address := anyBroker(b)
	var trials []*trial
	for _, protocol := range [][]kgo.Opt{
		{kgo.Balancers(kgo.RangeBalancer())}, {kgo.Balancers(kgo.CooperativeStickyBalancer())}, {kgo.ServerSideBalancer()},
	} {
		trials = append(trials, startTrial(b, address, protocol))
	}
	for b.Loop() {
		var running sync.WaitGroup
		for i, t := range trials {
			running.Go(func() { t.run(70, rand.New(rand.NewPCG(uint64(i), 0))) })
		}
		running.Wait()
	}
	figures := map[string]float64{}
	for _, t := range trials {
		figures["rebalances"] += float64(t.steps)
		figures["%noticed"] += 100 * float64(t.noticed) / float64(t.steps*len(trials))
		figures["extra-rebalances"] += float64(t.extraRebalances)
		figures["revocations"] += float64(t.revocations)
		figures["false-revocations"] += float64(t.falseRevocations)
		figures["missed-revocations"] += float64(t.missedRevocations)
	}
	report(b, figures)
}

func startTrial(b *testing.B, address string, protocol []kgo.Opt) *trial {
	t := &trial{
		members: members{b: b, address: address, name: newName(), protocol: protocol, running: map[string]member{}, held: map[holding]bool{}},
		events:  make(chan event, 1<<10),
	}
	createTopic(b, observetest.NewWriter(b, address), t.name, trialPartitions)
	cmd := command(b, built(b, "watch", t.name, "-b", address, "--json")...)
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // the benchmark's end kills it
	lines := json.NewDecoder(out)
	must(b, lines.Decode(&event{})) // it has begun to poll
	go func() {
		for e := (event{}); lines.Decode(&e) == nil; e = (event{}) {
			t.events <- e
		}
	}()
	return t
}

func (t *trial) run(steps int, random *rand.Rand) {
	for range steps {
		t.steps++
		trigger := t.act(random)
		for deadline := time.Now().Add(observetest.Patience); !t.settled(trialPartitions); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.b.Errorf("the members did not settle after: %s", trigger)
				return
			}
		}
		// This is the gap between steps, and all the time that watch is given.
		time.Sleep(time.Second + rand.N(100*time.Millisecond))
		t.score(trigger)
	}
}

// act does one thing to the group, and returns what watch should call it.
func (t *trial) act(random *rand.Rand) (trigger string) {
	names := t.names()
	if len(names) < 2 || len(names) < mostMembers && random.IntN(2) == 0 {
		name := fmt.Sprint("m", t.steps)
		t.join(name)
		return name + " joined"
	}
	name := names[random.IntN(len(names))]
	if random.IntN(2) == 0 {
		t.stop(name)
	} else {
		t.kill(name)
	}
	return name + " left or timed out"
}

func (t *trial) score(trigger string) {
	givenUp, noticed := t.takeGivenUp(), false
	t.revocations += len(givenUp)
	for len(t.events) > 0 {
		switch e := <-t.events; {
		case e.Type == "rebalance" && e.Trigger == trigger && !noticed:
			noticed = true
		case e.Type == "rebalance":
			t.extraRebalances++
			t.b.Logf("%s: also told of %q", trigger, e.Trigger)
		case e.Type == "revoked" || e.Type == "lost":
			for _, partition := range e.Partitions {
				if i := slices.Index(givenUp, holding{e.ClientID, partition}); i >= 0 {
					givenUp = slices.Delete(givenUp, i, i+1)
				} else {
					t.falseRevocations++
					t.b.Logf("%s: %s did not give up partition %d", trigger, e.ClientID, partition)
				}
			}
		}
	}
	t.missedRevocations += len(givenUp)
	if noticed {
		t.noticed++
	} else {
		t.b.Logf("%s: not noticed", trigger)
	}
}
