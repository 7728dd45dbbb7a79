package views

import (
	"cmp"
	"slices"

	"partiscope/kafka/group"
	"partiscope/views/internal/format"
	"partiscope/views/internal/ui"
	"partiscope/views/report"
)

// Picker is the list of a cluster's groups, to choose one from. It is for programs that draw
// a watch.Directory: partiscope itself shows a FleetList.
type Picker struct {
	Broker string
	// Listings are those that pass the filter, out of Total.
	Listings []group.Listing
	Total    int
	Loaded   bool
	Problem  string
	Cursor   int
}

// FilterListings keeps the groups whose name, state or protocol has the filter.
func FilterListings(listings []group.Listing, filter string) []group.Listing {
	filter = normalise(filter)
	return slices.DeleteFunc(slices.Clone(listings), func(l group.Listing) bool {
		return !contains(l.Name, filter) && !contains(l.State, filter) && !contains(listedProtocol(l), filter)
	})
}

func listedProtocol(l group.Listing) string {
	if !group.Consumes(l.ProtocolType) {
		return l.ProtocolType
	}
	return cmp.Or(format.Protocol(l.Protocol, l.Assignor), l.Type)
}

func pickerScreen(s *screen, w, h int) ui.Block {
	p, t := s.Picker, s.Theme
	shown := format.Count(p.Total, "group")
	if len(p.Listings) < p.Total {
		shown = "/" + ui.Clip(s.Lens.Filter, 20) + ": " + format.Number(len(p.Listings)) + " of " + shown
	}
	list, foot := listingsPanel(s), t.warn.Of(p.Problem)
	switch {
	case !p.Loaded:
		list, shown = s.notice("groups", "asking the brokers…"), ""
	case p.Total == 0 && p.Problem == "":
		list = s.notice("groups", "no groups, or none that you may see")
	case len(p.Listings) == 0 && p.Total > 0:
		list = s.notice("groups", "no group matches")
	case p.Problem == "":
		foot = t.dim.Of(cmp.Or(p.Listings[p.Cursor].Problem, report.GroupName(p.Listings[p.Cursor].Name)))
	}
	list.note = shown
	return ui.Stack(
		ui.Text(w, ui.Line{ui.Bold.Of("Choose a group to watch")}, withFacts(ui.Line{t.dim.Of(format.Broker(p.Broker))}, w, t.dim, "read-only")),
		s.framed(list, w, h-7, false), ui.Blank(w, 1), ui.Text(w, ui.Paragraph(foot, w)...).Fit(3), keyHints(s, w))
}

func listingsPanel(s *screen) panel {
	t, all, highest := s.Theme, s.Picker.Listings, int64(leastLagScale)
	for _, l := range all {
		highest = max(highest, l.Lag.Sum)
	}
	table := ui.Table{Count: len(all), InView: s.Picker.Cursor, Heading: t.dim, Cursor: t.cursor, Columns: []ui.Column{
		{Title: "group", Width: 18, Grow: true},
		{Title: "state", Width: 12, Grow: true, Optional: 1},
		{Title: "protocol", Width: 18, Optional: 2},
		{Title: "members", Width: 7, Right: true},
		{Title: "lag", Width: 10, Right: true},
	}}
	table.Bar = func(i, w int) ui.Span { return t.chart.Of(bar(float64(all[i].Lag.Sum), float64(highest), w)) }
	table.Row = func(i int) (ui.Line, any) {
		l := all[i]
		state := t.warn.Of(l.State)
		switch {
		case l.Problem != "" && !l.MembersKnown:
			state.Text = "unreadable"
		case l.State == group.StateStable:
			state.Style = t.calm
		case l.State == group.StateEmpty || l.State == group.StateDead:
			state.Style = t.dim
		}
		members := format.Offset(group.Offset{N: int64(l.Members), Known: l.MembersKnown})
		return ui.Line{
			ui.Plain.Of(report.GroupName(l.Name)), state, t.dim.Of(listedProtocol(l)), ui.Plain.Of(members), ui.Plain.Of(format.Total(l.Lag, 10)),
		}, ListIndex(i)
	}
	return panel{title: "groups", draw: table.Render}
}
