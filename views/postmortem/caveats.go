package postmortem

import (
	"slices"

	"partiscope/kafka/group"
)

// caveats say what the figures mean, and which are reported and which estimated.
func caveats(writers []writer) []string {
	someRebalance := func(is func(writer, *group.Rebalance) bool) bool {
		return slices.ContainsFunc(writers, func(w writer) bool {
			return slices.ContainsFunc(w.rebalances, func(r *group.Rebalance) bool { return is(w, r) })
		})
	}
	var items []string
	add := func(applies bool, text string) {
		if applies {
			items = append(items, text)
		}
	}
	setup := writers[0].Setup
	add(setup.Watching(), "The broker was asked about the group every "+length(setup.Interval)+" and for offsets every "+length(setup.OffsetsInterval)+
		". Members, assignments and offsets are its answers. Revocations, durations and pauses are estimated from them, and marked ≈. "+
		"Whatever was done and undone between two polls is missed, and so are messages processed twice.")
	add(!setup.Watching(), "The playground's members reported their own callbacks, so their times are measured. The group's state and its offsets come from polling the broker.")
	add(!setup.Watching() && someRebalance(func(_ writer, r *group.Rebalance) bool { return r.Estimated }),
		"Members from outside the playground were seen only through polls. Figures that involve them are estimates, marked ≈.")
	add(setup.Embedded, "The broker was the embedded one, not Apache Kafka.")
	add(someRebalance(func(_ writer, r *group.Rebalance) bool { return r.CausedBy(group.CauseVanished) }),
		"Polls cannot tell a clean leave from a crash or an eviction. A dead member looks like an owner until its session ends, so after a crash the real pause was longer than shown.")
	add(someRebalance(func(w writer, r *group.Rebalance) bool { return !w.timed(r) }),
		"A rebalance that was seen only in part began before the first poll, or met a gap of over a second between polls. Its times are unknown, and its counts may be too low.")
	add(someRebalance(func(w writer, r *group.Rebalance) bool { return opaque(r) && w.Consumes() }),
		"Whether members give up everything under this assignor is not known, so only the partitions that moved count as revoked, and the pause may have been far longer than shown.")
	add(someRebalance(func(_ writer, r *group.Rebalance) bool {
		return r.Estimated && !r.Eager && !opaque(r) && r.Moved > 0
	}), "An incremental handover that fell between two polls counts as no pause.")
	add(someRebalance(func(writer, *group.Rebalance) bool { return true }),
		"A rebalance runs from the first sign of change until the group has settled, so changes that overlap count as one. "+
			"Revoked partitions were given up, lost ones were taken from a member that never let go, and moved ones ended with another owner. "+
			"Paused is in partition-seconds: 3 partitions unread for 2 s make 6.")
	return append(items, "Lag is the end offset minus the committed offset, so it includes what was processed but not yet committed.")
}
