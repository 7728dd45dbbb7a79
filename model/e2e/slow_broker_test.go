package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// holdDescriptions makes the coordinator sit on DescribeGroups until release is called.
func holdDescriptions(t *testing.T, c *observetest.Cluster) (release func()) {
	released, release := context.WithCancel(t.Context())
	observetest.Answer(c, func(*kmsg.DescribeGroupsRequest) kmsg.Response {
		c.SleepControl(func() { <-released.Done() })
		return nil
	})
	return release
}

func TestWatchWaitsForASlowCoordinatorAndSaysSo(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := clusterWithGroups(t, "g")
	release := holdDescriptions(t, c)
	p := inPipe(t, "watch", "g", "-b", c.Address(), "--json", "--request-timeout", "2m")
	p.match(`"type":"trouble".* is slow: no answer to DescribeGroups yet; waiting up to 2m`)
	release()
	p.match(`"type":"recovered"`)
}

func TestDescribeWaitsForASlowCoordinatorAndSaysSo(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := clusterWithGroups(t, "g")
	release := holdDescriptions(t, c)
	runPiped(t, "describe", "g", "-b", c.Address(), "-X", "request.timeout.ms=2000").refused(t, 1, "slow or stuck", "--request-timeout")
	s := inTerminal(t, "describe", "g", "-b", c.Address())
	s.see("is slow")
	release()
	s.see("PARTITION")
}

func TestDebugLogOfAPlaygroundOnItsOwnBroker(t *testing.T) {
	testwait.Parallel(t)
	path := filepath.Join(t.TempDir(), "debug.log")
	inPipe(t, "--mode", "consumer", "--debug-log", path)
	observetest.Eventually(t, "both libraries and a request in the log", func() bool {
		data, _ := os.ReadFile(path)
		log := string(data)
		return strings.Contains(log, "library=sarama") && strings.Contains(log, "library=franz-go") && strings.Contains(log, "api=Fetch")
	})
}
