package observe

import (
	"errors"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/input"
)

// catchUpTime is how long a coordinator is doubted after an outage. Kafka 4.4
// has needed under a second.
const catchUpTime = 5 * time.Second

// doubt holds back the first replies after an outage. Until its replicas have
// caught up, a restarted coordinator answers from an older part of its log, with
// no error: members and commits are missing, or the whole group is.
type doubt struct {
	group  string
	raised bool
	// answeringSince is the time of the first reply since the last failure.
	answeringSince time.Time
}

// check returns a poll's error, or one of its own if the reply cannot yet be
// believed. A reply that has all that was known before is believed at once.
func (d *doubt) check(err error, caughtUp func() bool) error {
	if err != nil {
		_, answered := errors.AsType[*GroupError](err)
		d.raised, d.answeringSince = d.raised || !answered, time.Time{}
		return err
	}
	if d.answeringSince.IsZero() {
		d.answeringSince = time.Now()
	}
	if d.raised = d.raised && time.Since(d.answeringSince) < catchUpTime && !caughtUp(); d.raised {
		return groupError(d.group, sarama.ErrOffsetsLoadInProgress)
	}
	return nil
}

// raise is check for a broker that did not answer at all.
func (d *doubt) raise() { d.raised, d.answeringSince = true, time.Time{} }

// keepsCommits reports whether no commit has gone back, or gone.
func keepsCommits(before, after []input.PartitionOffsets) bool {
	commits := make(map[input.TopicPartition]input.Offset, len(after))
	for _, row := range after {
		commits[row.TopicPartition] = row.Committed
	}
	for _, row := range before {
		if now := commits[row.TopicPartition]; row.Committed.Known && (!now.Known || now.N < row.Committed.N) {
			return false
		}
	}
	return true
}
