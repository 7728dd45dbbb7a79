package group_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func shareGroup(t *testing.T) *script {
	s := playing(t, input.ModeShare, "simple")
	s.report("A", input.ReportStarted)
	s.report("B", input.ReportStarted)
	return s
}

func (s *script) redelivered(member string, offset int64, count int32) {
	s.feed(input.Timed{Input: &input.Report{
		Group: "g", Member: member, Kind: input.ReportRedelivered, Partitions: of(0), Offset: offset, Records: 1, DeliveryCount: count,
	}})
}

// Hundreds of records can be under way on one partition, in any order.
func TestShareGroupCountsExactlyWhatWasOvertaken(t *testing.T) {
	for _, keys := range []int32{0, 7} {
		s, random := shareGroup(t), rand.New(rand.NewPCG(1, 2))
		keyOf := func(offset int) int32 { return min(keys, 1) + int32(offset)%max(keys, 1) }
		order := random.Perm(600)
		early := 0
		for i, offset := range order {
			s.feed(input.Timed{Input: &input.Traffic{Processed: []input.Message{
				{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: int64(offset), Group: "g", Member: "A", KeyNumber: keyOf(offset), DeliveryCount: 1},
			}}})
			for _, later := range order[i+1:] {
				if later < offset && keyOf(later) == keyOf(offset) {
					early++
					break
				}
			}
		}
		s.want("out of order", s.Main().OutOfOrder, early)
		s.want("duplicates", s.Main().Duplicates, 0)
	}
}

func TestShareGroupInOrderIsNotAccused(t *testing.T) {
	s := shareGroup(t)
	s.processed("A", 0, 1)
	s.processed("B", 2)
	s.redelivered("B", 1, 2)
	s.processed("B", 1, 3)
	s.after(2 * time.Second).offsets(at{4, 4})
	s.want("events", s.told(group.EventRedelivered, group.EventDuplicated, group.EventOutOfOrder), []string{
		"B got 1 record again: partition 0, offsets 1-1, delivery count 2", "B processed 1 message again: partition 0, offsets 1-1",
	})
}

func TestShareRecordIsSkippedOnlyIfNobodyCanHaveProcessedIt(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*script)
		skipped   int
	}{
		"given up":            {func(*script) {}, 1},
		"reported after that": {func(s *script) { s.after(100*time.Millisecond).processed("A", 0) }, 0},
		"with an outsider":    {func(s *script) { s.describe(input.StateStable, listed("A"), listed("B"), listed("x", 0)) }, 0},
	} {
		s := shareGroup(t)
		s.redelivered("A", 0, 5)
		s.after(2 * time.Second).offsets(at{1, 1})
		c.meanwhile(s)
		for range 3 {
			s.after(time.Second).offsets(at{1, 1})
		}
		s.want(name, len(s.told(group.EventSkipped)), c.skipped)
	}
}

func TestShareRecordThatNoMemberSawIsSkippedIfItWasWrittenAndNotDeleted(t *testing.T) {
	first := input.TopicPartition{Topic: "t"}
	for logStart, skipped := range map[int64][]string{
		0: {"skipped 1 message (delivery limit reached): partition 0, offsets 3-3"},
		4: nil,
	} {
		s := newScript(t, input.Setup{Topics: []string{"t"}, Mode: input.ModeShare})
		s.report("A", input.ReportStarted)
		s.offsets(at{2, 2})
		written := &input.Traffic{}
		for _, offset := range []int64{1, 2, 3, 5} { // 1 came before the group's start, and 4 may be a marker
			written.Written = append(written.Written, input.Position{TopicPartition: first, Offset: offset})
		}
		s.feed(input.Timed{Input: written})
		s.processed("A", 2, 5)
		// The log's start is learned long after the group has moved on.
		for range 3 {
			s.after(2 * time.Second).offsets(at{6, 6})
		}
		for range 6 {
			log := input.PartitionOffsets{TopicPartition: first, Start: input.Known(logStart), End: input.Known(6)}
			s.feed(input.Timed{Input: &input.Offsets{Asked: s.now, Partitions: []input.PartitionOffsets{log}}})
			s.after(time.Second).offsets(at{6, 6})
		}
		s.want("events", s.told(group.EventSkipped), skipped)
	}
}
