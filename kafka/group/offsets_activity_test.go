package group_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

var activeTP = input.TopicPartition{Topic: "t"}

func feedCommit(s *group.State, at time.Duration, committed, end int64) {
	s.Apply(input.Timed{At: at, Input: &input.Offsets{Group: "g", Partitions: []input.PartitionOffsets{
		{TopicPartition: activeTP, Committed: input.Known(committed), End: input.Known(end)},
	}}})
}

func TestLagHistoryIsBoundedAndKeepsPeaks(t *testing.T) {
	var s group.State
	s.Apply(input.Timed{Input: &input.Setup{Group: "g", Mode: input.ModeEager}})
	const end, spike = 2 * time.Hour, 80 * time.Minute
	for at := time.Duration(0); at <= end; at += 100 * time.Millisecond {
		lag := int64(1)
		if at == spike {
			lag = 999
		}
		feedCommit(&s, at, 0, lag)
		if n := len(s.Main().LagHistory); n > 768 {
			t.Fatalf("%d samples at %v", n, at)
		}
	}
	history := s.Main().LagHistory
	peak := slices.IndexFunc(history, func(sample group.LagSample) bool { return sample.Lag.N == 999 })
	if peak < 0 || spike-history[peak].At > time.Minute {
		t.Errorf("the spike is lost or misplaced: sample %d", peak)
	}
	if age := end - history[0].At; age < 55*time.Minute || age > 65*time.Minute {
		t.Errorf("the history covers %v", age)
	}
}

func TestWorkOfAnInProcessMemberIsCounted(t *testing.T) {
	var s group.State
	s.Apply(input.Timed{Input: &input.Setup{Group: "g", Mode: input.ModeEager}})
	for _, kind := range []input.ReportKind{input.ReportStarted, input.ReportAssigned} {
		s.Apply(input.Timed{Input: &input.Report{Group: "g", Member: "A", Kind: kind, Partitions: input.Partitions{"t": {0}}}})
	}
	for n := range int64(500) {
		message := input.Message{TopicPartition: activeTP, Offset: n, Group: "g", Member: "A"}
		s.Apply(input.Timed{At: time.Duration(n) * 10 * time.Millisecond, Input: &input.Traffic{Processed: []input.Message{message}}})
	}
	row := s.Main().Partition(activeTP)
	if work := row.Work(s.Now); math.Abs(work.PerSecond-100) > 2 || work.Count != 500 || !work.Known || work.FromCommits {
		t.Errorf("while busy: %+v", work)
	}
	if work := row.Work(s.Now + 3*time.Second); work.PerSecond != 0 || !work.Known {
		t.Errorf("after it stopped: %+v", work)
	}
}

func TestWorkOfAWatchedGroupComesFromCommits(t *testing.T) {
	var s group.State
	s.Apply(input.Timed{Input: &input.Setup{Group: "g"}})
	want := map[int64]group.Work{
		3:  {Count: 150, FromCommits: true},
		18: {Count: 600, PerSecond: 30, Known: true, FromCommits: true},
		40: {Count: 600, Known: true, FromCommits: true},
	}
	for second := range int64(41) {
		feedCommit(&s, time.Duration(second)*time.Second, min((second+3)/5, 4)*150, 1000)
		if work, checked := want[second]; checked && s.Main().Partition(activeTP).Work(s.Now) != work {
			t.Errorf("at %d s: got %+v, want %+v", second, s.Main().Partition(activeTP).Work(s.Now), work)
		}
	}
}

func TestAStallDoesNotKeepARateAlive(t *testing.T) {
	for name, c := range map[string]struct {
		commits []int64
		known   bool
	}{"one commit after a stall": {[]int64{5, 10, 300}, false}, "rare commits": {[]int64{100, 200, 300}, true}} {
		var s group.State
		s.Apply(input.Timed{Input: &input.Setup{Group: "g"}})
		committed := int64(0)
		for second := range int64(330) {
			if slices.Contains(c.commits, second) {
				committed = 2 * second
			}
			feedCommit(&s, time.Duration(second)*time.Second, committed, 2*second)
		}
		if work := s.Main().Partition(activeTP).Work(s.Now); work.Known != c.known || (work.PerSecond > 0) != c.known {
			t.Errorf("%s: %+v", name, work)
		}
	}
}
