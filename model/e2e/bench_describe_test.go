package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// contender is a command that describes a group, and what each of its runs took.
type contender struct {
	name           string
	line           []string
	wall, cpu, mib []float64
}

// BenchmarkDescribe runs describe and its peers in turn, on 10,000 partitions
// and 100 members, and reports medians. PARTISCOPE_BENCH_KCL, the path of a kcl
// binary, adds that peer, and "compose/kafka.sh with" adds Kafka's own tool.
func BenchmarkDescribe(b *testing.B) {
	const partitions, rounds = 10_000, 21
	address := anyBroker(b)
	name := quietGroup(b, address, partitions)
	contenders := []*contender{
		{name: "json", line: built(b, "describe", name, "--json", "-b", address)},
		{name: "table", line: built(b, "describe", name, "-b", address)},
	}
	if kcl := os.Getenv("PARTISCOPE_BENCH_KCL"); kcl != "" {
		contenders = append(contenders, &contender{name: "kcl", line: []string{kcl, "group", "describe", name, "--format", "json", "--no-config-file", "-B", address}})
	}
	if classpath := os.Getenv("PARTISCOPE_TEST_KAFKA_CLASSPATH"); classpath != "" {
		contenders = append(contenders, &contender{name: "kafka", line: []string{
			"java", "-Xmx256M", "-cp", classpath, "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", // as kafka-consumer-groups.sh does
			"--bootstrap-server", address, "--describe", "--group", name,
		}})
	}
	for b.Loop() {
		for range rounds {
			for _, c := range contenders {
				c.run(b, name+"-", partitions)
			}
		}
	}
	figures := map[string]float64{}
	for i, c := range contenders {
		figures[c.name+"-ms"], figures[c.name+"-cpu-ms"], figures[c.name+"-MiB"] = percentile(c.wall, 50), percentile(c.cpu, 50), percentile(c.mib, 50)
		if i >= 2 {
			figures["json/"+c.name] = figures["json-ms"] / figures[c.name+"-ms"]
		}
	}
	report(b, figures)
}

// run checks that the output names a topic for each partition, so that a quick
// failure cannot win.
func (c *contender) run(b *testing.B, topicPrefix string, partitions int) {
	out, err := os.Create(filepath.Join(scratch, "described"))
	must(b, err)
	defer out.Close()
	cmd, spent := metered(b, c.line)
	cmd.Stdout, cmd.Stderr = out, out
	failure := cmd.Run()
	printed, err := os.ReadFile(out.Name())
	must(b, err)
	if failure != nil || bytes.Count(printed, []byte(topicPrefix)) < partitions {
		b.Fatalf("%s did not describe the group (%v): %.500s", c.name, failure, printed)
	}
	took := spent()
	c.wall, c.cpu, c.mib = append(c.wall, milliseconds(took.Wall)), append(c.cpu, milliseconds(took.CPU)), append(c.mib, took.MiB)
}
