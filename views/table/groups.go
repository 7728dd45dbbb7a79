package table

import (
	"fmt"
	"strconv"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/text"
)

// Groups is the table of a cluster's groups.
func Groups(listings []group.ListingDetail) string {
	type listing = group.ListingDetail
	return render(listings, []column[listing]{
		{"GROUP", func(l listing) string { return GroupName(l.Name) }},
		{"STATE", func(l listing) string { return l.State }},
		{"PROTOCOL", func(l listing) string { return kind(l.Type, l.ProtocolType) }},
		{"ASSIGNOR", func(l listing) string { return l.Assignor }},
		{"MEMBERS", func(l listing) string { return text.If(l.MembersKnown, number(l.Members)) }},
		{"LAG", func(l listing) string { return offset(l.TotalLag()) }},
	}, func(l listing) string {
		partial := fmt.Sprintf("lag of %d of %s unknown", l.Lag.Unknown, text.Count(l.Lag.Unknown+l.Lag.Counted, "partition"))
		return text.Join("; ",
			l.Problem, text.If(l.Problem == "" && l.Lag.Partial(), partial), uncommitted(l.Uncommitted),
			text.If(strings.HasPrefix(l.Name, "-") && l.Name != missing, "name it with --group=NAME"),
			text.If(l.Name == "", `name it as '""'`),
		)
	})
}

// GroupName quotes a name that could not be read off a screen and typed again:
// one that is empty, has spaces at an end, or needs escapes. The commands take a
// name in this form too.
func GroupName(name string) string {
	// Printable lets an emoji's joiner through, which nobody could see to type.
	needsEscapes := text.Printable(name) != name || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) })
	if name == "" || name == missing || strings.TrimSpace(name) != name || needsEscapes {
		return strconv.QuoteToGraphic(name)
	}
	return name
}
