package report

import (
	"slices"

	"partiscope/kafka/group"
	"partiscope/views/internal/format"
)

// This file has what a report says of what became of a playground's messages.

// ranShare reports whether the group was a playground's share group at any time.
func (c *chapter) ranShare() bool {
	return c.Setup.Shares() || !c.Setup.Watching() &&
		slices.ContainsFunc(c.rebalances, func(r *group.Rebalance) bool { return r.Protocol == group.ShareProtocol })
}

// groupNoun is what the groups of a report are called in its title.
func groupNoun(writers []writer) string {
	shares := func(w writer) bool { return w.Protocol == group.ShareProtocol }
	switch {
	case !slices.ContainsFunc(writers, func(w writer) bool { return shares(w) || w.ranShare() }):
		return "Consumer group"
	case slices.ContainsFunc(writers, func(w writer) bool { return !shares(w) || len(w.protocols) > 1 }):
		return "Group"
	}
	return "Share group"
}

// deliveryStory tells what became of its records.
func (w writer) deliveryStory() string {
	if !w.ranShare() || w.Processed == 0 {
		return ""
	}
	text := "No record was delivered again."
	if w.Redelivered > 0 {
		text = "Records were delivered again " + times(int(w.Redelivered)) + ", and the highest delivery count was " + group.Number(int(w.MostDeliveries)) + "."
	}
	return text + " Of " + group.Count(w.Processed, "message") + " processed, " + group.Number(w.OutOfOrder) + " came before an earlier one."
}

// skipStory tells of a playground's resets, and of the messages that were left undone or out of order.
func (w writer) skipStory() string {
	return format.Join(" ",
		when(w.resets > 0, "Its offsets were reset "+times(w.resets)+"."),
		when(w.Skipped > 0, "The group went past "+group.Count(w.Skipped, "message")+" that nobody processed."),
		when(w.OutOfOrder > 0 && !w.ranShare(), "Members processed "+group.Count(w.OutOfOrder, "message")+" before an earlier one of the same key."))
}

const shareCaveat = "A share consumer has no callbacks, so who held which partition comes from polls, and a share group's rebalances are estimates, " +
	"marked ≈. Its members reported each record and its delivery count. A partition is paused only while it has no holder."
