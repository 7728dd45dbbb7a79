package report

import (
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// This file has what a report says of what became of a playground's messages.

// ranShare reports whether the group was a playground's share group at any time.
func (c *chapter) ranShare() bool {
	return c.Setup.Shares() || !c.Setup.Watching() &&
		slices.ContainsFunc(c.rebalances, func(r *group.Rebalance) bool { return r.Protocol == input.ShareProtocol })
}

// groupNoun is what the groups of a report are called in its title.
func groupNoun(writers []chapterWriter) string {
	shares := func(w chapterWriter) bool { return w.Protocol == input.ShareProtocol }
	switch {
	case !slices.ContainsFunc(writers, func(w chapterWriter) bool { return shares(w) || w.ranShare() }):
		return "Consumer group"
	case slices.ContainsFunc(writers, func(w chapterWriter) bool { return !shares(w) || len(w.protocols) > 1 }):
		return "Group"
	}
	return "Share group"
}

// deliverySummary tells what became of its records.
func (w summaryWriter) deliverySummary() string {
	if !w.ranShare() || w.Processed == 0 {
		return ""
	}
	phrase := "No record was delivered again."
	if w.Redelivered > 0 {
		phrase = "Records were delivered again " + text.Times(int(w.Redelivered)) + ", and the highest delivery count was " + text.Number(int(w.MostDeliveries)) + "."
	}
	return phrase + " Of " + text.Count(w.Processed, "message") + " processed, " + text.Number(w.OutOfOrder) + " came before an earlier one."
}

// skipSummary tells of a playground's resets, and of the messages that were left undone or out of order.
func (w summaryWriter) skipSummary() string {
	return text.Join(" ",
		text.If(w.resets > 0, "Its offsets were reset "+text.Times(w.resets)+"."),
		text.If(w.Skipped > 0, "The group went past "+text.Count(w.Skipped, "message")+" that nobody processed."),
		text.If(w.OutOfOrder > 0 && !w.ranShare(), "Members processed "+text.Count(w.OutOfOrder, "message")+" before an earlier one of the same key."))
}

const shareCaveat = "A share consumer has no callbacks, so who held which partition comes from polls, and a share group's rebalances are estimates, " +
	"marked ≈. Its members reported each record and its delivery count. A partition is paused only while it has no holder."
