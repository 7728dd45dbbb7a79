package gate

import (
	"maps"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
)

// joins finds, from one poll to the next, the members that must have spoken to
// the coordinator in between.
type joins struct {
	// after has, by member id, a moment after which the member joined or took up an epoch.
	after map[string]time.Duration

	// These are of the last poll.
	asked    time.Duration
	protocol input.Protocol
	epochs   map[string]int32
	// stableAt is when a classic group was last asked for and found between
	// rebalances, and rebalanced tells that one has begun since.
	stableAt   time.Duration
	rebalanced bool
}

// observe takes the newest poll, and reports whether the members or their epochs changed.
func (j *joins) observe(g *group.Group) (changed bool) {
	members, epochs := listed(g), map[string]int32{}
	for _, m := range members {
		epochs[m.ID] = m.Epoch
	}
	first := j.epochs == nil
	changed = first || !maps.Equal(epochs, j.epochs)
	if first {
		j.after = map[string]time.Duration{}
	}
	// A coordinator that converts a group gives new epochs to dead members too.
	converted := g.Protocol != j.protocol
	if converted {
		j.stableAt = 0
	}
	for _, m := range members {
		before, known := j.epochs[m.ID]
		tookUpEpoch := !converted && m.Epoch > before
		if !first && (!known || tookUpEpoch) {
			j.after[m.ID] = j.asked
		}
		// Only a static member can arrive with no rebalance.
		j.rebalanced = j.rebalanced || !known && m.InstanceID == ""
	}
	if g.Protocol == input.Classic {
		j.observeClassic(g, members, len(epochs) < len(j.epochs))
	}
	maps.DeleteFunc(j.after, func(id string, _ time.Duration) bool {
		_, stays := epochs[id]
		return !stays
	})
	j.asked, j.protocol, j.epochs = g.PollAsked(), g.Protocol, epochs
	return changed
}

// observeClassic credits those that came through a rebalance. The coordinator removes
// every member that does not join again, except the static ones.
func (j *joins) observeClassic(g *group.Group, members []*group.Member, someoneLeft bool) {
	if g.State != input.StateStable && len(members) > 0 {
		j.rebalanced = true
		return
	}
	for _, m := range members {
		if (j.rebalanced || someoneLeft) && j.stableAt > 0 && m.InstanceID == "" {
			j.after[m.ID] = max(j.after[m.ID], j.stableAt)
		}
	}
	j.stableAt, j.rebalanced = g.PollAsked(), false
}
