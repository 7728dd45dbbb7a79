package session_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/testwait"
)

var kafkaBroker = os.Getenv("PARTISCOPE_TEST_BROKER")

func needKafka(t *testing.T) {
	t.Helper()
	if kafkaBroker == "" {
		t.Skip(`needs Apache Kafka: run it under "compose/kafka.sh with"`)
	}
	testwait.Parallel(t)
}

func needClient(t *testing.T, c client, mode input.Mode) {
	t.Helper()
	if mode == input.ModeConsumer && strings.HasPrefix(os.Getenv("PARTISCOPE_TEST_KAFKA_VERSION"), "3.") {
		t.Skip("Kafka 3 serves classic groups only")
	}
	if missing := c.missing(); missing != "" && os.Getenv("CI") != "" {
		t.Fatal(missing)
	} else if missing != "" {
		t.Skip(missing)
	}
}

// eachMode runs a test on a fresh group for each client in each mode it has.
func eachMode(t *testing.T, clients []client, test func(*watchedGroup)) {
	needKafka(t)
	for _, c := range clients {
		for _, mode := range []input.Mode{input.ModeEager, input.ModeCooperative, input.ModeConsumer} {
			if mode == input.ModeConsumer && c.name == kcatClient.name {
				continue // its librdkafka is older than KIP-848
			}
			t.Run(c.name+"/"+string(mode), func(t *testing.T) {
				needClient(t, c, mode)
				testwait.Parallel(t)
				test(watchGroup(t, c, mode))
			})
		}
	}
}

func TestKafkaInferenceEqualsCallbacks(t *testing.T) {
	eachMode(t, []client{javaClient, kcatClient, confluentClient}, func(w *watchedGroup) {
		w.join("a")
		// With one member, because each librdkafka member that notices new
		// partitions joins again in its own time.
		w.awaitGroup("the topic's size", func(g *group.Group) bool { return g.Partitions[0].End.Known })
		w.step(w.config.topic+" gained partitions", func() {
			w.partitions++
			w.must(w.admin.CreatePartitions(w.config.topic, int32(w.partitions), nil, false))
		})
		w.join("b")
		w.join("c")
		w.leave("a", syscall.SIGTERM)
		w.leave("b", os.Kill)
		w.leave("c", syscall.SIGTERM)
	})
}

func TestKafkaChangedSubscription(t *testing.T) {
	eachMode(t, []client{confluentClient}, func(w *watchedGroup) {
		// It is made first, as a coordinator that learns of it late rebalances twice.
		other := w.config.topic + "-other"
		w.createTopic(other, 2)
		w.join("a")
		w.join("b")
		w.step("a changed subscription", func() {
			w.partitions += 2
			_, err := fmt.Fprintln(w.running["a"].input, w.config.topic, other)
			w.must(err)
		})
		w.leave("b", syscall.SIGTERM)
	})
}

// An eager member of a KIP-848 group is left out: nothing shows that it gives up
// more than what moves.
func TestKafkaMigrationToKIP848AndBack(t *testing.T) {
	needKafka(t)
	needClient(t, confluentClient, input.ModeConsumer)
	w := watchGroup(t, confluentClient, input.ModeCooperative)
	w.join("old")
	w.config.mode = input.ModeConsumer
	w.join("new")
	w.awaitGroup("the upgrade", func(g *group.Group) bool { return g.Protocol == input.Consumer })
	w.leave("new", syscall.SIGTERM)
	w.awaitGroup("the downgrade", func(g *group.Group) bool { return g.Protocol == input.Classic })
	w.leave("old", syscall.SIGTERM)
}

func TestKafkaStaticRestart(t *testing.T) {
	eachMode(t, []client{javaClient, confluentClient}, func(w *watchedGroup) {
		w.config.static = true
		if w.config.mode == input.ModeConsumer {
			w.lengthenSessions()
		}
		w.join("a")
		w.join("b")
		owners := w.owners()

		seen := w.callbacks()["b"]
		w.end("b", syscall.SIGTERM)
		if w.config.mode == input.ModeConsumer {
			w.awaitGroup("b to be away", func(g *group.Group) bool { return g.Member("b").Phase == group.Away })
		}
		w.start("b")
		w.await(func() string {
			if len(w.told(group.EventReturned)) == 0 || !maps.Equal(w.owners(), owners) {
				return "b is not back with its partitions"
			}
			return ""
		})
		if w.config.mode != input.ModeConsumer {
			// A classic group shows nothing of a restart but the new member id, so
			// the revocation and the assignment that undoes it are not told.
			w.past["b"] = seen
			w.running["b"].unseen = len(w.running["b"].changes())
		}

		// A rebalance on account of the restart would show up ahead of this one.
		w.join("c")
		if returned := w.told(group.EventReturned); len(returned) != 1 || returned[0].InstanceID != "b" {
			w.t.Errorf("returned: got %v, want b once", returned)
		}
		if left := w.told(group.EventLeft); len(left) > 0 {
			w.t.Errorf("nobody left, but got %v", left)
		}
	})
}

// lengthenSessions gives a KIP-848 member time to restart on a busy machine.
func (w *watchedGroup) lengthenSessions() {
	const groupResource sarama.ConfigResourceType = 32
	timeout := "60000"
	w.must(w.admin.IncrementalAlterConfig(groupResource, w.config.group, map[string]sarama.IncrementalAlterConfigsEntry{
		"consumer.session.timeout.ms": {Operation: sarama.IncrementalAlterConfigsOperationSet, Value: &timeout},
	}, false))
}
