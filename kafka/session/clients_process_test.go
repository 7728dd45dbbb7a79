package session_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// client is a Kafka client that others wrote, and a way to run it as a consumer.
type client struct {
	name string
	// missing says what to install, or is empty.
	missing func() string
	command func(t *testing.T, c consumerConfig) []string
	// parse finds a callback in a line of output.
	parse func(line string) (change, bool)
}

type consumerConfig struct {
	name, group, topic string
	mode               input.Mode
	static             bool
}

var (
	javaClient      = client{"java", javaMissing, javaCommand, parseJSONCallback}
	kcatClient      = client{"kcat", kcatMissing, kcatCommand, parseKcatCallback}
	confluentClient = client{"confluent-kafka", confluentMissing, confluentCommand, parseJSONCallback}

	kafkaClasspath  = os.Getenv("PARTISCOPE_TEST_KAFKA_CLASSPATH")
	confluentPython = os.Getenv("PARTISCOPE_TEST_PYTHON")
)

// sessionTimeout is how long a classic group takes to notice a kill, in
// milliseconds. A static member must restart within it, on a busy machine too.
func (c consumerConfig) sessionTimeout() string {
	if c.static {
		return "120000"
	}
	return "6000"
}

// properties are the settings that every client spells alike.
func (c consumerConfig) properties() []string {
	properties := []string{"bootstrap.servers=" + kafkaBroker, "group.id=" + c.group, "client.id=" + c.name}
	if c.static {
		properties = append(properties, "group.instance.id="+c.name)
	}
	if c.mode == input.ModeConsumer {
		return append(properties, "group.protocol=consumer")
	}
	return append(properties, "heartbeat.interval.ms=200", "session.timeout.ms="+c.sessionTimeout())
}

func javaMissing() string {
	if _, err := exec.LookPath("java"); err != nil || kafkaClasspath == "" {
		return "needs java, and Kafka's jars in PARTISCOPE_TEST_KAFKA_CLASSPATH"
	}
	return ""
}

func javaCommand(t *testing.T, c consumerConfig) []string {
	file := filepath.Join(t.TempDir(), "consumer.properties")
	properties := append(c.properties(), "metadata.max.age.ms=500")
	if err := os.WriteFile(file, []byte(strings.Join(properties, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	command := []string{
		"java", "-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", kafkaClasspath,
		"org.apache.kafka.tools.VerifiableConsumer", "--bootstrap-server", kafkaBroker,
		"--group-id", c.group, "--topic", c.topic, "--consumer.config", file,
	}
	// The tool's defaults for these flags override the file.
	if c.mode == input.ModeConsumer {
		return append(command, "--group-protocol", "consumer")
	}
	assignor := "org.apache.kafka.clients.consumer.RangeAssignor"
	if c.mode == input.ModeCooperative {
		assignor = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
	}
	return append(command, "--assignment-strategy", assignor, "--session-timeout", c.sessionTimeout())
}

func librdkafkaProperties(c consumerConfig) []string {
	properties := append(c.properties(), "topic.metadata.refresh.interval.ms=500", "metadata.max.age.ms=60000")
	if c.mode == input.ModeCooperative {
		properties = append(properties, "partition.assignment.strategy=cooperative-sticky")
	}
	return properties
}

func kcatMissing() string {
	if _, err := exec.LookPath("kcat"); err != nil {
		return "needs kcat"
	}
	return ""
}

func kcatCommand(_ *testing.T, c consumerConfig) []string {
	// An empty file keeps kcat from reading the user's own.
	command := []string{"kcat", "-F", os.DevNull, "-b", kafkaBroker, "-G", c.group}
	for _, property := range librdkafkaProperties(c) {
		command = append(command, "-X", property)
	}
	return append(command, c.topic)
}

var confluentMissing = sync.OnceValue(func() string {
	if confluentPython == "" || exec.Command(confluentPython, "-c", "import confluent_kafka").Run() != nil {
		return "needs PARTISCOPE_TEST_PYTHON to name a Python with kafka/session/testdata/requirements.txt installed"
	}
	return ""
})

func confluentCommand(_ *testing.T, c consumerConfig) []string {
	return append([]string{confluentPython, "testdata/consumer.py", c.topic}, librdkafkaProperties(c)...)
}

func parseJSONCallback(line string) (change, bool) {
	var printed struct {
		Name       string
		Partitions []input.TopicPartition
	}
	if json.Unmarshal([]byte(line), &printed) != nil {
		return change{}, false
	}
	kind, ok := strings.CutPrefix(printed.Name, "partitions_")
	return change{group.EventType(kind), printed.Partitions}, ok
}

var (
	kcatCallback  = regexp.MustCompile(`% Group \S+ rebalanced.*?(assign|revoke)`)
	kcatPartition = regexp.MustCompile(`(\S+) \[(\d+)\]`)
)

func parseKcatCallback(line string) (change, bool) {
	match := kcatCallback.FindStringSubmatch(line)
	if match == nil {
		return change{}, false
	}
	c := change{kind: group.EventAssigned}
	if match[1] == "revoke" {
		c.kind = group.EventRevoked
	}
	for _, listed := range kcatPartition.FindAllStringSubmatch(line, -1) {
		number, _ := strconv.ParseInt(listed[2], 10, 32)
		c.partitions = append(c.partitions, input.TopicPartition{Topic: listed[1], Partition: int32(number)})
	}
	return c, true
}

// consumerProcess is one life of a consumer.
type consumerProcess struct {
	process *os.Process
	input   io.Writer
	// exited is closed once the process has ended and all its output is read.
	exited chan struct{}
	// unseen counts its first callbacks, of which the broker shows no sign.
	unseen int

	mu        sync.Mutex
	callbacks []change
}

func startConsumer(t *testing.T, c client, config consumerConfig) *consumerProcess {
	t.Helper()
	command := c.command(t, config)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	input, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &consumerProcess{process: cmd.Process, input: input, exited: make(chan struct{})}
	var printed []string
	go func() {
		defer close(p.exited)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			printed = append(printed, lines.Text())
			if callback, ok := c.parse(lines.Text()); ok {
				p.mu.Lock()
				p.callbacks = append(p.callbacks, callback)
				p.mu.Unlock()
			}
		}
		_ = cmd.Wait() // every consumer ends by a signal
	}()
	t.Cleanup(func() {
		<-p.exited // the test's context has killed it
		if t.Failed() {
			t.Logf("%s printed:\n%s", config.name, strings.Join(printed, "\n"))
		}
	})
	return p
}

func (p *consumerProcess) changes() []change {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.callbacks)
}
