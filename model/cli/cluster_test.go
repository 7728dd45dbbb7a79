package cli_test

import (
	"context"
	"crypto/rand"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/observe/observetest"
)

// breakAndMend kills the coordinator, then another leader of the topic, then
// every broker, and restarts them each time. Working waits for a screen to show
// what has happened since it was called.
func (c *kafkaCluster) breakAndMend(topic string, screens []*terminal, working func()) {
	c.t.Helper()
	loseOne := func(broker int32) {
		c.t.Logf("killing broker %d; the coordinator is %d", broker, c.coordinator())
		c.kill(broker)
		for _, s := range screens {
			s.answersKeys()
		}
		working() // on the two that are left
		c.restart()
	}
	loseOne(c.coordinator())
	loseOne(c.otherLeader(topic))

	c.t.Log("killing every broker")
	c.kill(everyBroker...)
	for _, s := range screens {
		s.answersKeys()
		first := s.match(`stale, ([\d.]+) s old`)[0]
		s.await("an older picture, and why", func(f frame) bool { return f.has("stale, ", "cannot reach") && !f.has(first) })
	}
	c.restart()
	working()
	c.t.Log("recovered")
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

// steadfast makes a consumer wait out any outage, so that it keeps its partitions.
// It counts the callbacks that would show otherwise.
func steadfast(gaveUp *atomic.Int32) []kgo.Opt {
	count := func(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
		gaveUp.Add(int32(len(partitions)))
	}
	return []kgo.Opt{
		kgo.SessionTimeout(5 * patience), kgo.RequestRetries(math.MaxInt32), kgo.RetryTimeout(5 * patience),
		kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }),
		kgo.OnPartitionsRevoked(count), kgo.OnPartitionsLost(count),
	}
}

func TestClusterFaultsWhileWatching(t *testing.T) {
	c := needCluster(t)
	topic := "watched-" + strings.ToLower(rand.Text()[:6])
	c.createTopic(topic)
	c.lengthenSessions(topic + "-consumer")
	// The only bootstrap address is the first to go.
	bootstrap := c.addresses[c.coordinator()-1]
	w := observetest.NewWriter(t, bootstrap)
	protocols := map[string][]kgo.Opt{topic + "-classic": nil, topic + "-consumer": {kgo.ServerSideBalancer()}}
	var gaveUp atomic.Int32
	var screens []*terminal
	marks := map[*terminal]int{}
	for name, protocol := range protocols {
		w.Commit(name, topic, 0, 0, 0)
		w.Consume(name, "A", []string{topic}, append(steadfast(&gaveUp), protocol...)...)
		awaitOwners(t, name, bootstrap)
		s := inTerminal(t, "watch", name, "-b", bootstrap)
		s.settle(3)
		screens, marks[s] = append(screens, s), s.mark()
	}

	sent := 0
	c.breakAndMend(topic, screens, func() {
		w.Produce(topic, 3, 1)
		sent++
		for _, s := range screens {
			s.await("the new messages as lag", func(f frame) bool {
				g := f.grid()
				return f.current() && slices.Equal(g.shares(), []int{3}) && !slices.ContainsFunc(g.rows, func(r row) bool { return r.lag != sent })
			})
		}
	})

	equal(t, "partitions that the members gave up", gaveUp.Load(), 0)
	for _, s := range screens {
		s.never(marks[s], "an empty group, a rebalance or a partition without its owner", func(f frame) bool {
			g := f.grid()
			return f.find(`no members|no group|#1`) != nil || g.rows != nil && len(g.showing("A", owned)) != 3
		})
		s.never(marks[s], "a commit that was forgotten", func(f frame) bool {
			return slices.ContainsFunc(f.grid().rows, func(r row) bool { return r.committed != 0 })
		})
	}
	for name, protocol := range protocols {
		w.Consume(name, "B", []string{topic}, protocol...)
	}
	for _, s := range screens {
		s.see("#1 B joined")
		s.settle(2, 1)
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
	c.breakAndMend(topic+"-eager", screens, working)

	for _, s := range screens {
		s.press("a")
	}
	for _, s := range screens {
		s.settle(1, 1, 1)
		s.press("q")
		s.endsWith(0)
	}
}
