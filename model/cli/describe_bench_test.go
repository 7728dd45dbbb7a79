package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
)

// BenchmarkDescribe times the whole process on 10,000 partitions and 100
// members. PARTISCOPE_BENCH_KCL, the path of a kcl binary, adds that peer.
func BenchmarkDescribe(b *testing.B) {
	const topics, members = 100, 100
	c := observetest.Start(b)
	described := kmsg.DescribeGroupsResponseGroup{Group: "g", State: "Stable", ProtocolType: "consumer", Protocol: "range"}
	var names []string
	for i := range topics {
		names = append(names, fmt.Sprint("topic-", i))
		observetest.Must(b, c.CreateTopic(names[i], members, nil))
		c.Commit("g", names[i], make([]int64, members)...)
	}
	for i := range int32(members) {
		var assignment kmsg.ConsumerMemberAssignment
		for _, name := range names {
			assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: name, Partitions: []int32{i}})
		}
		described.Members = append(described.Members, kmsg.DescribeGroupsResponseGroupMember{
			MemberID: fmt.Sprintf("c%d-%036d", i, i), ClientID: fmt.Sprint("c", i), ClientHost: "/127.0.0.1",
			ProtocolMetadata: observetest.Subscription(names...), MemberAssignment: assignment.AppendTo(nil),
		})
	}
	c.Pretend(described)

	// The test binary would start more slowly, and be larger, than the program.
	binary := filepath.Join(b.TempDir(), "partiscope")
	if out, err := exec.Command("go", "build", "-o", binary, "partiscope").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.Run("json", func(b *testing.B) { timeProcess(b, binary, "describe", "g", "--json", "-b", c.Address()) })
	b.Run("table", func(b *testing.B) { timeProcess(b, binary, "describe", "g", "-b", c.Address()) })
	if kcl := os.Getenv("PARTISCOPE_BENCH_KCL"); kcl != "" {
		b.Run("kcl", func(b *testing.B) {
			timeProcess(b, kcl, "group", "describe", "g", "--format", "json", "-B", c.Address())
		})
	}
}

func timeProcess(b *testing.B, binary string, args ...string) {
	var cpu time.Duration
	for b.Loop() {
		cmd := exec.Command(binary, args...)
		cmd.Env = []string{"HOME=" + b.TempDir()}
		observetest.Must(b, cmd.Run())
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
}
