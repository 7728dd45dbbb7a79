package group_test

import (
	"testing"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

func (s *script) date(offset int64, written time.Duration) {
	position := input.Position{TopicPartition: input.TopicPartition{Topic: "t"}, Offset: offset}
	s.feed(input.Timed{Input: &input.Ages{Group: "g", Records: []input.RecordTime{{Position: position, Written: written}}}})
}

func (s *script) behind() group.Estimate { return s.Main().Partitions[0].Outlook().Behind }

func measured(age time.Duration) group.Estimate {
	return group.Estimate{Time: age, Known: true, Measured: true}
}

func standingAt(committed int64) func(int64) []at {
	return func(second int64) []at { return []at{{committed, 1000 + 10*second}} }
}

func TestBehindIsMeasuredWhileADatedCommitStands(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(10, pair[:1], standingAt(100))
	s.want("before any date", s.behind(), group.Estimate{Time: 100 * time.Second, Known: true})
	s.date(99, -time.Minute)
	s.want("measured by another offset's date", s.behind().Measured, false)
	s.date(100, -time.Hour)
	s.want("dated", s.behind(), measured(time.Hour+s.now))

	var restored group.State
	for _, in := range s.Prologue() {
		restored.Apply(in)
	}
	s.want("after a prologue", restored.Main().Partitions[0].Outlook().Behind, s.behind())

	s.live(1, pair[:1], standingAt(101))
	s.want("measured once the commit has moved", s.behind().Measured, false)
	s.date(101, -time.Hour)
	s.feed(input.Timed{Input: &input.Ages{Group: "g", Withdrawn: []string{"t"}}})
	s.want("measured once withdrawn", s.behind().Measured, false)
}

func TestBehindRemembersARecordThatWasSeenToArrive(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(620, pair[:1], func(second int64) []at { return []at{{0, 10 * min(max(second-20, 0), 5)}} })
	s.want("long after the last record", s.behind(), measured(10*time.Minute))
}

func TestAConsumerRestingOnAMarkerIsNotBehind(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.live(100, pair[:1], func(int64) []at { return []at{{9, 10}} })
	s.date(9, -8*time.Hour)
	s.want("at rest", s.behind(), group.Estimate{})
	s.live(4, pair[:1], func(int64) []at { return []at{{9, 50}} })
	s.want("measured before its next commit is due", s.behind().Measured, false)
}

func TestAGroupStoppedWhenItLeftItsLatestTopic(t *testing.T) {
	s := newScript(t, input.Setup{})
	s.describe(input.StateEmpty)
	offsets, ages := &input.Offsets{Group: "g"}, &input.Ages{Group: "g"}
	for i, ago := range []time.Duration{900 * time.Hour, 901 * time.Hour, 5 * time.Minute, time.Minute} {
		tp := input.TopicPartition{Topic: []string{"given up", "t"}[i/2], Partition: int32(i % 2)}
		offsets.Partitions = append(offsets.Partitions, input.PartitionOffsets{TopicPartition: tp, Committed: input.Known(1), End: input.Known(9)})
		ages.Records = append(ages.Records, input.RecordTime{Position: input.Position{TopicPartition: tp, Offset: 1}, Written: -ago})
	}
	s.feed(input.Timed{Input: offsets})
	s.feed(input.Timed{Input: ages})
	stopped, known := s.Main().StoppedAt()
	s.want("stopped", []any{stopped, known}, []any{-5 * time.Minute, true})
}
