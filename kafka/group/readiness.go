package group

import (
	"time"

	"partiscope/kafka/input"
)

// This file has what a gate for deploys needs to know beyond the picture.

// PollAsked is when the newest description of the group was asked for, or zero.
func (g *Group) PollAsked() time.Duration {
	if g.lastPoll == nil {
		return 0
	}
	return g.lastPoll.Asked
}

// OffsetsAsked is when the newest reading of offsets was asked for, or zero.
func (g *Group) OffsetsAsked() time.Duration { return g.readings.slots[g.readings.newest].asked }

// Missing reports whether the row is only a commit that has outlived its partition.
func (r *Partition) Missing() bool {
	return r.Problem == input.ProblemNoTopic || r.Problem == input.ProblemNoPartition
}
