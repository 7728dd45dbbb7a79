package e2e

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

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

// watchedPair is a classic and a KIP-848 group on one topic, each on a screen.
// Their members never send a heartbeat and so never notice a fault. Any change
// that watch shows is therefore false.
type watchedPair struct {
	*kafkaCluster
	w       *observetest.Writer
	topic   string
	groups  []string
	screens []*terminal
	sent    int
}

// watchPair starts the screens and then the members, which is rebalance #1.
func watchPair(t *testing.T) *watchedPair {
	c, topic := needCluster(t), "watched-"+strings.ToLower(rand.Text()[:6])
	// The only bootstrap address is the first to go.
	bootstrap := c.addresses[c.coordinator()-1]
	p := &watchedPair{
		kafkaCluster: c, w: observetest.NewWriter(t, bootstrap, kgo.ClientID("A")),
		topic: topic, groups: []string{topic + "-classic", topic + "-consumer"},
	}
	c.createTopic(topic)
	c.lengthenSessions(p.groups[1])
	for _, name := range p.groups {
		// Often enough to meet what a new coordinator says in its first moments.
		p.screens = append(p.screens, inTerminal(t, "watch", name, "-b", bootstrap, "--interval=25ms"))
	}
	for i, name := range p.groups {
		p.screens[i].see("There is no group")
		p.w.Commit(name, topic, 0, 0, 0)
	}
	p.w.Own(p.groups[0], topic, 0, 1, 2)
	p.w.OwnAll(p.groups[1], topic)
	p.working()
	return p
}

// working produces, and waits for the screens to show that.
func (p *watchedPair) working() {
	p.t.Helper()
	p.w.Produce(p.topic, 3, 1)
	p.sent++
	for _, s := range p.screens {
		s.await("the new messages as lag", func(f frame) bool {
			g := f.grid()
			return f.current() && slices.Equal(g.shares(), []int{3}) && !slices.ContainsFunc(g.rows, func(r row) bool { return r.lag != p.sent })
		})
	}
}

// staysHonest checks every frame that is drawn during the faults, and then that
// a true rebalance is still seen.
func (p *watchedPair) staysHonest(faults func()) {
	p.t.Helper()
	marks := []int{p.screens[0].next, p.screens[1].next}
	faults()
	for i, s := range p.screens {
		s.never(marks[i], "an empty group, a rebalance, a lost owner or a lost commit", func(f frame) bool {
			g := f.grid()
			return f.find(`no members|no group|#2`) != nil || g.rows != nil && !slices.Equal(g.shares(), []int{3}) ||
				slices.ContainsFunc(g.rows, func(r row) bool { return r.committed != 0 })
		})
	}
	abandon := kgo.WithContext(p.t.Context()) // or closing would wait for silent A
	p.w.Consume(p.groups[0], "B", []string{p.topic}, abandon)
	p.w.Consume(p.groups[1], "B", []string{p.topic}, abandon, kgo.ServerSideBalancer())
	for _, s := range p.screens {
		s.see("#2 B joined")
		s.press("q")
		s.endsWith(0)
	}
}

func TestClusterLosesOneBrokerWhileWatching(t *testing.T) {
	p := watchPair(t)
	p.staysHonest(func() { p.loseOneAtATime(p.topic, p.screens, p.working) })
}

func TestClusterLosesEveryBrokerWhileWatching(t *testing.T) {
	p := watchPair(t)
	p.staysHonest(func() {
		p.loseAll(p.screens)
		p.working()
	})
}

func TestClusterLosesBrokersWhilePlaying(t *testing.T) {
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
