package exchange

import "partiscope/kafka/input"

// ApplyReport adds a local member's callback to the current exchange, if the member's connections
// are tapped.
func (t *Tracker) ApplyReport(r *input.Report) {
	if len(t.clients) == 0 {
		return
	}
	m := t.group.Member(r.Member)
	c := t.byMember[m]
	if c == nil {
		return
	}
	facts, e := m.Facts(), entry{at: t.group.Now(), change: r.Partitions}
	switch r.Kind {
	case input.ReportRevoking:
		if e.role = roleRevokesSome; facts.Presence == Stopping {
			e.role = roleRevokesToStop
		} else if c.protocol == input.Classic && (facts.Eager || input.Eager(input.Classic, t.assignor)) {
			// In a rolling restart a member can be eager under a cooperative assignor.
			e.role = roleRevokesAll
		}
	case input.ReportRevoked:
		e.role = roleRevoked
	case input.ReportAssigned:
		if r.Partitions.Len() > 0 {
			e.role = roleStarts
		}
	case input.ReportLost:
		e.role = roleLost
	case input.ReportStopping, input.ReportRestarting:
		if facts.Presence == Stopping {
			e.role = roleStopping
		}
	case input.ReportStopped:
		if c.Awaits = ""; facts.Presence == Away && c.protocol == input.Classic && !c.left {
			e.role = roleStopsStatic
		}
	case input.ReportKilled:
		e.role, c.Awaits = roleKilled, ""
	case input.ReportFrozen:
		e.role = roleFrozen
	case input.ReportStuck:
		e.role = roleStuck
	case input.ReportOverrunning:
		e.role = roleOverruns
	case input.ReportExpired:
		e.role, e.timeout, c.Awaits = roleExpired, facts.PollInterval, ""
	case input.ReportThawed, input.ReportReleased:
		if facts.Presence != Stopping && facts.Presence != Killed && !facts.Hung {
			e.role = roleThawed
		}
	}
	if e.role != roleNone {
		t.addEntry(c, e)
	}
}
