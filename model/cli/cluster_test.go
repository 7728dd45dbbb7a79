package cli_test

import (
	"crypto/rand"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/observe/observetest"
)

// loseOneAtATime kills the coordinator and then another leader of the topic, and
// restarts each. Working waits for the screens to show something new.
func (c *kafkaCluster) loseOneAtATime(topic string, screens []*terminal, working func()) {
	c.t.Helper()
	lose := func(broker int32) {
		c.t.Logf("killing broker %d; the coordinator is %d", broker, c.coordinator())
		c.kill(broker)
		for _, s := range screens {
			s.answersKeys()
		}
		working() // on the two that are left
		c.restart()
	}
	lose(c.coordinator())
	lose(c.otherLeader(topic))
}

// loseAll kills every broker, and restarts them once the screens have said so.
func (c *kafkaCluster) loseAll(screens []*terminal) {
	c.t.Helper()
	c.t.Log("killing every broker")
	c.kill(everyBroker...)
	for _, s := range screens {
		s.answersKeys()
		first := s.match(`stale, ([\d.]+) s old`)[0]
		s.await("an older picture, and why", func(f frame) bool { return f.has("stale, ", "cannot reach") && !f.has(first) })
	}
	c.restart()
}

// answersKeys opens the help and closes it.
func (s *terminal) answersKeys() {
	s.t.Helper()
	s.press("?")
	s.await("the help", func(f frame) bool { return f.grid().rows == nil })
	s.press("?")
	s.await("the grid", func(f frame) bool { return f.grid().rows != nil })
}

// current reports whether the frame is of a stable group, and not out of date.
func (f frame) current() bool {
	return strings.HasSuffix(f.lines[0], "Stable") && !f.has("cannot reach")
}

// steadfast makes a consumer wait out any outage, so that no partition moves.
var steadfast = []kgo.Opt{
	kgo.SessionTimeout(5 * patience), kgo.RequestRetries(math.MaxInt32), kgo.RetryTimeout(5 * patience),
	kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }),
}

func TestClusterFaultsWhileWatching(t *testing.T) {
	c := needCluster(t)
	topic := "watched-" + strings.ToLower(rand.Text()[:6])
	c.createTopic(topic)
	c.lengthenSessions(topic + "-consumer")
	// The only bootstrap address is the first to go.
	bootstrap := c.addresses[c.coordinator()-1]
	w := observetest.NewWriter(t, bootstrap)
	groups := map[string][]kgo.Opt{topic + "-classic": steadfast, topic + "-consumer": append(steadfast, kgo.ServerSideBalancer())}
	var screens []*terminal
	for name, options := range groups {
		w.Commit(name, topic, 0, 0, 0)
		w.Consume(name, "A", []string{topic}, options...)
		awaitOwners(t, name, bootstrap)
		screens = append(screens, inTerminal(t, "watch", name, "-b", bootstrap))
	}
	sent := 0
	working := func() {
		w.Produce(topic, 3, 1)
		sent++
		for _, s := range screens {
			s.await("the new messages as lag", func(f frame) bool {
				rows := f.grid().rows
				return f.current() && rows != nil && !slices.ContainsFunc(rows, func(r row) bool { return r.lag != sent })
			})
		}
	}
	// steady runs faults, and checks every frame that was drawn meanwhile.
	steady := func(shares []int, rebalance string, faults func()) {
		marks := map[*terminal]int{}
		for _, s := range screens {
			s.settle(shares...)
			marks[s] = s.next
		}
		faults()
		for s, mark := range marks {
			s.never(mark, "an empty group, a rebalance, a lost owner or a lost commit", func(f frame) bool {
				g := f.grid()
				return f.find(`no members|no group|`+rebalance) != nil || g.rows != nil && !slices.Equal(g.shares(), shares) ||
					slices.ContainsFunc(g.rows, func(r row) bool { return r.committed != 0 })
			})
		}
	}
	join := func(member, rebalance string) {
		for name, options := range groups {
			w.Consume(name, member, []string{topic}, options...)
		}
		for _, s := range screens {
			s.see(rebalance+" "+member+" joined", "Took")
		}
	}

	working()
	steady([]int{3}, "#1", func() { c.loseOneAtATime(topic, screens, working) })
	// Just before the end, so that the brokers have not yet saved how far their
	// logs are replicated.
	join("B", "#1")
	steady([]int{2, 1}, "#2", func() {
		c.loseAll(screens)
		working()
	})
	join("C", "#2")
	for _, s := range screens {
		s.settle(1, 1, 1)
		s.press("q")
		s.endsWith(0)
	}
}

// awaitOwners waits until a group has settled, so that watch meets no rebalance.
func awaitOwners(t *testing.T, name, address string) {
	t.Helper()
	observetest.Eventually(t, "owners", func() bool {
		described := runPiped(t, "describe", name, "-b", address, "--json").stdout
		return strings.Contains(described, `"state":"Stable"`) && !strings.Contains(described, `"owner":null`)
	})
}

func TestClusterFaultsWhilePlaying(t *testing.T) {
	c := needCluster(t)
	topic := "played-" + strings.ToLower(rand.Text()[:6])
	var screens []*terminal
	for _, mode := range []string{"eager", "consumer"} {
		c.createTopic(topic + "-" + mode)
		screens = append(screens, inTerminal(t, "play", "-b", c.addresses[c.coordinator()-1],
			"--mode", mode, "--topic", topic+"-"+mode, "--yes", "--consumers=2", "--rate=10", "--work-time=0"))
	}
	// Every partition is produced to, processed and committed again.
	working := func() {
		for _, s := range screens {
			s.next = s.mark()
			before := s.await("offsets", func(f frame) bool {
				rows := f.grid().rows
				return f.current() && rows != nil && !slices.ContainsFunc(rows, func(r row) bool { return r.end < 0 })
			}).grid()
			s.await("new messages committed", func(f frame) bool {
				g := f.grid()
				return f.current() && slices.Equal(g.shares(), []int{2, 1}) &&
					slices.EqualFunc(g.rows, before.rows, func(now, then row) bool { return now.committed > then.end })
			})
		}
	}
	working()
	c.loseOneAtATime(topic+"-eager", screens, working)
	c.loseAll(screens)
	working()

	for _, s := range screens {
		s.press("a")
	}
	for _, s := range screens {
		s.settle(1, 1, 1)
		s.press("q")
		s.endsWith(0)
	}
}
