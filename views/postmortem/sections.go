package postmortem

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"partiscope/kafka/group"
)

func (w writer) findingList() {
	if len(w.findings) == 0 {
		return
	}
	w.section("Findings", func() {
		for _, s := range w.findings.inOrder() {
			w.section(sentence(s.longest.last.Title), func() { w.finding(s) })
		}
	})
}

func (w writer) finding(s *spells) {
	l := s.longest
	stood := fmt.Sprintf("at %s and last held at %s", w.at(l.raised.Since), w.at(l.lastAt))
	if s.count > 1 {
		stood = fmt.Sprintf("%s from %s on, and held for %s in all. The longest spell began %s", times(s.count), w.at(s.firstAt), length(s.earlier+s.latest.length()), stood)
	}
	standing := slices.ContainsFunc(w.Findings, func(f group.Finding) bool { return f.Kind == l.raised.Kind })
	w.note("This was raised %s.%s", stood, when(standing, " It had not cleared by the end."))
	var items []string
	// Over a short spell, the evidence at its start says nothing more.
	if l.last.Evidence != l.raised.Evidence && l.length() >= 30*time.Second {
		items = append(items, "Evidence at "+w.at(l.raised.Since)+": "+sentence(l.raised.Evidence))
	}
	w.add(block{Items: append(items, "Evidence at "+w.at(l.lastAt)+": "+sentence(l.last.Evidence), "Advice: "+l.last.Advice)})
}

func (w writer) rebalanceTable() {
	if len(w.rebalances) == 0 {
		return
	}
	var rows [][]string
	for _, r := range heaviest(w.rebalances, maxRebalances, func(r *group.Rebalance) time.Duration { return r.Paused(w.end) + w.took(r) }) {
		about := when(r.Estimated, "≈")
		took, paused, moved := about+length(w.took(r)), about+partitionSeconds(r.Paused(w.end)), number(r.Moved)
		if !r.Settled {
			took, paused, moved = took+" so far", paused+" so far", unknown
		}
		if !w.timed(r) {
			took, paused = "seen in part", unknown
		}
		rows = append(rows, []string{
			strconv.Itoa(r.Number), w.at(r.Start), sentence(r.Trigger()), when(len(w.protocols) > 1, protocolName(r.Protocol, r.Assignor)), took,
			when(w.Consumes(), number(r.Revoked)), ifAny(r.Lost), when(w.Consumes(), moved), when(w.Consumes(), paused), ifAny(r.Duplicates),
			when(w.heldUp(r), name(r.WaitedFor)+" ("+about+length(r.Waited)+")"),
		})
	}
	w.section("Rebalances", func() {
		w.table([]column{
			{"No.", numeric}, {"Began", instant}, {"Trigger", prose}, {"Protocol", prose}, {"Took", numeric}, {"Revoked", numeric},
			{"Lost", numeric}, {"Moved", numeric}, {"Paused", numeric}, {"Duplicates", numeric}, {"Waited for", prose},
		}, rows)
		if len(rows) < len(w.rebalances) {
			w.note("These are the %d costliest of %s rebalances. The summary counts them all.", len(rows), number(len(w.rebalances)))
		}
	})
}

func (w writer) incidentTable() {
	if len(w.incidents) == 0 {
		return
	}
	var rows [][]string
	for _, e := range w.incidents[:min(len(w.incidents), maxEvents)] {
		e.Group = "" // the heading names it
		rows = append(rows, []string{w.at(e.At.Duration()), sentence(e.String())})
	}
	w.section("Other events", func() {
		w.table([]column{{"Time", instant}, {"Event", prose}}, rows)
		if len(rows) < len(w.incidents) {
			w.note("These are the first %d of %s.", len(rows), number(len(w.incidents)))
		}
	})
}

func (w writer) lagTable() {
	if len(w.lags.peaks) == 0 {
		return
	}
	peaks := slices.SortedFunc(maps.Values(w.lags.peaks), func(a, b peak) int { return cmp.Or(cmp.Compare(b.lag, a.lag), a.Compare(b.TP)) })
	var rows [][]string
	for _, p := range peaks[:min(len(peaks), maxLagging)] {
		last := unknown
		if row := w.Row(p.TP); row != nil && row.Lag().Known {
			last = number(row.Lag().N)
		}
		rows = append(rows, []string{name(p.Name()), number(p.lag), w.at(p.at), name(p.owner), last})
	}
	w.section("Partitions with the most lag", func() {
		w.table([]column{{"Partition", prose}, {"Peak lag", numeric}, {"At", instant}, {"Owner then", prose}, {"Last reading", numeric}}, rows)
	})
}

func (w writer) memberTable() {
	all := w.roster.entries
	if len(all) == 0 {
		return
	}
	var rows [][]string
	for _, e := range heaviest(all, maxMembers, func(e *entry) int { return e.joins + e.leaves }) {
		m := e.latest
		lastSeen := w.at(e.to)
		if present(m) && slices.Contains(w.Members, m) {
			lastSeen = "to the end"
		}
		rows = append(rows, []string{
			name(e.label), when(!m.Local, name(m.ClientID)), name(m.InstanceID), name(e.host),
			w.at(e.from), lastSeen, number(e.joins), number(e.leaves),
		})
	}
	w.section("Members", func() {
		w.table([]column{
			{"Member", prose}, {"Client id", prose}, {"Instance id", prose}, {"Host", prose},
			{"First seen", instant}, {"Last seen", instant}, {"Joins", numeric}, {"Departures", numeric},
		}, rows)
		if len(rows) < len(all) {
			w.note("These are the %d of %s members that came and went the most.", len(rows), number(len(all)))
		}
	})
}

func (w writer) ownershipTable() {
	if len(w.timeline.tracks) == 0 {
		return
	}
	last := w.roster.ownership(w.Group, w.end)
	first := cmp.Or(w.roster.first, &ownership{})
	holders := slices.DeleteFunc(slices.Clone(w.roster.entries), func(e *entry) bool { return first.held[e] == nil && last.held[e] == nil })
	change := func(e *entry) int {
		return max(first.held[e].Len()-last.held[e].Len(), last.held[e].Len()-first.held[e].Len())
	}
	var rows [][]string
	for _, e := range heaviest(holders, maxMembers, change) {
		rows = append(rows, []string{name(e.label), when(w.roster.first != nil, holding(first.held[e])), holding(last.held[e])})
	}
	if first.unowned.Len()+last.unowned.Len() > 0 {
		rows = append(rows, []string{"No owner", partitionList(first.unowned), partitionList(last.unowned)})
	}
	w.section("Ownership", func() {
		w.table([]column{{"Member", prose}, {"When first settled, " + w.at(first.at), prose}, {"When last seen, " + w.at(w.PolledAt), prose}}, rows)
		if !w.OwnersKnown() {
			w.note("The group was rebalancing when last seen, and these are the owners from before that.")
		} else if w.Open() != nil {
			w.note("The group was rebalancing when last seen.")
		}
		if len(holders) > maxMembers {
			w.note("These are the %d of %s members whose share changed the most.", maxMembers, number(len(holders)))
		}
	})
}

func holding(partitions group.Partitions) string {
	if partitions == nil {
		return "not a member"
	}
	return cmp.Or(partitionList(partitions), "nothing")
}

func (w writer) outageTable() {
	all := w.outages.list(w.end, w.Setup.Interval)
	if len(all) == 0 {
		return
	}
	var rows [][]string
	for _, o := range heaviest(all, maxOutages, func(o outage) time.Duration { return o.To - o.From }) {
		to, missing := w.at(o.To), "the group"
		if o.open {
			to = "the end"
		}
		if o.offsetsOnly {
			missing = "offsets"
		}
		rows = append(rows, []string{w.at(o.From), to, length(o.To - o.From), missing, cmp.Or(sentence(o.failure), "none recorded")})
	}
	w.section("When the broker did not answer", func() {
		w.table([]column{{"From", instant}, {"To", instant}, {"For", numeric}, {"Asked about", prose}, {"Error", prose}}, rows)
		if len(rows) < len(all) {
			w.note("These are the %d longest of %s.", len(rows), number(len(all)))
		}
	})
}
