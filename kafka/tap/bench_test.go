//go:build unix

package tap_test

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/embedded"
	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/kafka/observe"
	"partiscope/kafka/session"
	"partiscope/kafka/tap"
	"partiscope/model/playground"
)

// BenchmarkTapCost compares the process's CPU time with and without the tap, in runs
// that alternate. It counts the reducer and the history, and has no screen.
func BenchmarkTapCost(b *testing.B) {
	const pairs = 5
	for _, mode := range []group.Mode{group.ModeEager, group.ModeConsumer} {
		b.Run(string(mode), func(b *testing.B) {
			var with, without []float64
			for range pairs {
				without, with = append(without, coresUsed(b, mode, false)), append(with, coresUsed(b, mode, true))
			}
			b.Logf("cores without %.3f, with %.3f", without, with)
			median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[pairs/2] }
			b.ReportMetric(100*median(without), "%core-without")
			b.ReportMetric(100*median(with), "%core-with")
			b.ReportMetric(100*(median(with)/median(without)-1), "%added")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// coresUsed measures 100 members over a few seconds in which one more joins.
func coresUsed(b *testing.B, mode group.Mode, tapped bool) float64 {
	const members, length = 100, 6 * time.Second
	s := session.New(nil)
	defer s.Close()
	s.KeepHistory()
	config := configFor(mode, members)
	config.Topics[0].Partitions, config.Embedded = members, true
	var wire *tap.Tap
	if tapped {
		wire = tap.New(s)
		defer wire.Close()
		defer wire.Follow(config.Groups[0].Name)()
		config.Tap = wire.Member
	}
	broker := must(embedded.StartTapped("127.0.0.1:0", wire))
	defer broker.Close()
	config.Settings = connect.Plain(broker.Address())
	config.Observe = func(name string, topics []string) func() {
		polls := observe.Config{Group: name, Topics: topics, Interval: 50 * time.Millisecond, OffsetsInterval: playground.OffsetsInterval}
		if name == group.NoGroup {
			return observe.StartLogs(config.Settings, polls, s).Stop
		}
		return observe.Start(config.Settings, polls, s).Stop
	}
	l := must(lab.Start(b.Context(), config, s))
	defer l.Wait()
	defer l.Close()
	r := run{Session: s, t: b}
	r.await("the members", func(g *group.Group) bool { return len(g.Counts()) == members })

	runtime.GC()
	before, began := cpuTime(), time.Now()
	l.Do(lab.Action{Kind: lab.Add})
	time.Sleep(length)
	return (cpuTime() - before).Seconds() / time.Since(began).Seconds()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
