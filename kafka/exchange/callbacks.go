package exchange

import "partiscope/kafka/input"

// ApplyReport puts a tapped member's callback among its messages.
func (t *Tracker) ApplyReport(r *input.Report) {
	if len(t.clients) == 0 {
		return
	}
	m := t.group.Member(r.Member)
	p := t.byMember[m]
	if p == nil {
		return
	}
	facts, e := m.Facts(), entry{at: t.group.Now(), change: r.Partitions}
	switch r.Kind {
	case input.ReportRevoking:
		if e.role = roleRevokesSome; facts.Presence == Stopping {
			e.role = roleRevokesToStop
		} else if p.protocol == input.Classic && (facts.Eager || input.Eager(input.Classic, t.assignor)) {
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
		if p.Awaits = ""; facts.Presence == Away && p.protocol == input.Classic && !p.left {
			e.role = roleStopsStatic
		}
	case input.ReportKilled:
		e.role, p.Awaits = roleKilled, ""
	case input.ReportFrozen:
		e.role = roleFrozen
	case input.ReportStuck:
		e.role = roleStuck
	case input.ReportOverrunning:
		e.role = roleOverruns
	case input.ReportExpired:
		e.role, e.timeout, p.Awaits = roleExpired, facts.PollInterval, ""
	case input.ReportThawed, input.ReportReleased:
		if facts.Presence != Stopping && facts.Presence != Killed && !facts.Hung {
			e.role = roleThawed
		}
	}
	if e.role != roleNone {
		t.addEntry(p, e)
	}
}
