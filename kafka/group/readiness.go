package group

import "time"

// This file has what a gate for deploys needs to know beyond the picture.

// LateMembers are those of a watched group that have messages waiting and have missed
// their usual commit, each with how long it has been quiet. Most are only slow: it
// takes much longer for one to be found Stalled.
func (g *Group) LateMembers() map[*Member]time.Duration {
	byKey, late := g.judge.Late(), map[*Member]time.Duration{}
	for _, m := range g.Members {
		if quiet, is := byKey[m.key()]; is {
			late[m] = quiet
		}
	}
	return late
}

// OffsetsAsked is when the newest reading of offsets was asked for, or zero.
func (g *Group) OffsetsAsked() time.Duration { return g.readings.slots[g.readings.newest].asked }

// Missing reports whether the row is only a commit that has outlived its partition.
func (r *Row) Missing() bool { return r.Problem == ProblemNoTopic || r.Problem == ProblemNoPartition }

// The Problems of a partition that does not exist.
const (
	ProblemNoTopic     = "topic not found"
	ProblemNoPartition = "partition not found"
)
