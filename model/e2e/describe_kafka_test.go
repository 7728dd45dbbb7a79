package e2e

import (
	"crypto/rand"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// kafkaWriter connects to the Apache Kafka that compose/kafka.sh provides, and
// says whether it has the group types of Kafka 4.
func kafkaWriter(t *testing.T) (w *observetest.Writer, address string, modern bool) {
	address = os.Getenv("PARTISCOPE_TEST_BROKER")
	if address == "" {
		t.Skip("needs Apache Kafka: run it under compose/kafka.sh with")
	}
	return observetest.NewWriter(t, address), address, !strings.HasPrefix(os.Getenv("PARTISCOPE_TEST_KAFKA_VERSION"), "3.")
}

// kafkaTopic makes a topic with a new name and ten messages in each partition.
func kafkaTopic(t *testing.T, w *observetest.Writer, partitions int32) string {
	name := emptyKafkaTopic(t, w, partitions)
	w.Produce(name, partitions, 10)
	return name
}

func emptyKafkaTopic(t *testing.T, w *observetest.Writer, partitions int32) string {
	name := "describe-" + strings.ToLower(rand.Text()[:6])
	request := kmsg.CreateTopicsRequest{TimeoutMillis: 30_000, Topics: []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: partitions, ReplicationFactor: 1}}}
	response, err := request.RequestWith(t.Context(), w.Client)
	must(t, err)
	must(t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	// The controller has answered, but the broker learns of the topic in its own time.
	observetest.Eventually(t, "the broker to serve "+name, func() bool {
		request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}
		response, err := request.RequestWith(t.Context(), w.Client)
		return err == nil && len(response.Topics[0].Partitions) == int(partitions)
	})
	return name
}

func TestKafkaDescribeEqualsKafkasOwnTool(t *testing.T) {
	testwait.Parallel(t)
	w, address, modern := kafkaWriter(t)
	small, wide, old := kafkaTopic(t, w, 3), kafkaTopic(t, w, 12), kafkaTopic(t, w, 1)
	protocols := map[string][]kgo.Opt{"classic": nil}
	if modern {
		protocols["consumer"] = []kgo.Opt{kgo.ServerSideBalancer()}
	}
	empty := small + "-empty"
	w.Commit(empty, small, 3, 25, 10)
	members := map[string]int{}
	for protocol, options := range protocols {
		// Four members, one static and one idle. One partition has no commit.
		crowded := small + "-" + protocol
		w.Commit(crowded, small, 7, observetest.None, 25)
		w.Commit(crowded, old, 2)
		w.Consume(crowded, "static", []string{small}, append(options, kgo.InstanceID("pod-0"))...)
		for _, clientID := range []string{"a", "b", "b"} {
			w.Consume(crowded, clientID, []string{small}, options...)
		}
		alone := wide + "-" + protocol
		w.Consume(alone, "alone", []string{small, wide}, options...)
		members[crowded], members[alone] = 4, 1
	}
	if modern {
		// A group half way through its upgrade to KIP-848.
		mixed := wide + "-mixed"
		w.Consume(mixed, "new", []string{wide}, kgo.ServerSideBalancer())
		awaitQuiet(t, address, mixed, 1)
		w.Consume(mixed, "old", []string{wide}, kgo.Balancers(kgo.CooperativeStickyBalancer()))
		members[mixed] = 2
	}
	names := []string{empty}
	for name, n := range members {
		awaitQuiet(t, address, name, n)
		names = append(names, name)
	}

	forms := []string{"--offsets", "--members", "--state", "--members --verbose"}
	if modern {
		forms = append(forms, "--offsets --verbose", "--state --verbose")
	}
	for _, form := range forms {
		theirs := kafkasTables(t, address, names, strings.Fields(form))
		for _, name := range names {
			printed := askCluster(t, address, append([]string{"describe", name}, strings.Fields(form)...)...).stdout
			ours := comparableRows(printed)[name]
			if !modern {
				ours = asKafka3(ours)
			}
			if len(ours) == 0 && (name != empty || !strings.Contains(form, "--members")) {
				t.Errorf("%s %s: no rows", name, form)
			}
			if !slices.Equal(ours, theirs[name]) {
				t.Errorf("%s %s:\n%s\nKafka has:\n%s", name, form, strings.Join(ours, "\n"), strings.Join(theirs[name], "\n"))
			}
		}
	}
}

// kafkasTables describes all the groups in one run of Kafka's tool.
func kafkasTables(t *testing.T, address string, names, form []string) map[string][]string {
	return comparableRows(kafkasTool(t, "consumer.group.ConsumerGroupCommand", address, names, form))
}

func kafkasTool(t *testing.T, class, address string, names, form []string) string {
	args := append([]string{"org.apache.kafka.tools." + class, "--bootstrap-server", address, "--timeout", "60000", "--describe"}, form...)
	for _, name := range names {
		args = append(args, "--group", name)
	}
	out, err := java(t, args...).Output()
	must(t, err)
	return string(out)
}

func java(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "java", append([]string{
		"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", os.Getenv("PARTISCOPE_TEST_KAFKA_CLASSPATH"),
	}, args...)...)
}

var (
	// coordinatorGap is the one space inside a cell or a heading.
	coordinatorGap = regexp.MustCompile(`(COORDINATOR|:\d+) +\(`)
	// numbersInCell are one topic's partitions in an assignment.
	numbersInCell = regexp.MustCompile(`\d+(,\d+)+`)
)

// comparableRows reads tables into sorted rows of HEADING=cell, by group. It
// leaves out what differs on purpose: notes, the rows of members without
// partitions, and the order of rows and of numbers within a cell.
func comparableRows(tables string) map[string][]string {
	rows := map[string][]string{}
	var headings []string
	for line := range strings.Lines(coordinatorGap.ReplaceAllString(tables, "${1}(")) {
		cells := strings.Fields(strings.ReplaceAll(line, "), (", ");("))
		if len(cells) == 0 {
			continue
		}
		if cells[0] == "GROUP" {
			headings = slices.DeleteFunc(cells, func(heading string) bool { return heading == "NOTE" })
			continue
		}
		// Kafka leaves these cells blank, where a dash is easier on scripts.
		for _, heading := range []string{"GROUP-INSTANCE-ID", "ASSIGNMENT-STRATEGY"} {
			if i := slices.Index(headings, heading); i >= 0 && len(cells) == len(headings)-1 {
				cells = slices.Insert(cells, i, "-")
			}
		}
		var row []string
		for i, heading := range headings[:min(len(headings), len(cells))] {
			row = append(row, heading+"="+numbersInCell.ReplaceAllStringFunc(cells[i], func(numbers string) string {
				return strings.Join(slices.Sorted(strings.SplitSeq(numbers, ",")), ",")
			}))
		}
		if !slices.Contains(row, "TOPIC=-") {
			rows[cells[0]] = append(rows[cells[0]], strings.Join(row, " "))
			slices.Sort(rows[cells[0]])
		}
	}
	return rows
}

var verboseCells = regexp.MustCompile(`CURRENT-EPOCH=- CURRENT-ASSIGNMENT=(\S+) TARGET-EPOCH=- TARGET-ASSIGNMENT=-$`)

// asKafka3 rewrites the verbose cells of members as Kafka 3 prints them: no
// epochs, no targets and no topic names.
func asKafka3(rows []string) []string {
	for i, row := range rows {
		if match := verboseCells.FindStringSubmatch(row); match != nil {
			topics := strings.Split(match[1], ";")
			for j, topic := range topics {
				if _, numbers, assigned := strings.Cut(topic, ":"); assigned {
					topics[j] = "(" + numbers + ")"
				}
			}
			slices.Sort(topics)
			rows[i] = strings.TrimSuffix(row, match[0]) + "ASSIGNMENT=" + strings.Join(topics, ";")
		}
	}
	return rows
}
