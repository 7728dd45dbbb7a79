package views

import (
	"cmp"
	"slices"

	"partiscope/kafka/group"
	"partiscope/views/report"
)

// Picker is the list of a cluster's groups, to choose one from.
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
	return cmp.Or(protocolName(l.Protocol, l.Assignor, group.Eager(l.Protocol, l.Assignor)), l.Type)
}

func (s *screen) picker(a area) {
	p, t := s.Picker, s.Theme
	a.spans(0, 0, span{"Choose a group to watch", t.strong})
	facts(a, a.spans(0, 1, span{brokerName(p.Broker), t.dim}), 1, t.dim, "read-only")
	s.rule(a.rows(2, 1), "")
	shown := count(p.Total, "group")
	if len(p.Listings) < p.Total {
		shown = "/" + clip(s.Lens.Filter, 20) + ": " + number(len(p.Listings)) + " of " + shown
	}
	if p.Loaded {
		a.right(2, span{" " + shown, t.text})
	}
	s.keyHints(a.rows(a.h-1, 1))
	s.rule(a.rows(a.h-4, 1), "")
	switch foot := a.rows(a.h-3, 2); {
	case s.Prompt != nil:
		s.prompt(foot.rows(0, 1))
	case p.Problem != "":
		for y, line := range wrap(p.Problem, foot.w) {
			foot.spans(0, y, span{line, t.warn})
		}
	case len(p.Listings) > 0:
		chosen := p.Listings[p.Cursor]
		foot.spans(0, 0, span{cmp.Or(chosen.Problem, report.GroupName(chosen.Name)), t.dim})
	}

	body := a.rows(3, a.h-7)
	switch {
	case !p.Loaded:
		body.centre(body.h/2, "asking the brokers…", t.dim)
	case p.Total == 0 && p.Problem == "":
		body.centre(body.h/2, "no groups, or none that you may see", t.dim)
	case len(p.Listings) == 0 && p.Total > 0:
		body.centre(body.h/2, "no group matches", t.dim)
	default:
		s.listings(body)
	}
}

func (s *screen) listings(a area) {
	t := s.Theme
	list, cursor := page(s, a, s.Picker.Listings, s.Picker.Cursor, 1)
	s.table(a, []column{
		{title: "group", width: 18, grow: true},
		{title: "state", width: 12, optional: 1},
		{title: "protocol", width: 18, optional: 2},
		{title: "members", width: 7, right: true},
		{title: "lag", width: 10, right: true},
	}, len(list), cursor, func(i int) []span {
		l := list[i]
		state := span{l.State, t.warn}
		switch {
		case l.Problem != "" && !l.MembersKnown:
			state.text = "unreadable"
		case l.State == group.StateStable:
			state.style = t.calm
		case l.State == group.StateEmpty || l.State == group.StateDead:
			state.style = t.dim
		}
		members := offset(group.Offset{N: int64(l.Members), Known: l.MembersKnown})
		return []span{{report.GroupName(l.Name), t.text}, state, {listedProtocol(l), t.dim}, {members, t.text}, {total(l.Lag, 10), t.text}}
	})
}
