package verdict

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"partiscope/kafka/input"
)

// The rules are tested through the reducer, in kafka/group and model/incidents.

// watched is a settled group whose members own equal runs of one topic.
type watched struct {
	Judge
	now  time.Duration
	logs []Reading
}

func watch(members, partitions int) *watched {
	w := &watched{now: time.Second}
	g := Group{State: input.StateStable, Consumes: true}
	for key := 1; key <= members; key++ {
		name := fmt.Sprint("m", key)
		g.Members = append(g.Members, Member{Key: key, Label: name, ID: name, ClientID: name, Topics: []string{"t"}})
	}
	for i := range partitions {
		tp, owner := input.TopicPartition{Topic: "t", Partition: int32(i)}, 1+i*members/partitions
		w.logs = append(w.logs, Reading{TopicPartition: tp, Committed: 100, End: 100, Stable: Unknown, Owner: owner})
		w.Assign(w.now, tp, owner)
	}
	w.Describe(w.now, g)
	w.Read(w.now, Readings{Asked: w.now, All: true, Each: slices.Values(w.logs)})
	return w
}

// second reads the partitions that have changed, a second later.
func (w *watched) second(changed []Reading) Outcome {
	w.now += time.Second
	return w.Read(w.now, Readings{Asked: w.now, Each: slices.Values(changed)})
}

// consume gives each partition a message, and has it committed.
func consume(logs []Reading) []Reading {
	for i := range logs {
		logs[i].End++
		logs[i].Committed = logs[i].End
	}
	return logs
}

func TestOneRecordOnEachOfManyPartitionsIsAsMuchAsManyOnOne(t *testing.T) {
	silentAfter := func(spread int) int {
		w := watch(2, 96)
		for range 30 {
			w.second(consume(w.logs))
		}
		for n := range 48 {
			w.logs[48+n%spread].End++
			consume(w.logs[:48])
			if raised := w.second(w.logs).Raised; len(raised) > 0 && raised[0].Cause == MemberSilent {
				return n
			}
		}
		return 0
	}
	if one, many := silentAfter(1), silentAfter(48); one == 0 || many != one {
		t.Errorf("silent after %d s with the records on one partition, and after %d s with one on each", one, many)
	}
}

func TestALibraryIsKnownByItsDefaultClientIDOrItsAssignor(t *testing.T) {
	for _, c := range []struct {
		clientID, assignor, setting string
		session                     time.Duration
	}{
		{"kafkajs", "range", "sessionTimeout", 30 * time.Second},
		{"billing", "RoundRobinAssigner", "sessionTimeout", 30 * time.Second},
		{"aiokafka-0.15.0", "roundrobin", "session_timeout_ms", 10 * time.Second},
		{"sarama", "range", "Consumer.Group.Session.Timeout", 10 * time.Second},
		{"app-1a2b-StreamThread-1-consumer", "stream", "session.timeout.ms", 45 * time.Second},
		{"not-sarama", "range", "session.timeout.ms", 45 * time.Second},
	} {
		var timing timing
		timing.describe(&Group{Assignor: c.assignor, Members: []Member{{ClientID: c.clientID}}})
		if session, known := timing.session(); session != c.session || known || timing.terms().sessionSetting != c.setting {
			t.Errorf("%s: got %s of %v", c.clientID, timing.terms().sessionSetting, session)
		}
	}
}

// BenchmarkReading judges a reading in which ten partitions have changed.
func BenchmarkReading(b *testing.B) {
	for _, partitions := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(partitions, "partitions"), func(b *testing.B) {
			w := watch(10, partitions)
			for b.Loop() {
				w.second(consume(w.logs[:10]))
			}
		})
	}
}
