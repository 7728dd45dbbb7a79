package observe

import (
	"slices"
	"time"

	"github.com/IBM/sarama"

	"partiscope/kafka/group"
)

// stableInterval is how often last stable offsets may be asked for.
const stableInterval = 5 * time.Second

// transactionTracker finds the partitions on which an open transaction holds
// read_committed consumers back. It asks only where a commit stands still.
type transactionTracker struct {
	checkedAt time.Time
	// commits are those at the last check.
	commits map[group.TP]group.Offset
	// stable has the last stable offsets that were below their ends.
	stable map[group.TP]int64
}

// positions returns Offsets.Stable for rows that have just been read.
func (t *transactionTracker) positions(client *Client, rows []group.PartitionOffsets) (held []group.Position) {
	if time.Since(t.checkedAt) >= stableInterval && len(rows) > 0 {
		t.check(client, rows)
	}
	if len(t.stable) == 0 {
		return nil
	}
	for _, row := range rows {
		offset, open := t.stable[row.TP]
		switch {
		case !open:
		case row.Committed.Known && row.Committed.N > offset, row.End.Known && row.End.N <= offset: // or the log is a new one
			delete(t.stable, row.TP)
		default:
			held = append(held, group.Position{TP: row.TP, Offset: offset})
		}
	}
	return held
}

// check asks after the ends were read, and never beside them: against a later
// end, any new message would look like an open transaction.
func (t *transactionTracker) check(client *Client, rows []group.PartitionOffsets) {
	var standing []group.PartitionOffsets
	commits := make(map[group.TP]group.Offset, len(rows))
	for _, row := range rows {
		commits[row.TP] = row.Committed
		moved := row.Committed.Known && row.Committed != t.commits[row.TP]
		caughtUp := row.End.Known && row.End.N <= max(row.Committed.N, row.Start.N)
		if !moved && !caughtUp {
			standing = append(standing, row)
		}
	}
	answers, stable := client.lastStableOffsets(standing), map[group.TP]int64{}
	for i, row := range standing {
		if answer := answers[i].End; answer.Known && answer.N < row.End.N {
			stable[row.TP] = answer.N
		} else if last, open := t.stable[row.TP]; open && !answer.Known {
			stable[row.TP] = last // no answer is not the end of a transaction
		}
	}
	t.checkedAt, t.commits, t.stable = time.Now(), commits, stable
}

// lastStableOffsets returns a row for each row, whose End is the last stable
// offset. It does not ask a leader that has just failed to give the plain end.
func (c *Client) lastStableOffsets(rows []group.PartitionOffsets) []group.PartitionOffsets {
	answers := make([]group.PartitionOffsets, len(rows))
	var asked []*group.PartitionOffsets
	var topics []string
	for i, row := range rows {
		if row.End.Known {
			answers[i].TP = row.TP
			asked, topics = append(asked, &answers[i]), append(topics, row.Topic)
		}
	}
	if leaders, err := c.recentLayout(slices.Compact(topics), nil); err == nil {
		c.fillLogs(asked, leaders, logQuery{isolation: sarama.ReadCommitted, patience: leaderPatience, retries: pollRetries})
	}
	return answers
}
