package group

import (
	"slices"

	"partiscope/kafka/input"
)

// This file counts the messages that are a playground group's to process. The producer's
// own count will not do: it takes in other topics, and what came before the group began.

// origin is the offset at which a group's part of a partition begins.
type origin struct {
	input.Offset
	// sure is set once the group has committed, processed or skipped there. Until then
	// the origin is the end of the log when the partition was first held.
	sure bool
}

func (o *origin) reach(offset int64) {
	if !o.sure || offset < o.N {
		*o = origin{input.Known(offset), true}
	}
}

// noteOrigin takes the offsets that have just been read.
func (r *Partition) noteOrigin() {
	switch {
	case r.Committed.Known:
		r.origin.reach(r.Committed.N)
	case !r.origin.Known && r.Owner != nil:
		r.origin.Offset = r.End
	}
}

// Sent counts the messages in the group's partitions from where it began to read them.
// Once it has caught up, that is what it has processed or skipped, less the duplicates.
func (g *Group) Sent() (n int64) {
	for _, row := range g.Partitions {
		if row.origin.Known {
			n += max(row.End.N, row.processed, row.origin.N) - row.origin.N
		}
	}
	return n
}

// SentTo counts the messages that the topics have been sent, as far as their logs have been seen.
func (s *State) SentTo(topics []string) (n int64) {
	for _, log := range s.Logs {
		if slices.Contains(topics, log.Topic) {
			n += log.End.N
		}
	}
	return n
}
