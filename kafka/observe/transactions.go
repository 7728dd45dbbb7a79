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
func (t *transactionTracker) positions(client *Client, rows []group.PartitionOffsets) []group.Position {
	if time.Since(t.checkedAt) >= stableInterval && len(rows) > 0 {
		standing := t.standing(rows)
		var topics []string
		for _, row := range standing {
			topics = append(topics, row.Topic)
		}
		var answers map[group.TP]group.Offset
		if leaders, err := client.recentLayout(slices.Compact(topics), nil); err == nil {
			answers = client.lastStableOffsets(leaders, standing, pollRetries)
		}
		t.take(standing, answers)
	}
	return t.held(rows)
}

// held is positions from what was last asked.
func (t *transactionTracker) held(rows []group.PartitionOffsets) (held []group.Position) {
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

// standing begins a check, and returns the rows to ask about. They are asked after the ends
// were read, and never beside them: against a later end, any new message would look like an
// open transaction.
func (t *transactionTracker) standing(rows []group.PartitionOffsets) (standing []group.PartitionOffsets) {
	commits := make(map[group.TP]group.Offset, len(rows))
	for _, row := range rows {
		commits[row.TP] = row.Committed
		moved := row.Committed.Known && row.Committed != t.commits[row.TP]
		caughtUp := row.End.Known && row.End.N <= max(row.Committed.N, row.Start.N)
		if !moved && !caughtUp {
			standing = append(standing, row)
		}
	}
	t.commits = commits
	return standing
}

// take ends a check.
func (t *transactionTracker) take(standing []group.PartitionOffsets, answers map[group.TP]group.Offset) {
	stable := map[group.TP]int64{}
	for _, row := range standing {
		if answer := answers[row.TP]; answer.Known && answer.N < row.End.N {
			stable[row.TP] = answer.N
		} else if last, open := t.stable[row.TP]; open && !answer.Known {
			stable[row.TP] = last // no answer is not the end of a transaction
		}
	}
	t.checkedAt, t.stable = time.Now(), stable
}

// lastStableOffsets asks once for each partition. It does not ask a leader that has just
// failed to give the plain end.
func (c *Client) lastStableOffsets(leaders layout, rows []group.PartitionOffsets, retries []time.Duration) map[group.TP]group.Offset {
	answers := map[group.TP]group.Offset{}
	var asked []*group.PartitionOffsets
	for _, row := range rows {
		if _, twice := answers[row.TP]; row.End.Known && !twice {
			answers[row.TP], asked = group.Offset{}, append(asked, &group.PartitionOffsets{TP: row.TP})
		}
	}
	c.fillLogs(asked, leaders, logQuery{isolation: sarama.ReadCommitted, patience: leaderPatience, retries: retries})
	for _, row := range asked {
		answers[row.TP] = row.End
	}
	return answers
}
