package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
	"partiscope/kafka/testwait"
)

func TestFlagsForMoreWaysToRead(t *testing.T) {
	testwait.Parallel(t)
	p := inPipe(t, "--topic=orders:2, refunds:1", "--group=billing,audit", "--consumers=2", "--subscribe=a=refunds", "--subscribe=B=orders",
		"--backlog=10", "--delete-before=2", "--from=4", "--reader=orders:1@end", "--reader=refunds")
	p.match(`old records deleted: orders \[0, 1\] now from offset 2$`)
	p.match(`R1 reads orders \[1\] in no group, from offset 5$`)
	p.match(`R2 reads refunds \[0\] in no group, from offset 2$`)
	for _, want := range []string{`billing: A assigned (refunds )?\[0\]`, `billing: B assigned (orders )?\[0, 1\]`, `audit: C assigned`, `audit: D assigned`} {
		if (frame{lines: p.lines}).find(want) == nil {
			p.match(want)
		}
	}
	allPlain(t, p.terminate())
}

func TestBadFlagsForReadingAreRefused(t *testing.T) {
	testwait.Parallel(t)
	for args, want := range map[string]string{
		"--topic=a,a":                              "twice",
		"--topic=a:0":                              "from 1 to 10000",
		"--topic=a:6000,b:6000":                    "at most 10000 partitions",
		"--group=a,b --consumers=300":              "500 members",
		"--subscribe=B=numbers":                    "no such member",
		"--subscribe=A=number":                     "did you mean numbers?",
		"--from=soon":                              "beginning, end or an offset",
		"--reader=0@-1":                            "beginning, end or an offset",
		"--reader=0-99999999999":                   "want all, or partitions",
		"--group=" + strings.Repeat("g,", 9) + "h": "at most 8",
	} {
		runPiped(t, strings.Fields(args)...).refused(t, 2, want)
	}
	runPiped(t, "--backlog=5", "--reader=7").refused(t, 2, "no partition 7")
}

func TestARefusedStartWritesNothing(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, kfake.SeedTopics(1, "orders"))
	path := filepath.Join(t.TempDir(), "r.jsonl")
	runPiped(t, "-b", broker, "--topic=orders", "--yes", "--backlog=5", "--delete-before=2", "--record", path).refused(t, 2, "not the playground's own")
	client := observe.NewClient(t.Context(), connect.Plain(broker))
	defer client.Close()
	logs, err := client.Logs([]string{"orders"}, patience)
	must(t, err)
	equal(t, "the topic's end", logs[0].End, input.Known(0))
	_, err = os.Stat(path)
	equal(t, "no recording", os.IsNotExist(err), true)
}
