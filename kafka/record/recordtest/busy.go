// Package recordtest makes long recordings for tests and benchmarks.
package recordtest

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

const (
	name               = "billing"
	members            = 100
	partitionsPerTopic = 50
	pollInterval       = 100 * time.Millisecond
	commitSeconds      = 5
	retentionSeconds   = 300
	restartInterval    = 20 * time.Minute
)

// BusyWatch is an endless watch of a KIP-848 group of 100 members under uneven load. The
// median partition gets about 20 messages a second, and one in ten over 100. Topics swell and
// ebb, messages come in clumps, members commit every 5 s, retention moves every 5 minutes,
// and a member is replaced every 20.
func BusyWatch(partitions int) iter.Seq[input.Timed] {
	return func(yield func(input.Timed) bool) {
		w := newWatch(partitions)
		if !yield(input.Timed{Input: &input.Setup{Broker: "kafka:9092", Group: name, Interval: pollInterval, OffsetsInterval: time.Second}}) {
			return
		}
		for tick := 0; ; tick++ {
			due := time.Duration(tick) * pollInterval
			if tick > 0 && due%restartInterval == 0 {
				w.replace(w.random.IntN(members))
			}
			poll := w.poll
			poll.Asked = due + w.jitter()
			answered := poll.Asked + w.jitter()
			if !yield(input.Timed{At: answered, Input: &poll}) {
				return
			}
			if due%time.Second == 0 {
				offsets := &input.Offsets{Group: name, Asked: answered + w.jitter(), Partitions: w.flow(int(due / time.Second))}
				if !yield(input.Timed{At: offsets.Asked + w.jitter(), Input: offsets}) {
					return
				}
			}
		}
	}
}

type watch struct {
	random *rand.Rand
	poll   input.Poll
	rows   []input.PartitionOffsets
	// rates are each partition's usual messages a second, and swells the logarithm of how
	// far each topic is from that now.
	rates, swells []float64
}

func newWatch(partitions int) *watch {
	w := &watch{random: rand.New(rand.NewPCG(1, 2))}
	w.poll = input.Poll{Group: name, State: input.StateStable, Protocol: input.Consumer, ProtocolType: "consumer", Assignor: "uniform"}
	var topics []string
	var topicRate float64
	for i := range partitions {
		if i%partitionsPerTopic == 0 {
			topics, w.swells = append(topics, fmt.Sprintf("events-%03d", len(topics))), append(w.swells, 0)
			topicRate = 20 * math.Exp(w.random.NormFloat64())
		}
		end := input.Known(1e8 + w.random.Int64N(1e9))
		tp := input.TopicPartition{Topic: topics[len(topics)-1], Partition: int32(i % partitionsPerTopic)}
		w.rows = append(w.rows, input.PartitionOffsets{TopicPartition: tp, Committed: end, Start: input.Known(end.N / 2), End: end})
		w.rates = append(w.rates, topicRate*math.Exp(0.8*w.random.NormFloat64()))
	}
	for range members {
		w.poll.Members = append(w.poll.Members, input.PolledMember{Topics: topics, Assigned: input.Partitions{}})
	}
	for i, row := range w.rows {
		w.poll.Members[i%members].Assigned.Add(row.TopicPartition)
	}
	for i := range members {
		w.replace(i)
	}
	return w
}

func (w *watch) jitter() time.Duration {
	return time.Duration(w.random.Int64N(int64(3 * time.Millisecond)))
}

func (w *watch) replace(member int) {
	w.poll.Members = slices.Clone(w.poll.Members)
	w.poll.Epoch++
	w.poll.AssignmentEpoch++
	for i := range w.poll.Members {
		w.poll.Members[i].Epoch = w.poll.Epoch
	}
	m := &w.poll.Members[member]
	m.ID, m.ClientID, m.Target = fmt.Sprintf("%016x", w.random.Uint64()), fmt.Sprint("billing-", w.poll.Epoch), m.Assigned
	m.Host = fmt.Sprint("/10.0.0.", member)
}

// flow moves the offsets on by a second.
func (w *watch) flow(second int) []input.PartitionOffsets {
	for i := range w.swells {
		w.swells[i] = 0.99*w.swells[i] + 0.05*w.random.NormFloat64()
	}
	w.rows = slices.Clone(w.rows)
	for i := range w.rows {
		row, rate := &w.rows[i], w.rates[i]*math.Exp(w.swells[i/partitionsPerTopic])
		if (second+i%members)%commitSeconds == 0 {
			row.Committed.N = max(row.Committed.N, row.End.N-int64(rate*w.random.Float64()))
		}
		if (second+i/partitionsPerTopic)%retentionSeconds == 0 {
			row.Start.N += int64(w.rates[i] * retentionSeconds * 2 * w.random.Float64())
		}
		row.End.N += int64(max(0, math.Round(rate+2*math.Sqrt(rate)*w.random.NormFloat64())))
	}
	return w.rows
}

// Write records the inputs up to a time under a file name, and returns the file's path.
func Write(t testing.TB, name string, inputs iter.Seq[input.Timed], length time.Duration) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), name)
	w, err := record.Create(path, record.Options{})
	check(err)
	for in := range inputs {
		if in.At >= length {
			break
		}
		check(w.Write([]input.Timed{in}))
	}
	check(w.Close())
	return path
}
