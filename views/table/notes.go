package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// MemberNote says what is unusual about a member, or is empty.
func MemberNote(d *group.Description, m *input.PolledMember) string {
	if m.Thread != nil && d.OwnersKnown() {
		return threadNote(d, m)
	}
	var notes []string
	misassigned := d.Misassigned(m)
	if m.Pattern != "" || d.Idle(m) || len(misassigned) > 0 {
		notes = append(notes, subscription(d, m))
	}
	switch {
	case len(misassigned) > 0:
		notes = append(notes, "holds "+assignment(misassigned)+" without subscribing")
	case m.Epoch == input.EpochAway:
		notes = append(notes, "away")
	case d.Idle(m):
		notes = append(notes, "idle")
	case d.OwnersKnown() && m.Assigned.Len() == 0:
		notes = append(notes, "waiting for "+text.Count(m.Target.Len(), "partition"))
	}
	return text.Join("; ", notes...)
}

// subscription is all that the broker says of what a member asked for.
func subscription(d *group.Description, m *input.PolledMember) string {
	var wanted []string
	for _, topic := range m.Topics {
		wanted = append(wanted, topic+text.If(d.Lacks(topic), " (not found, or not allowed)"))
	}
	if m.Pattern != "" {
		wanted = append(wanted, "the pattern "+m.Pattern)
	}
	if len(wanted) == 0 {
		// A classic member's bytes may be of a form that cannot be read, and
		// Kafka keeps no subscription for a member that is away.
		return text.If(d.Protocol == input.Consumer && m.Epoch != input.EpochAway, "the broker lists no subscription")
	}
	return "subscribes to " + strings.Join(wanted, ", ")
}

func uncommitted(u group.Uncommitted) string {
	return text.If(u.Records > 0, fmt.Sprintf("%s on %s with no commit",
		text.Count(u.Records, "record"), text.Count(u.Partitions, "partition")))
}

// remarks are the lines of a summary about subscriptions and holders.
func remarks(d *group.Description) (lines []string) {
	shared, misassigned, patterns := d.SharedCount(), 0, map[string]int{}
	for i := range d.Members {
		if len(d.Misassigned(&d.Members[i])) > 0 {
			misassigned++
		}
		if pattern := d.Members[i].Pattern; pattern != "" {
			patterns[pattern]++
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		lines = append(lines, fmt.Sprintf("Subscribed to by %s: the pattern %s", text.Count(patterns[pattern], "member"), pattern))
		if d.PatternGetsNothing(pattern) {
			lines = append(lines, "It matches no assigned topic. "+group.WholeNamesOnly)
		}
	}
	if shared > 0 && d.Type() != input.TypeShare {
		lines = append(lines, fmt.Sprintf("The assignor gave %s to several members, and each may process the same messages.",
			text.Count(shared, "partition")))
	}
	if misassigned > 0 {
		lines = append(lines, fmt.Sprintf("%s got partitions without subscribing. Do two applications share this group.id?",
			text.Count(misassigned, "member")))
	}
	return lines
}
