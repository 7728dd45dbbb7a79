package incidents_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/group/grouptest"
	"partiscope/kafka/input"
	"partiscope/kafka/record"
)

// trace is what a watch got of one group.
type trace struct {
	// polls are those that differ from the one before.
	polls    []stamped[*input.Poll]
	readings []stamped[*input.Offsets]
}

type stamped[I any] struct {
	at    float64
	input I
}

func (tr *trace) add(in input.Timed) {
	switch got := in.Input.(type) {
	case *input.Poll:
		if len(tr.polls) == 0 || !got.Same(tr.polls[len(tr.polls)-1].input) {
			tr.polls = append(tr.polls, stamped[*input.Poll]{in.At.Seconds(), got})
		}
	case *input.Offsets:
		tr.readings = append(tr.readings, stamped[*input.Offsets]{in.At.Seconds(), got})
	}
}

func recordedTrace(t *testing.T, name string, from time.Duration) *trace {
	t.Helper()
	recording, err := record.Open(filepath.Join("testdata", name+".jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer recording.Close()
	tr := &trace{}
	for in, err := range recording.Inputs() {
		if err != nil {
			t.Fatal(err)
		}
		if in.At >= from {
			tr.add(in)
		}
	}
	return tr
}

// eachCommit calls do for each reading that shows a partition's commit moved.
func (tr *trace) eachCommit(do func(at float64, row input.PartitionOffsets)) {
	last := map[input.TopicPartition]input.Offset{}
	for _, reading := range tr.readings {
		for _, row := range reading.input.Partitions {
			if before, seen := last[row.TopicPartition]; seen && before != row.Committed {
				do(reading.at, row)
			}
			last[row.TopicPartition] = row.Committed
		}
	}
}

// departure is the first member id to go, and the time at which it had.
func (tr *trace) departure() (gone input.PolledMember, at float64) {
	for i, poll := range tr.polls[1:] {
		for _, m := range tr.polls[i].input.Members {
			if !slices.ContainsFunc(poll.input.Members, func(other input.PolledMember) bool { return other.ID == m.ID }) {
				return m, poll.at
			}
		}
	}
	return gone, math.NaN()
}

// A measure is one number of a trace's shape, and by how much a recording may lie outside the range
// that the simulations give. Times are known to within a reading, a second, at each end.
type measure struct {
	name      string
	tolerance float64
	of        func(*trace) float64
}

var (
	commitGap = measure{"seconds between a partition's commits", 1, func(tr *trace) float64 {
		var gaps []float64
		last := map[input.TopicPartition]float64{}
		tr.eachCommit(func(at float64, row input.PartitionOffsets) {
			if before, seen := last[row.TopicPartition]; seen {
				gaps = append(gaps, at-before)
			}
			last[row.TopicPartition] = at
		})
		return middle(gaps)
	}}
	silence = measure{"seconds from the last commit to the removal", 2, func(tr *trace) float64 {
		gone, removedAt := tr.departure()
		last := math.NaN()
		tr.eachCommit(func(at float64, row input.PartitionOffsets) {
			if at < removedAt && slices.Contains(gone.Assigned[row.Topic], row.Partition) {
				last = at
			}
		})
		return removedAt - last
	}}
	// leftBehind is near zero after a final commit.
	leftBehind = measure{"seconds of records that the first to go left uncommitted", 2, func(tr *trace) float64 {
		gone, removedAt := tr.departure()
		after := tr.readings[slices.IndexFunc(tr.readings, func(r stamped[*input.Offsets]) bool { return r.at >= removedAt })]
		for _, reading := range tr.readings {
			for i, row := range reading.input.Partitions {
				if slices.Contains(gone.Assigned[row.Topic], row.Partition) && row.End.N > after.input.Partitions[i].Committed.N {
					return max(0, removedAt-reading.at)
				}
			}
		}
		return 0
	}}
	// restingLag is how near a commit ever gets to the offset at which a reader has to stop.
	restingLag = measure{"offsets that a commit stays short", 0, func(tr *trace) float64 {
		least := map[input.TopicPartition]float64{}
		for _, reading := range tr.readings {
			for _, row := range reading.input.Partitions {
				limit := row.End.N
				if i := slices.IndexFunc(reading.input.Stable, func(p input.Position) bool { return p.TopicPartition == row.TopicPartition }); i >= 0 {
					limit = reading.input.Stable[i].Offset
				}
				if before, seen := least[row.TopicPartition]; row.Committed.Known && reading.at > 30 && (!seen || float64(limit-row.Committed.N) < before) {
					least[row.TopicPartition] = float64(limit - row.Committed.N)
				}
			}
		}
		var lags []float64
		for _, lag := range least {
			lags = append(lags, lag)
		}
		return middle(lags)
	}}
)

func middle(values []float64) float64 {
	if slices.Sort(values); len(values) == 0 {
		return math.NaN()
	}
	return values[len(values)/2]
}

// phase is a stretch in one state.
type phase struct {
	state string
	from  float64
}

// phases leaves out CompletingRebalance, which polls catch only by chance.
func (tr *trace) phases() (list []phase) {
	for _, poll := range tr.polls {
		if state := poll.input.State; state != "CompletingRebalance" && (len(list) == 0 || list[len(list)-1].state != state) {
			list = append(list, phase{state, poll.at})
		}
	}
	return list
}

// states are the first n.
func (tr *trace) states(n int) (names []string) {
	for _, p := range tr.phases() {
		names = append(names, p.state)
	}
	return names[:min(n, len(names))]
}

func phaseLength(i int) measure {
	return measure{fmt.Sprint("seconds in state ", i+1), 1.5, func(tr *trace) float64 {
		if phases := tr.phases(); i+1 < len(phases) {
			return phases[i+1].from - phases[i].from
		}
		return math.NaN()
	}}
}

// The cases are set up from how each incident was staged, and from the rate of its traffic.
func TestTheSimulatorGivesTheShapeOfRecordings(t *testing.T) {
	const runs, s = 12, time.Second
	library := func(name string, change func(*grouptest.Client)) grouptest.Client {
		client := grouptest.Library(name)
		if change != nil {
			change(&client)
		}
		return client
	}
	readCommitted := func(c *grouptest.Client) { c.ReadCommitted = true }
	for _, c := range []struct {
		recording string
		from      time.Duration
		like      grouptest.Case
		// states is how many of the group's first states must be the same.
		states   int
		measures []measure
	}{
		{
			recording: "recorded/crash", from: 10 * s, states: 3, measures: []measure{commitGap, silence, leftBehind, phaseLength(1)},
			like: grouptest.Case{Story: "crash", Client: library("java", nil), Members: 3, Partitions: 6, Rate: 12},
		},
		{
			recording: "recorded/crash-and-replace", states: 3, measures: []measure{commitGap, silence, phaseLength(1)},
			like: grouptest.Case{Story: "crash-replaced", Client: library("java", nil), Members: 3, Partitions: 5, Rate: 10, Restart: 5 * s},
		},
		{
			recording: "recorded/crash-of-only", states: 2, measures: []measure{commitGap, silence, leftBehind},
			like: grouptest.Case{Story: "crash", Client: library("librdkafka", nil), Members: 1, Partitions: 6, Rate: 12},
		},
		{
			recording: "recorded/aio-sigstop", states: 4, measures: []measure{commitGap, silence, leftBehind, phaseLength(1), phaseLength(2)},
			like: grouptest.Case{Story: "sigstop", Client: library("aiokafka", nil), Members: 3, Partitions: 6, Rate: 6, Length: 60 * s},
		},
		{
			recording: "recorded/kafkajs-block", states: 5, measures: []measure{commitGap, silence, leftBehind, phaseLength(1), phaseLength(2), phaseLength(3)},
			like: grouptest.Case{Story: "slow-member", Client: library("kafkajs", nil), Members: 3, Partitions: 6, Rate: 6, Length: 45 * s, Restart: 10 * s},
		},
		{
			recording: "recorded/connect-healthy", from: 30 * s, states: 2, measures: []measure{commitGap},
			like: grouptest.Case{Story: "steady", Client: library("connect", nil), Members: 3, Partitions: 6, Rate: 6},
		},
		{
			recording: "recorded/connect-poison", from: 30 * s, states: 6, measures: []measure{leftBehind, phaseLength(1), phaseLength(3)},
			like: grouptest.Case{Story: "poison-fails", Client: library("connect", nil), Members: 3, Partitions: 6, Rate: 6},
		},
		{
			recording: "recorded/spring-deser", states: 2, measures: []measure{commitGap},
			like: grouptest.Case{Story: "poison-retried", Client: library("spring", nil), Members: 3, Partitions: 6, Rate: 6},
		},
		{
			recording: "recorded/kpy-cron", from: 200 * s, states: 6, measures: []measure{leftBehind, phaseLength(1)},
			like: grouptest.Case{Story: "cron", Client: library("kafka-python", nil), Members: 1, Partitions: 6, Rate: 6, Length: 120 * s},
		},
		{
			recording: "recorded/deploy-static", states: 2, measures: []measure{commitGap, silence},
			like: grouptest.Case{Story: "deploy", Client: library("java", nil), Static: true, Members: 3, Partitions: 12, Rate: 24, Restart: 25 * s, Length: 10 * s},
		},
		{
			recording: "recorded/deploy-kip848", measures: []measure{commitGap, leftBehind, phaseLength(1)},
			like: grouptest.Case{Story: "deploy", Client: library("java-kip848", nil), Members: 6, Partitions: 12, Rate: 24, Restart: 8 * s, Length: 8 * s},
		},
		{
			recording: "recorded/outage-drops-all", states: 4, measures: []measure{commitGap, silence, phaseLength(2)},
			like: grouptest.Case{
				Story: "outage", Members: 3, Partitions: 6, Rate: 24, Length: 110 * s,
				Client: library("librdkafka-cooperative", func(c *grouptest.Client) { c.PollInterval = 70 * s }),
			},
		},
		{
			recording: "staged/transactions-eager-java", measures: []measure{restingLag},
			like: grouptest.Case{
				Story: "steady", Client: library("java", readCommitted), Members: 4, Partitions: 11, Rate: 77,
				Transactions: grouptest.Transactions{Producers: 1, Length: 13 * s, Aborted: 0.33},
			},
		},
		{
			recording: "staged/transactions-kip848-librdkafka", measures: []measure{restingLag},
			like: grouptest.Case{
				Story: "steady", Client: library("librdkafka-kip848", nil), Members: 4, Partitions: 20, Rate: 120,
				Transactions: grouptest.Transactions{Producers: 1, Length: 13 * s, Aborted: 0.33},
			},
		},
	} {
		t.Run(filepath.Base(c.recording), func(t *testing.T) {
			t.Parallel()
			recorded, simulated := recordedTrace(t, c.recording, c.from), make([]trace, runs)
			for i := range simulated {
				like := c.like
				like.Seed, like.Random, like.OwnClientIDs, like.Work = uint64(i), true, true, 10*time.Millisecond
				like.WatchFrom, like.WatchFor, like.ReadEvery, like.Onset = 20*s, 300*s, s, 60*s+time.Duration(i)*1250*time.Millisecond
				like.Run(simulated[i].add)
			}
			// A short state can fall between two polls.
			same := 0
			for _, tr := range simulated {
				if slices.Equal(tr.states(c.states), recorded.states(c.states)) {
					same++
				}
			}
			if same <= runs/2 {
				t.Errorf("only %d of %d simulations pass through %v; the first has %v", same, runs, recorded.states(c.states), simulated[0].states(c.states))
			}
			for _, m := range c.measures {
				var values []float64
				for _, tr := range simulated {
					if value := m.of(&tr); !math.IsNaN(value) && slices.Equal(tr.states(c.states), recorded.states(c.states)) {
						values = append(values, value)
					}
				}
				if len(values) == 0 {
					t.Fatalf("%s: no simulation has any", m.name)
				}
				got, least, most := m.of(recorded), slices.Min(values), slices.Max(values)
				if t.Logf("%s: %.1f, and simulated %.1f to %.1f", m.name, got, least, most); !(least-m.tolerance <= got && got <= most+m.tolerance) {
					t.Errorf("%s: more than %.1f apart", m.name, m.tolerance)
				}
			}
		})
	}
}
