package observe_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

func TestReplyLostInASleepIsNobodysFault(t *testing.T) {
	testwait.Parallel(t)
	for _, key := range []kmsg.Key{kmsg.DescribeGroups, kmsg.OffsetFetch, kmsg.ListOffsets} {
		t.Run(key.Name(), func(t *testing.T) {
			testwait.Parallel(t)
			c := quietCluster(t)
			f := watchWith(t, c, watching)
			f.offsets(healthy...)
			var lost atomic.Bool
			c.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				f.slept.Add(int64(time.Hour))
				lost.Store(true)
				return nil, nil, true
			})
			observetest.Eventually(t, "the sleep", lost.Load)
			f.await("a poll", func(i input.Timed) bool {
				return input.Is[*input.Poll](i) && input.As[*input.Poll](i).Asked > time.Hour
			})
			after := f.await("a reading", func(i input.Timed) bool {
				return input.Is[*input.Offsets](i) && input.As[*input.Offsets](i).Asked > time.Hour
			})
			equal(t, "the reading", spell(after.Input.(*input.Offsets)), healthy)
			f.never("trouble", isTrouble)
			f.never("a silent leader", func(i input.Timed) bool {
				return input.Is[*input.Offsets](i) && input.As[*input.Offsets](i).Asked < time.Hour && i.At > time.Hour && !slices.Equal(spell(input.As[*input.Offsets](i)), healthy)
			})
		})
	}
}

func TestOutageAfterASleepIsStillTold(t *testing.T) {
	testwait.Parallel(t)
	c := quietCluster(t)
	f := watchWith(t, c, watching)
	f.offsets(healthy...)
	f.slept.Add(int64(time.Hour))
	for _, port := range c.Ports {
		port.Stop()
	}
	f.trouble(false, "127.0.0.1")
}
