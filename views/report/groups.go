package report

import (
	"fmt"

	"partiscope/kafka/group"
)

// Groups is the table of a cluster's groups.
func Groups(listings []group.Listing) string {
	return table(listings, []column[group.Listing]{
		{"GROUP", func(l group.Listing) string { return l.Name }},
		{"STATE", func(l group.Listing) string { return l.State }},
		{"PROTOCOL", func(l group.Listing) string { return kind(l.Type, l.ProtocolType) }},
		{"ASSIGNOR", func(l group.Listing) string { return l.Assignor }},
		{"MEMBERS", func(l group.Listing) string { return when(l.MembersKnown, number(l.Members)) }},
		{"LAG", func(l group.Listing) string { return offset(l.Lag.Value()) }},
	}, func(l group.Listing) string {
		if l.Problem == "" && l.Lag.Partial() {
			return fmt.Sprintf("lag of %d of %s unknown", l.Lag.Unknown, group.Count(l.Lag.Unknown+l.Lag.Counted, "partition"))
		}
		return l.Problem
	})
}
