package group_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func holder(name string, epoch int32, partitions ...int32) input.PolledMember {
	m := listed(name, partitions...)
	m.Epoch = epoch
	return m
}

func (s *script) describeShare(epoch int32, members ...input.PolledMember) {
	state := input.StateStable
	if len(members) == 0 {
		state = input.StateEmpty
	}
	s.feed(input.Timed{Input: &input.Poll{
		Group: "g", Asked: s.now, State: state, ProtocolType: input.TypeShare, Assignor: "simple", Epoch: epoch, AssignmentEpoch: epoch, Members: members,
	}})
}

// shareAt is one partition's start offset, lag and end; a negative number is unknown.
type shareAt struct{ start, lag, end int64 }

func (s *script) shareOffsets(partitions ...shareAt) {
	given := func(n int64) input.Offset { return input.Offset{N: max(n, 0), Known: n >= 0} }
	offsets := &input.Offsets{Group: "g", Asked: s.now}
	for i, p := range partitions {
		offsets.Partitions = append(offsets.Partitions, input.PartitionOffsets{
			TopicPartition: input.TopicPartition{Topic: "t", Partition: int32(i)}, Committed: given(p.start), Start: given(0), End: given(p.end),
			Share: input.ShareOffsets{Listed: true, Lag: given(p.lag)},
		})
	}
	s.feed(input.Timed{Input: offsets})
}

// liveShare lets time pass, in which partition 0 is as offsets says.
func (s *script) liveShare(seconds int, members []input.PolledMember, offsets func(second int64) shareAt) {
	for range seconds {
		s.after(time.Second).describeShare(1, members...)
		s.shareOffsets(offsets(int64(s.now / time.Second)))
	}
}

func (s *script) holders() (rows []string) {
	for _, row := range s.Main().Partitions {
		var labels []string
		for _, m := range row.Holders() {
			labels = append(labels, m.Label)
		}
		slices.Sort(labels)
		rows = append(rows, strings.Join(labels, "+"))
	}
	return rows
}

func TestShareGroupHoldersComeAndGoOneByOne(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.describeShare(1, holder("a", 1, 0, 1), holder("b", 1, 0))
	s.want("first look", s.told(append(ownership, group.EventPresent)...), []string{"a holds t [0, 1]", "b holds t [0]"})

	s.after(100*ms).describeShare(2, holder("a", 1, 0, 1), holder("b", 1, 0), holder("c", 2, 1))
	s.want("holders", s.holders(), []string{"a+b", "a+c"})
	s.after(100*ms).describeShare(2, holder("a", 2, 0), holder("b", 1, 0), holder("c", 2, 1))
	s.want("open while b has not heard, and waits for nobody", []any{s.Main().Open() != nil, s.Main().Open().Blockers}, []any{true, []any{}})
	s.after(100*ms).describeShare(2, holder("a", 2, 0), holder("b", 2, 0), holder("c", 2, 1))
	s.want("holders", s.holders(), []string{"a+b", "c"})
	s.want("counts", s.Main().Counts(), []int{1, 1, 1})
	s.want("events", s.told(ownership...), []string{
		"c assigned [1] (inferred)", "a revoked  [1] (inferred)",
		"rebalance #1 (c joined) took about 0.2 s: 1 revoked, 1 moved, about 0.0 partition-s paused",
	})

	s.after(100*ms).describeShare(3, holder("b", 3, 0), holder("c", 3, 1))
	s.want("a leaves a partition that b reads on", s.told(ownership...), []string{
		"a revoked  [0] (inferred)", "rebalance #2 (a left or timed out) took about 0 s: 1 revoked, 0 moved, about 0.0 partition-s paused",
	})
}

func TestSharePartitionIsPausedFromItsOnlyHoldersDeath(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.liveShare(65, []input.PolledMember{holder("a", 1, 0)}, func(second int64) shareAt {
		done := 10 * min(second, 20)
		return shareAt{done, 10*second - done, 10 * second}
	})
	s.after(time.Second).describeShare(2, holder("b", 2, 0))
	s.Finish()
	const truth = 45500 * ms
	if p := s.Main().Last().Pause(s.now); p.Min > truth || p.Max < truth || (p.Likely-truth).Abs() > 2*time.Second {
		t.Errorf("paused %v, and the truth is %v", p, truth)
	}
}

func TestShareLagIsTheBrokersOwn(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.describeShare(1, holder("a", 1, 0, 1, 2))
	s.shareOffsets(shareAt{10, 3, 50}, shareAt{10, -1, 50}, shareAt{-1, -1, 50})
	rows := s.Main().Partitions
	s.want("lags", []any{rows[0].Lag(), rows[1].Lag().Known, rows[2].Lag().Known}, []any{input.Known(3), false, false})
	s.want("total", s.Main().Lag, group.Total{Sum: 3, Counted: 1, Unknown: 2})
}

func TestShareGroupFindings(t *testing.T) {
	six := []input.PolledMember{holder("a", 1, 0), holder("b", 1, 0), holder("c", 1, 0), holder("d", 1, 0), holder("e", 1, 0), holder("f", 1, 0)}
	stopped := func(n int64) shareAt { return shareAt{100, 20 * n, 100 + 20*n} }
	for name, c := range map[string]struct {
		members []input.PolledMember
		offsets func(second int64) shareAt
		want    []string
	}{
		"healthy":            {six, func(n int64) shareAt { return shareAt{20 * n, n % 7, 20*n + n%7} }, nil},
		"one record is slow": {six, func(n int64) shareAt { return shareAt{5, 1, 10 + 5*n} }, nil},
		"never read":         {six, func(int64) shareAt { return shareAt{-1, -1, 5000} }, nil},
		"a burst":            {six, func(n int64) shareAt { return shareAt{20 * n, min(n, 35) * 100, 20*n + min(n, 35)*100} }, []string{"info: Lag keeps growing", "is over"}},
		"too slow":           {six, func(n int64) shareAt { return shareAt{8 * n, 12 * n, 20 * n} }, []string{"info: Lag keeps growing on t-0", "warning: Lag keeps growing on t-0"}},
		"hung":               {six, stopped, []string{"critical: Nothing gets acknowledged on t-0"}},
		"no members":         {nil, stopped, []string{"t-0 has had no holder"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, input.Setup{})
			s.liveShare(200, c.members, c.offsets)
			told := s.told(group.EventFinding, group.EventCleared, group.EventRewound, group.EventLeapt, group.EventSilence)
			if !slices.EqualFunc(told, c.want, strings.Contains) || strings.Contains(strings.Join(told, ""), "commit") {
				t.Errorf("told %q, want %q", told, c.want)
			}
		})
	}
}

func TestAKilledShareHolderSilencesOnlyWhatItHoldsAlone(t *testing.T) {
	s := playing(t, input.ModeConsumer, "")
	s.report("A", input.ReportStarted)
	s.report("B", input.ReportStarted)
	s.after(time.Second).describeShare(1, holder("A", 1, 0, 1), holder("B", 1, 0, 2))
	s.report("A", input.ReportKilled)
	s.after(time.Second).describeShare(1, holder("A", 1, 0, 1), holder("B", 1, 0, 2))
	rows := s.Main().Partitions
	s.want("holdings", []group.Holding{rows[0].Holding, rows[1].Holding}, []group.Holding{group.Owned, group.Silent})
}

func TestOlderRecordingsOfOtherTypesClaimNothing(t *testing.T) {
	for _, groupType := range []string{input.TypeShare, input.TypeStreams} {
		s := newScript(t, input.Setup{})
		for range 100 {
			s.after(time.Second).feed(input.Timed{Input: &input.Poll{
				Group: "g", Asked: s.now, State: input.StateStable, ProtocolType: groupType, Members: []input.PolledMember{{ID: "app"}},
			}})
			s.offsets(at{0, 100})
		}
		s.want(groupType, []any{s.Main().Members[0].Status(), len(s.Main().Findings)}, []any{"active", 0})
	}
}
