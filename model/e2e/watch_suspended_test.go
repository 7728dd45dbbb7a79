package e2e

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/connect"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestSuspendedWatchBlamesNobody(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	for _, key := range []kmsg.Key{kmsg.DescribeGroups, kmsg.OffsetFetch} {
		t.Run(key.Name(), func(t *testing.T) {
			testwait.Parallel(t)
			c := clusterWithGroups(t, "g")
			p := inPipe(t, "watch", "g", "-b", c.Address(), "--json")
			p.match(`"type":"state"`)
			// It is stopped in the middle of a request, whose reply is lost.
			var stopped atomic.Bool
			c.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				stopped.Store(p.cmd.Process.Signal(sigStop) == nil)
				return nil, nil, true
			})
			observetest.Eventually(t, "the stop", stopped.Load)
			time.Sleep(connect.SlowAfter + time.Second) // the fault itself, not a wait for something
			log := c.Record()
			must(t, p.cmd.Process.Signal(sigContinue))
			observetest.Eventually(t, "readings", func() bool { return len(log.Of(kmsg.OffsetFetch)) > 1 })
			c.Own("g", "t", 0)
			p.match(`"type":"joined"`)
			if lines := strings.Join(p.terminate(), "\n"); strings.Contains(lines, `"type":"trouble"`) {
				t.Errorf("it reported trouble:\n%s", lines)
			}
		})
	}
}
