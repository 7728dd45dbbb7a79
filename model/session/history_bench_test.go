package session_test

import (
	"iter"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/model/session"
)

func BenchmarkRecording(b *testing.B) {
	for _, c := range []struct {
		name   string
		inputs iter.Seq[group.Input]
		enough func(*group.State) bool
	}{
		{"100k events", churn(1), func(s *group.State) bool { return s.EventCount >= 100_000 }},
		{"1M events", churn(1), func(s *group.State) bool { return s.EventCount >= 1_000_000 }},
		{"10 min of 1000 partitions", largeWatch(1000), func(s *group.State) bool { return s.Now >= 10*time.Minute }},
		{"10 min of 10000 partitions", largeWatch(10_000), func(s *group.State) bool { return s.Now >= 10*time.Minute }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w, path := newRecording(b)
			var state group.State
			for in := range c.inputs {
				if err := w.Write([]group.Input{in}); err != nil {
					b.Fatal(err)
				}
				if state.Apply(in); c.enough(&state) {
					break
				}
			}
			w.Close()
			b.Run("load", func(b *testing.B) {
				before := heapInUse()
				var cursor *session.Cursor
				for b.Loop() {
					cursor = load(path)
				}
				b.ReportMetric(float64(heapInUse()-before)/(1<<20), "MiB")
				runtime.KeepAlive(cursor)
			})
			b.Run("seek", func(b *testing.B) {
				cursor, random := load(path), rand.New(rand.NewPCG(1, 2))
				var worst time.Duration
				for b.Loop() {
					began := time.Now()
					cursor.Seek(time.Duration(random.Int64N(int64(state.Now))))
					worst = max(worst, time.Since(began))
				}
				b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
			})
		})
	}
}
