package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
)

var everyBroker = []int32{1, 2, 3}

// kafkaCluster is the three brokers of "compose/kafka.sh cluster".
type kafkaCluster struct {
	t         *testing.T
	directory string
	// addresses are those of brokers 1, 2 and 3.
	addresses []string
}

func needCluster(t *testing.T) *kafkaCluster {
	c := &kafkaCluster{t: t, directory: os.Getenv("PARTISCOPE_TEST_CLUSTER"), addresses: strings.Split(os.Getenv("PARTISCOPE_TEST_BROKER"), ",")}
	if c.directory == "" {
		t.Skip(`needs three brokers: run it under "compose/kafka.sh cluster"`)
	}
	c.awaitWhole()
	return c
}

func (c *kafkaCluster) file(broker int32, name string) string {
	return filepath.Join(c.directory, fmt.Sprint(broker), name)
}

func (c *kafkaCluster) signal(broker int32, signal syscall.Signal) {
	c.t.Helper()
	text, err := os.ReadFile(c.file(broker, "pid"))
	must(c.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(c.t, err)
	must(c.t, kill(pid, signal))
}

// kill is kill -9. It returns once the processes are gone.
func (c *kafkaCluster) kill(brokers ...int32) {
	c.t.Helper()
	for _, broker := range brokers {
		c.signal(broker, syscall.SIGKILL)
	}
	for _, broker := range brokers {
		observetest.Eventually(c.t, "the broker to end", func() bool {
			_, err := os.Stat(c.file(broker, "pid"))
			return err != nil
		})
	}
}

// start runs killed brokers again.
func (c *kafkaCluster) start(brokers ...int32) {
	c.t.Helper()
	for _, broker := range brokers {
		must(c.t, os.WriteFile(c.file(broker, "start"), []byte("\n"), 0))
	}
}

// restart is start, and waits for all three to be in sync.
func (c *kafkaCluster) restart(brokers ...int32) {
	c.t.Helper()
	c.start(brokers...)
	c.awaitWhole()
}

// ask sends one request to one broker, on a connection of its own.
func (c *kafkaCluster) ask(broker int32, request kmsg.Request) (kmsg.Response, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(c.addresses[broker-1]), kgo.DisableClientMetrics())
	must(c.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return client.SeedBrokers()[0].Request(ctx, request)
}

// keepAlive sends a member's heartbeat to one broker, whether or not it is the
// coordinator, until stop is called.
func (c *kafkaCluster) keepAlive(broker int32, heartbeat kmsg.HeartbeatRequest) (stop func()) {
	client, err := kgo.NewClient(kgo.SeedBrokers(c.addresses[broker-1]), kgo.DisableClientMetrics())
	must(c.t, err)
	ctx, stop := context.WithCancel(c.t.Context())
	go func() {
		defer client.Close()
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			_, _ = client.SeedBrokers()[0].Request(ctx, &heartbeat)
		}
	}()
	return stop
}

// partitions are those of every topic, as one broker knows them.
func (c *kafkaCluster) partitions(broker int32) map[string][]kmsg.MetadataResponseTopicPartition {
	response, err := c.ask(broker, kmsg.NewPtrMetadataRequest())
	if err != nil {
		return nil
	}
	topics := map[string][]kmsg.MetadataResponseTopicPartition{}
	for _, topic := range response.(*kmsg.MetadataResponse).Topics {
		topics[*topic.Topic] = topic.Partitions
	}
	return topics
}

// awaitWhole waits until every broker says that all replicas are in sync, after
// which any one of them can be lost.
func (c *kafkaCluster) awaitWhole() {
	c.t.Helper()
	for _, broker := range everyBroker {
		observetest.Eventually(c.t, "three replicas in sync", func() bool {
			topics := c.partitions(broker)
			for _, partitions := range topics {
				if slices.ContainsFunc(partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < 3 }) {
					return false
				}
			}
			return len(topics) > 0
		})
	}
}

// coordinator is that of every group, since the offsets topic has one partition.
func (c *kafkaCluster) coordinator() int32 { return c.partitions(1)["__consumer_offsets"][0].Leader }

// otherLeader is a leader of the topic that is not the coordinator.
func (c *kafkaCluster) otherLeader(topic string) int32 {
	c.t.Helper()
	coordinator := c.coordinator()
	for _, p := range c.partitions(1)[topic] {
		if p.Leader != coordinator {
			return p.Leader
		}
	}
	c.t.Fatalf("broker %d leads all of %s", coordinator, topic)
	return 0
}

// createTopic makes a topic with a partition led by each broker.
func (c *kafkaCluster) createTopic(name string) {
	c.t.Helper()
	response, err := c.ask(1, &kmsg.CreateTopicsRequest{
		TimeoutMillis: 30_000, Topics: []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: 3, ReplicationFactor: 3}},
	})
	must(c.t, err)
	must(c.t, kerr.ErrorForCode(response.(*kmsg.CreateTopicsResponse).Topics[0].ErrorCode))
	for _, broker := range everyBroker {
		observetest.Eventually(c.t, "the new topic", func() bool { return len(c.partitions(broker)[name]) == 3 })
	}
}

func (c *kafkaCluster) alterConfig(via int32, kind kmsg.ConfigResourceType, resource, name, value string) {
	c.t.Helper()
	response, err := c.ask(via, &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kind, ResourceName: resource,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: name, Op: kmsg.IncrementalAlterConfigOpSet, Value: &value}},
	}}})
	must(c.t, err)
	must(c.t, kerr.ErrorForCode(response.(*kmsg.IncrementalAlterConfigsResponse).Resources[0].ErrorCode))
}
