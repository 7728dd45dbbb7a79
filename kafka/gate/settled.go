package gate

import (
	"fmt"
	"slices"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// whyUnsettled says what the group has yet to finish, or is empty. The broker's
// Stable is not enough: it says so between the rounds of a cooperative rebalance.
func whyUnsettled(g *group.Group) string {
	members := listed(g)
	if len(members) == 0 {
		if g.State != input.StateEmpty && g.State != input.StateDead {
			return "the broker says " + g.State
		}
		return ""
	}
	if away := labels(members, func(m *group.Member) bool { return m.Phase == group.Away }); len(away) > 0 {
		return text.Names(away, "static members") + text.Agree(len(away), " is", " are") + " away"
	}
	// Each of these tasks has yet to move, which takes another rebalance.
	if warming := labels(members, func(m *group.Member) bool { return m.Thread.Assigned().Warmup.Len() > 0 }); len(warming) > 0 {
		return text.Names(warming, "members") + text.Agree(len(warming), " is", " are") + " warming up tasks"
	}
	open := g.Open()
	if open != nil && len(open.Blockers) > 0 {
		return "a rebalance is waiting for " + text.Names(labels(open.Blockers, func(*group.Member) bool { return true }), "members")
	}
	if g.State == input.StateStable && g.Consumes() {
		if unowned := whyUnowned(g); unowned != "" {
			return unowned
		}
	}
	switch {
	case open != nil:
		return "a rebalance is under way"
	case g.State != input.StateStable:
		return "the broker says " + g.State
	}
	return ""
}

// whyUnowned tells of the partitions that should have an owner, or is empty.
func whyUnowned(g *group.Group) string {
	rows := readRows(g)
	var unowned []string
	for _, row := range rows {
		if len(row.Holders()) == 0 && !row.Missing() {
			unowned = append(unowned, row.Name())
		}
	}
	switch {
	case len(unowned) > 0:
		return text.Names(unowned, "partitions") + text.Agree(len(unowned), " has", " have") + " no owner"
	case !slices.ContainsFunc(rows, func(row *group.Partition) bool { return len(row.Holders()) > 0 }):
		return "no member has a partition: the topics may not exist"
	}
	return ""
}

// readRows leaves out the commits on topics that no member reads any longer. A
// group with no members, or with members that show no topics, may read them all.
func readRows(g *group.Group) []*group.Partition {
	read, subscribes := map[string]bool{}, false
	for _, m := range listed(g) {
		subscribes = subscribes || m.Pattern != ""
		for _, topic := range m.Topics {
			read[topic] = true
		}
	}
	for _, row := range g.Partitions {
		if len(row.Holders()) > 0 || row.Target != nil { // a pattern names no topics
			read[row.Topic] = true
		}
	}
	if len(read) == 0 && !subscribes {
		return g.Partitions
	}
	return slices.DeleteFunc(slices.Clone(g.Partitions), func(row *group.Partition) bool { return !read[row.Topic] })
}

// silentMembers tells of the members that a finding names as silent, or is empty.
func silentMembers(g *group.Group) string {
	silent := labels(listed(g), func(m *group.Member) bool { return m.Stalled && m.Phase != group.Away })
	if len(silent) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s silent: dead, restarting or hung", text.Names(silent, "members"), text.Agree(len(silent), "is", "are"))
}

func labels(members []*group.Member, want func(*group.Member) bool) (picked []string) {
	for _, m := range members {
		if want(m) {
			picked = append(picked, m.Label)
		}
	}
	return picked
}
