package session_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/observe"
	"partiscope/kafka/session"
	"partiscope/kafka/testwait"
)

const overduePoll = 5 * time.Second

// overdueJava freezes on its first message, and thaws at a line on its input.
func overdueJava(static bool) client {
	return client{"java", javaMissing, func(_ *testing.T, c consumerConfig) []string {
		command := slices.Concat([]string{
			"java", "-Xmx96m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", kafkaClasspath,
			"testdata/Overdue.java", c.topic, "auto.offset.reset=earliest", "enable.auto.commit=false",
			fmt.Sprint("max.poll.interval.ms=", overduePoll.Milliseconds()),
		}, c.properties())
		if static {
			command = append(command, "group.instance.id="+c.name)
		}
		if c.mode == input.ModeCooperative {
			command = append(command, "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor")
		}
		return command
	}, parseJSONCallback}
}

// overdueFate is what becomes of a member that outlasts its poll interval.
type overdueFate struct {
	// saidAway is a static KIP-848 member's goodbye, and keptPlace means that the
	// broker listed it for most of a session longer.
	saidAway, keptPlace bool
	// told is what its application saw from then on.
	told string
}

// awaitExit follows a member at the broker, from its freezing until it is gone.
func (w *watchedGroup) awaitExit(name string) (fate overdueFate) {
	client, frozen := observe.NewClient(w.t.Context(), connect.Plain(kafkaBroker)), time.Now()
	defer client.Close()
	w.await(func() string {
		poll, err := client.Describe(name)
		if err == nil && len(poll.Members) == 0 {
			return ""
		}
		fate.saidAway = fate.saidAway || err == nil && poll.Members[0].Epoch == input.EpochAway
		return fmt.Sprintf("the broker still says %+v (%v)", poll, err)
	})
	fate.keptPlace = time.Since(frozen) > overduePoll+3*time.Second
	return fate
}

func (w *watchedGroup) javaFate(alone bool) overdueFate {
	w.start("a")
	p := w.running["a"]
	told := func() (kinds []group.EventType) {
		for _, c := range p.changes() {
			// The playground tells of the loss as soon as the broker shows it.
			if c.kind != group.EventLost && (len(c.partitions) > 0 || c.kind != group.EventAssigned) {
				kinds = append(kinds, c.kind)
			}
		}
		return kinds
	}
	w.awaitTold(told, group.EventFrozen)
	fate := w.awaitExit(w.config.group)
	if !alone {
		b := startConsumer(w.t, javaClient, consumerConfig{name: "b", group: w.config.group, topic: w.config.topic, mode: w.config.mode})
		w.await(func() string {
			if len(heldAfter(b.changes())) == 0 {
				return "b has not taken over"
			}
			return ""
		})
	}
	before := len(told())
	_, err := fmt.Fprintln(p.input)
	w.must(err)
	fate.told = w.awaitTold(func() []group.EventType { return told()[before:] }, group.EventAssigned)
	return fate
}

func (w *watchedGroup) awaitTold(told func() []group.EventType, kind group.EventType) string {
	w.t.Helper()
	w.await(func() string {
		if kinds := told(); !slices.Contains(kinds, kind) {
			return fmt.Sprint("no ", kind, " among ", kinds)
		}
		return ""
	})
	return fmt.Sprint(told())
}

func (w *watchedGroup) playgroundFate(static, alone bool) overdueFate {
	var mu sync.Mutex
	var kinds []group.EventType
	s := session.New(func(events []group.Event) {
		mu.Lock()
		defer mu.Unlock()
		for _, e := range events {
			if e.Member == "A" {
				kinds = append(kinds, e.Type)
			}
		}
	})
	defer s.Close()
	told := func(wanted ...group.EventType) func() []group.EventType {
		return func() []group.EventType {
			mu.Lock()
			defer mu.Unlock()
			return slices.DeleteFunc(slices.Clone(kinds), func(kind group.EventType) bool { return !slices.Contains(wanted, kind) })
		}
	}
	name := w.config.group + "-own"
	p, err := lab.Start(w.t.Context(), lab.Config{
		Settings: connect.Plain(kafkaBroker), Consumers: lab.Consumers{MaxPollInterval: overduePoll},
		Topics: []lab.Topic{{Name: name, Partitions: 6}}, Groups: []lab.Group{{Name: name, Mode: w.config.mode, Static: static}},
		Opening: []lab.Action{{Kind: lab.Produce, Value: "1"}, {Kind: lab.Add}},
	}, "", s)
	w.must(err)
	defer p.Close()
	w.awaitTold(told(group.EventReceived), group.EventReceived)
	p.Do(lab.Action{Kind: lab.Freeze})
	fate := w.awaitExit(name)
	w.awaitTold(told(group.EventLost), group.EventLost)
	if !alone {
		p.Do(lab.Action{Kind: lab.Add})
		w.await(func() (complaint string) {
			s.Read(func(state *group.State) {
				if b := state.Main().Member("B"); b == nil || b.Owned() == 0 {
					complaint = "B has not taken over"
				}
			})
			return complaint
		})
	}
	mu.Lock()
	kinds = nil
	mu.Unlock()
	p.Do(lab.Action{Kind: lab.Freeze, Member: "A"})
	fate.told = w.awaitTold(told(group.EventCommitRefused, group.EventCommitAccepted, group.EventRevoked, group.EventAssigned), group.EventAssigned)
	return fate
}

func TestKafkaOverdueMemberFaresAsJavasDoes(t *testing.T) {
	needKafka(t)
	for _, test := range []struct {
		mode          input.Mode
		static, alone bool
		want          overdueFate
	}{
		{input.ModeEager, false, true, overdueFate{told: "[commit_refused assigned]"}},
		{input.ModeCooperative, false, false, overdueFate{told: "[commit_refused assigned]"}},
		{input.ModeEager, true, true, overdueFate{keptPlace: true, told: "[commit_refused assigned]"}},
		{input.ModeConsumer, false, true, overdueFate{told: "[commit_accepted assigned]"}},
		{input.ModeConsumer, true, false, overdueFate{saidAway: true, keptPlace: true, told: "[commit_refused assigned]"}},
		{input.ModeConsumer, false, false, overdueFate{told: "[commit_refused assigned]"}},
	} {
		t.Run(fmt.Sprint(test.mode, "/static=", test.static, "/alone=", test.alone), func(t *testing.T) {
			needClient(t, javaClient, test.mode)
			testwait.Parallel(t)
			w := watchGroup(t, overdueJava(test.static), test.mode)
			producer, err := sarama.NewSyncProducer([]string{kafkaBroker}, nil)
			w.must(err)
			defer producer.Close()
			_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: w.config.topic, Value: sarama.StringEncoder("1")})
			w.must(err)

			if java, ours := w.javaFate(test.alone), w.playgroundFate(test.static, test.alone); java != test.want || ours != test.want {
				t.Errorf("Java's had %+v and the playground's %+v, want %+v", java, ours, test.want)
			}
		})
	}
}
