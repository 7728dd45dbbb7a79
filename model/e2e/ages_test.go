package e2e

import (
	"maps"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"partiscope/kafka/input"
	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/record"
	"partiscope/kafka/testwait"
)

// The partitions of a topic whose commits are to be dated.
const (
	steadyLog = iota
	batchedLog
	trimmedLog
	futureLog
	replayedLog
	datedLogs
)

// datedCommit is where the group stands on each of them, among 200 records a minute apart.
const datedCommit = 105

func TestLateWatchDatesCommits(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	c := observetest.Start(t)
	c.Topic("t", datedLogs, 0)
	datesCommits(t, c.Writer, c.Address(), "t")
}

func TestKafkaLateWatchDatesCommits(t *testing.T) {
	testwait.Parallel(t)
	w, address, _ := kafkaWriter(t)
	datesCommits(t, w, address, emptyKafkaTopic(t, w, datedLogs))
}

func datesCommits(t *testing.T, w *observetest.Writer, address, topic string) {
	now := time.Now()
	var records []*kgo.Record
	for i := range 200 {
		minutesAgo := [datedLogs]int{steadyLog: 200 - i, batchedLog: 200 - i/20*20, trimmedLog: 200 - i, futureLog: 200 - i, replayedLog: 200 - i}
		if i == 50 {
			minutesAgo[futureLog] = -30
		}
		if i > 50 {
			minutesAgo[replayedLog] += 1000
		}
		for p, ago := range minutesAgo {
			records = append(records, &kgo.Record{Topic: topic, Partition: int32(p), Timestamp: now.Add(-time.Duration(ago) * time.Minute)})
		}
	}
	must(t, w.Client.ProduceSync(t.Context(), records...).FirstErr())
	w.Commit(topic, topic, datedCommit, datedCommit, datedCommit, datedCommit, datedCommit)
	trim := kmsg.DeleteRecordsRequest{TimeoutMillis: 30_000, Topics: []kmsg.DeleteRecordsRequestTopic{{
		Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: trimmedLog, Offset: 150}},
	}}}
	trimmed, err := trim.RequestWith(t.Context(), w.Client)
	must(t, err)
	must(t, kerr.ErrorForCode(trimmed.Topics[0].Partitions[0].ErrorCode))

	want, got := map[int32]int{steadyLog: 95, batchedLog: 100, trimmedLog: 50}, map[int32]int{}
	path := filepath.Join(t.TempDir(), "watch.jsonl")
	cmd := program(t, "watch", topic, "-b", address, "--json", "--interval=25ms", "--record", path)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	observetest.Eventually(t, "the dates", func() bool {
		got = minutesOfAge(path, now)
		return len(got) >= len(want)
	})
	if !maps.Equal(got, want) {
		t.Errorf("got ages of %v minutes by partition, want %v", got, want)
	}
}

// minutesOfAge returns the ages that a recording has so far, by partition.
func minutesOfAge(path string, now time.Time) map[int32]int {
	r, err := record.Open(path)
	if err != nil {
		return nil // it has not begun
	}
	defer r.Close()
	minutes := map[int32]int{}
	for in, err := range r.Inputs() {
		if err != nil {
			break // a line is still being written
		}
		if ages := input.As[*input.Ages](in); ages != nil {
			for _, dated := range ages.Records {
				minutes[dated.Partition] = int(now.Sub(r.Began.Add(dated.Written)).Round(time.Minute).Minutes())
			}
		}
	}
	return minutes
}
