// Package grouptest simulates a consumer group, its producers and its coordinator, and feeds the
// inputs that watch would get from them. It has no clock, and a Case always runs the same way.
// It models Kafka and its clients, and knows nothing of the rules that judge a group.
package grouptest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"partiscope/kafka/input"
)

const (
	// tick is the simulation's step, and the interval of its fastest polls.
	tick    = 250 * time.Millisecond
	forEver = time.Duration(math.MaxInt64 / 4)

	groupName  = "app"
	mainTopic  = "orders"
	extraTopic = "audit"
)

// world is one run of a Case. Its times count from the group's start, not the watch's.
type world struct {
	Case
	now time.Duration
	// dice is for the members and the story. The producers have their own, so that a change to
	// one leaves the other as it was.
	dice *rand.Rand

	partitions []*partition
	producers  producers
	processes  []*process
	// coordinator is nil if the consumers assign themselves their partitions.
	coordinator coordinator
	roll        memberRoll
	// coordinatorDown means that no request about the group is answered.
	coordinatorDown bool

	// work is the time that a record takes now.
	work time.Duration
	// beforeRecord is called as a process takes up records, and reports whether it may go on.
	beforeRecord func(*process) bool
	// onPoison is called as a process reaches a partition's poison.
	onPoison func(*process, *partition)
	timers   []timer
	pods     int

	witness witness
}

type timer struct {
	at time.Duration
	do func()
}

// Run plays the case, feeds what a watch of it would get, and returns what really happened.
func (c Case) Run(feed func(input.Timed)) *Truth { return newWorld(c).play(feed) }

func (w *world) play(feed func(input.Timed)) *Truth {
	plot := w.begin()
	watch := poller{world: w, feed: feed}
	for ; !w.witness.isOver(plot); w.now += tick {
		w.step()
		if w.watched() {
			watch.look()
			w.witness.look(plot)
		}
	}
	return w.witness.conclude(plot)
}

func newWorld(c Case) *world {
	w := &world{Case: c, dice: rand.New(rand.NewPCG(c.Seed, 1)), work: c.Work}
	w.witness.world, w.roll.world = w, w
	w.addTopic(mainTopic, c.Partitions)
	w.addTopic(extraTopic, c.ExtraPartitions)
	w.producers = newProducers(w)
	switch {
	case c.SelfAssigned:
	case c.Client.Protocol == input.Consumer:
		w.coordinator = &kip848{memberRoll: &w.roll}
	default:
		w.coordinator = &classic{memberRoll: &w.roll, state: input.StateEmpty}
	}
	for i := range c.Members {
		p := w.newPod()
		w.after(w.between(0, 2*time.Second), func() {
			w.start(p)
			for n := i; c.SelfAssigned && n < c.Partitions; n += c.Members {
				w.processes[len(w.processes)-1].take(w.partitions[n])
			}
		})
	}
	return w
}

func (w *world) addTopic(name string, partitions int) {
	for n := range partitions {
		end := 100 + w.dice.Int64N(1000)
		w.partitions = append(w.partitions, &partition{
			TopicPartition: input.TopicPartition{Topic: name, Partition: int32(n)},
			end:            end, committed: end, poison: none, readCommitted: w.Client.ReadCommitted,
		})
	}
}

func (w *world) step() {
	for len(w.timers) > 0 && w.timers[0].at <= w.now {
		due := w.timers[0]
		w.timers = w.timers[1:]
		due.do()
	}
	w.producers.send()
	if w.coordinator != nil && !w.coordinatorDown {
		w.roll.expireSessions()
		w.coordinator.step()
	}
	for _, p := range w.processes {
		p.step()
	}
	w.processes = slices.DeleteFunc(w.processes, func(p *process) bool { return p.life == ended })
}

func (w *world) watched() bool { return w.now >= w.WatchFrom }

// after has something done later. Things due at the same time are done in the order given.
func (w *world) after(delay time.Duration, do func()) {
	at := len(w.timers)
	for at > 0 && w.timers[at-1].at > w.now+delay {
		at--
	}
	w.timers = slices.Insert(w.timers, at, timer{w.now + delay, do})
}

// every has something done now, and again after each period.
func (w *world) every(period time.Duration, do func()) {
	do()
	w.after(period, func() { w.every(period, do) })
}

func (w *world) between(least, most time.Duration) time.Duration { return between(w.dice, least, most) }

// pod is where a process runs. A process that is started again has the same pod.
type pod struct {
	name, clientID, host, instanceID string
	readsExtraTopic                  bool
}

func (w *world) newPod() pod {
	w.pods++
	p := pod{name: fmt.Sprint("pod-", w.pods), clientID: w.Client.ClientID, host: "/10.0.0.1", readsExtraTopic: w.ExtraPartitions > 0}
	if w.OwnClientIDs {
		p.clientID = p.name
	} else if w.Client.NumbersClientIDs {
		p.clientID += fmt.Sprint(w.pods - 1)
	}
	if !w.OneHost {
		p.host = fmt.Sprint("/10.0.1.", w.pods)
	}
	if w.Static {
		p.instanceID = p.name
	}
	return p
}

func (w *world) start(at pod) *process {
	p := &process{world: w, pod: at, nextCommit: w.now + w.Client.CommitEvery}
	w.processes = append(w.processes, p)
	w.witness.note("%s starts", p.name)
	return p
}
