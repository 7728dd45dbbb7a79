package group_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func (s *script) reportOn(member string, kind input.ReportKind, offset int64) {
	s.feed(input.Timed{Input: &input.Report{Group: "g", Member: member, Kind: kind, Partitions: of(0), Offset: offset}})
}

func (s *script) reset(from, to int64) {
	s.feed(input.Timed{Input: &input.Reset{Group: "g", Moves: []input.OffsetMove{{TopicPartition: input.TopicPartition{Topic: "t"}, From: from, To: to}}}})
}

// keyed has A process one key's message, whose offset is its sequence number.
func (s *script) keyed(partition int32, sequence int64) {
	s.feed(input.Timed{Input: &input.Traffic{Processed: []input.Message{{
		TopicPartition: input.TopicPartition{Topic: "t", Partition: partition}, Offset: sequence, Group: "g", Member: "A", KeyNumber: 1, Sequence: sequence,
	}}}})
}

func TestAGapAloneIsNoSkip(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 5, 2, 5)
	g := s.Main()
	s.want("skipped, duplicates and marks", []any{g.Skipped, g.Duplicates, g.Partitions[0].Repeated}, []any{0, 1, group.Runs{{5, 5}}})
}

func TestAResetSkipsOnlyWhatWasNeverProcessed(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	g := s.Main()
	s.processed("A", 0, 1, 2)
	s.reset(1, 10)
	s.reset(10, 0)
	s.reset(0, 12)
	s.want("events", s.told(group.EventSkipped), []string{
		"skipped 7 messages (offsets reset): partition 0, offsets 3-9", "skipped 2 messages (offsets reset): partition 0, offsets 10-11",
	})
	s.reset(12, 5)
	s.processed("A", 5, 6)
	s.want("after going back", []any{g.Skipped, g.Duplicates, g.Partitions[0].Skipped}, []any{7, 0, group.Runs{{3, 4}, {7, 11}}})
}

func TestAnUnansweredCommitIsASkipOnlyIfItLanded(t *testing.T) {
	for name, test := range map[string]struct {
		then    func(*script)
		skipped int
	}{
		"the message comes again": {func(s *script) { s.processed("A", 1, 2) }, 0},
		"a later one comes":       {func(s *script) { s.processed("A", 2) }, 1},
		"the broker has it":       {func(s *script) { s.offsets(at{2, 2}) }, 1},
		"the broker lacks it":     {func(s *script) { s.offsets(at{1, 2}) }, 0},
	} {
		s := alone(t, input.ModeEager, "range")
		s.processed("A", 0)
		s.report("A", input.ReportKilled)
		s.reportOn("A", input.ReportDropped, 1)
		test.then(s)
		s.want(name, s.Main().Skipped, test.skipped)
	}
}

func TestAMessageIsEarlyOnceAnEarlierOneIsProcessed(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	g := s.Main()
	s.keyed(0, 1)
	s.keyed(1, 3)
	s.keyed(1, 4)
	s.keyed(0, 1)
	s.want("while the earlier one may never come", g.OutOfOrder, 0)
	s.keyed(0, 2)
	s.keyed(1, 5)
	s.want("count and marks", []any{g.OutOfOrder, g.Partitions[0].Early, g.Partitions[1].Early}, []any{2, group.Runs{}, group.Runs{{3, 4}}})
	s.after(time.Second).describe(input.StateStable, listed("A", 0, 1, 2))
	s.want("events", s.told(group.EventOutOfOrder), []string{"2 messages processed before an earlier one of the same key"})
}

// A key that has moved is read from two partitions, in any interleaving.
func TestTheCountOutOfOrderIsExactAndTheMarksAreBounded(t *testing.T) {
	for seed := range uint64(20) {
		r, s := rand.New(rand.NewPCG(seed, 0)), alone(t, input.ModeEager, "range")
		const moved, last = 1500, 3000
		next, early := [2]int64{1, moved + 1}, 0
		for next[0] <= moved || next[1] <= last {
			if p := r.Int32N(2); next[p] <= [2]int64{moved, last}[p] {
				s.keyed(p, next[p])
				if next[p]++; p == 1 && next[0] <= moved {
					early++
				}
			}
		}
		s.want("count", s.Main().OutOfOrder, early)
	}
	s := alone(t, input.ModeEager, "range")
	for n := range int64(5000) {
		s.keyed(0, 2*n+2)
		s.reportOn("A", input.ReportSkipped, 2*n+3)
	}
	s.want("skipped", s.Main().Skipped, 5000)
	s.want("a checkpoint is small", s.Size() < 200_000, true)
}

func TestDuplicatesAreChargedToTheLossNotToLaterJoins(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.describe(input.StateStable, listed("B", 0, 1, 2))
	s.processed("B", 0, 1, 2, 3)
	all := s.Main().Rebalances
	s.want("duplicates", []any{all[1].Trigger(), all[1].Duplicates, all[2].Trigger(), all[2].Duplicates}, []any{"A timed out", 3, "B joined", 0})
}

func TestDuplicatesAreCountedAfterASpellWithNoMemberAndNoCommit(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.after(time.Second).describe(input.StateEmpty)
	s.offsets()
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.processed("B", 0, 1, 2, 3)
	s.want("duplicates", s.Main().Duplicates, 3)
}

func TestWhatAResetHasDoneAgainIsChargedToNoRebalance(t *testing.T) {
	s := alone(t, input.ModeEager, "range")
	s.processed("A", 0, 1, 2, 3)
	s.feed(input.Timed{Input: &input.Reset{Group: "g", Moves: []input.OffsetMove{{TopicPartition: input.TopicPartition{Topic: "t"}, From: 4}}}})
	s.processed("A", 0, 1)
	s.report("A", input.ReportKilled)
	s.after(ms).describe(input.StateEmpty)
	s.report("B", input.ReportStarted)
	s.report("B", input.ReportAssigned, 0, 1, 2)
	s.processed("B", 1, 2, 3)
	var charged []int64
	for _, r := range s.Main().Rebalances {
		charged = append(charged, r.Duplicates)
	}
	s.want("duplicates in all, and of each rebalance", []any{s.Main().Duplicates, charged}, []any{5, []int64{0, 1, 0}})
}
