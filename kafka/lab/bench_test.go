//go:build unix

package lab_test

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"partiscope/kafka/connect"
	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/session"
)

// BenchmarkTapCost compares the process's CPU time with and without the tap, in runs
// that alternate. It counts the reducer and the history, and has no screen.
func BenchmarkTapCost(b *testing.B) {
	const pairs = 5
	for _, mode := range []input.Mode{input.ModeEager, input.ModeConsumer} {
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
func coresUsed(b *testing.B, mode input.Mode, tapped bool) float64 {
	const members, length = 100, 6 * time.Second
	s := session.New(nil)
	defer s.Close()
	s.KeepHistory()
	options := defaults(mode)
	options.Settings, options.Consumers, options.Partitions = connect.Settings{}, members, members
	config := options.lab()
	if !tapped {
		config = config.Untapped()
	}
	l, err := lab.Start(b.Context(), config, "127.0.0.1:0", s)
	if err != nil {
		b.Fatal(err)
	}
	defer l.Wait()
	defer l.Close()
	eventually(b, "the members", func() (all bool) {
		s.Read(func(state *group.State) { all = state.Main() != nil && len(state.Main().Counts()) == members })
		return all
	}, func() string { return "fewer" })

	runtime.GC()
	before, began := cpuTime(), time.Now()
	l.Do(lab.Action{Kind: lab.Add})
	time.Sleep(length)
	return (cpuTime() - before).Seconds() / time.Since(began).Seconds()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
