package group

import (
	"slices"

	"partiscope/kafka/input"
)

func (g *Group) applyReport(r *input.Report) {
	g.lastReportAt = g.now()
	if r.Kind == input.ReportStarted {
		g.started(r)
		return
	}
	m := g.Member(r.Member)
	if m == nil {
		return
	}
	rows := g.rowsOf(r.Partitions)
	for _, row := range rows {
		row.reportedAt = g.now()
	}
	switch r.Kind {
	case input.ReportAssigned:
		g.assigned(m, rows, r)
	case input.ReportPresent:
		g.present(m, rows, r)
	case input.ReportRevoking:
		g.revoking(m, rows)
	case input.ReportRevoked:
		g.revoked(m, rows)
	case input.ReportLost:
		if g.pollTrouble != "" {
			g.begin(causeBy(CauseCutOff, m))
		}
		g.lose(m, rows, Reported)
		if m.Phase != Stopping {
			g.setPhase(m, Joining)
		}
	case input.ReportStopping, input.ReportRestarting:
		g.stopping(m, r.Kind == input.ReportRestarting)
	case input.ReportStopped:
		g.stopped(m)
	case input.ReportKilled:
		g.killed(m)
	case input.ReportFailed:
		g.emitFor(m, Event{Type: EventFailed, Text: r.Error})
		g.state.Notice, g.state.NoticeAt = m.Label+" failed: "+r.Error, g.now()
		g.stopping(m, false)
	case input.ReportFrozen, input.ReportThawed:
		g.setFrozen(m, r.Kind == input.ReportFrozen)
	case input.ReportStuck:
		g.stuck(m, rows, r)
	case input.ReportOverrunning:
		g.setHung(m, &m.Overrunning, true)
	case input.ReportReleased:
		g.released(m)
	case input.ReportExpired:
		g.expired(m)
	case input.ReportCommitRefused:
		g.emitFor(m, Event{Type: EventCommitRefused, Reason: r.Error, Source: Reported})
	case input.ReportCommitAccepted:
		g.emitFor(m, Event{Type: EventCommitAccepted, Source: Reported})
	case input.ReportRedelivered:
		g.redelivered(m, rows, r)
	case input.ReportAckRefused:
		g.emitFor(m, Event{Type: EventAckRefused, Reason: r.Error, Source: Reported})
	case input.ReportRejoining:
		g.rejoining(m)
	case input.ReportSkipped, input.ReportDropped, input.ReportSkippedPoison:
		g.dropped(m, rows, r)
	case input.ReportSlowed:
		m.Slow = true
		g.emitFor(m, Event{Type: EventSlowed})
	case input.ReportSpedUp:
		m.Slow = false
		g.emitFor(m, Event{Type: EventSpedUp})
	}
	g.noteWaits()
}

func (g *Group) started(r *input.Report) {
	old := g.Member(r.Member)
	timing := Timing{PollInterval: r.PollInterval, Session: r.Session, Heartbeat: r.Heartbeat, CommitInterval: r.CommitInterval, RecordLock: r.RecordLock}
	if old != nil && old.Phase == Away && old.InstanceID == r.InstanceID {
		old.Restarting, old.returning, old.Expired, old.Mode, old.Timing = false, true, false, r.Mode, timing
		old.StartedAt = g.now()
		g.setPhase(old, Joining)
		return
	}
	m := &Member{
		Label: r.Member, ClientID: r.Member, InstanceID: r.InstanceID, Local: true,
		Arrival: g.arrivalOf(r.Member), Mode: r.Mode, Timing: timing, StartedAt: g.now(),
	}
	if old != nil {
		old.Restarting = false
		if old.Phase == Gone && !old.listed {
			g.Members = without(g.Members, func(other *Member) bool { return other == old })
		}
	}
	g.addMember(m)
}

func (g *Group) assigned(m *Member, rows []*Partition, r *input.Report) {
	g.Generation = max(g.Generation, r.Generation)
	if r.MemberID != m.ID {
		for _, other := range g.Members {
			if other.ID == r.MemberID {
				other.ID = "" // a poll had guessed wrong between two lives of one name
			}
		}
		m.ID = r.MemberID
	}
	m.reportedID = g.now()
	if m.knownSince == 0 {
		m.knownSince = g.now()
	}
	g.succeed(m)
	if m.returning {
		g.returned(m, Reported)
	}
	g.announce(m, Reported)
	g.assign(m, rows, Reported)
	// What was kept for it and not given back has gone to others.
	g.lose(m, without(m.OwnedPartitions(), func(row *Partition) bool { return row.Holding != Silent }), Inferred)
	if m.Phase != Stopping && !m.releasing() {
		g.setPhase(m, Active)
	}
	if open := g.Open(); open != nil {
		open.End = g.now()
	}
}

// present takes a member as having been in the group all along.
func (g *Group) present(m *Member, rows []*Partition, r *input.Report) {
	g.Generation = max(g.Generation, r.Generation)
	m.ID, m.reportedID, m.knownSince, m.announced = r.MemberID, g.now(), g.now(), true
	g.setPhase(m, Active)
	for _, row := range rows {
		if g.Protocol == input.ShareProtocol {
			g.seat(row, append(row.Holders(), m))
		} else {
			g.hold(row, m, Owned)
		}
		row.Adopted = true
	}
	if len(rows) == 0 {
		g.emitFor(m, Event{Type: EventPresent, Source: Reported})
	}
	g.emitPartitions(EventPresent, m, rows, Reported)
}

// succeed deals with the killed self of a static member that has got into the
// group. A classic coordinator hands its place over at once. Under KIP-848 the
// place was free only because its session ended, even if no poll has shown that.
func (g *Group) succeed(m *Member) {
	old := g.predecessor(m)
	switch {
	case old == nil:
	case g.Protocol == input.Consumer:
		g.depart(old, CauseTimedOut, Inferred)
		g.lose(old, old.OwnedPartitions(), Inferred)
		g.setPhase(old, Gone)
	default:
		for _, row := range old.OwnedPartitions() {
			g.hold(row, m, Silent)
		}
		m.announced, m.returning = old.announced, old.announced
		g.Members = without(g.Members, func(other *Member) bool { return other == old })
	}
}

// predecessor is the killed member that still holds m's instance id, or nil.
func (g *Group) predecessor(m *Member) *Member {
	if m.InstanceID == "" {
		return nil
	}
	at := slices.IndexFunc(g.Members, func(old *Member) bool {
		return old != m && old.Phase == Killed && old.InstanceID == m.InstanceID
	})
	if at < 0 {
		return nil
	}
	return g.Members[at]
}

func (g *Group) returned(m *Member, source Source) {
	m.returning, m.Deadline, m.ReturnedAt = false, 0, g.now()
	g.expect(causeBy(CauseRestarted, m))
	g.emitFor(m, Event{Type: EventReturned, Source: source})
}

func (g *Group) revoking(m *Member, rows []*Partition) {
	if m.Phase == Evicted {
		return
	}
	if m.Phase != Stopping {
		// The revocation shows that whoever was joining has reached the broker.
		for _, other := range g.Members {
			if other.Phase == Joining && g.predecessor(other) == nil {
				g.announce(other, Reported)
			}
		}
		g.begin()
		g.setPhase(m, Revoking)
	}
	g.revoke(m, rows, Reported)
}

func (g *Group) revoked(m *Member, rows []*Partition) {
	if m.Phase == Stopping && m.InstanceID != "" {
		g.silence(m)
		return
	}
	g.release(m, rows)
	if m.Phase == Revoking {
		// In a rolling restart a member can be eager under a cooperative assignor.
		if g.Eager() || m.Mode == input.ModeEager {
			g.setPhase(m, Waiting)
		} else {
			g.setPhase(m, Active)
		}
	}
}

func (g *Group) stopping(m *Member, restart bool) {
	m.Restarting = restart
	if m.Silent() || m.Phase == Gone {
		return
	}
	g.setPhase(m, Stopping)
	if m.announced && m.InstanceID == "" && !m.Expired {
		g.begin(causeBy(CauseLeft, m))
	}
}

func (g *Group) stopped(m *Member) {
	m.clearFaults()
	if m.InstanceID != "" && m.announced {
		g.goSilent(m, Away, Reported)
		return
	}
	g.lose(m, m.OwnedPartitions(), Inferred)
	g.depart(m, CauseLeft, Reported)
	g.setPhase(m, Gone)
}

func (g *Group) killed(m *Member) {
	m.clearFaults()
	m.Restarting = false
	g.goSilent(m, Killed, Reported)
}

func (g *Group) goSilent(m *Member, phase Phase, source Source) {
	// The session runs from the last heartbeat. A KIP-848 member sends none once
	// it starts to leave, and Kafka does not count its goodbye as one.
	lastHeard := g.now()
	if g.Protocol.HasEpochs() && m.Phase == Stopping {
		lastHeard = m.Since
	}
	if m.Timing.Session > 0 && !m.Expired {
		m.Deadline = lastHeard + m.Timing.Session
	}
	g.setPhase(m, phase)
	g.silence(m)
	kind := EventKilled
	if phase == Away {
		kind = EventAway
	}
	g.emitFor(m, Event{Type: kind, Source: source})
	g.mark(m, kind)
}

func (g *Group) setFrozen(m *Member, frozen bool) {
	g.setHung(m, &m.Frozen, frozen)
	kind := EventThawed
	if frozen {
		kind = EventFrozen
	}
	g.emitFor(m, Event{Type: kind})
	if m.Phase != Stopping { // else the thaw is only a part of stopping
		g.mark(m, kind)
	}
}

func (m *Member) releasing() bool {
	for row := range m.rows {
		if row.Holding == Releasing {
			return true
		}
	}
	return false
}

// arrivalOf keeps an in-process member's place and colour through restarts and
// changes of mode.
func (g *Group) arrivalOf(label string) int {
	arrival, known := g.localArrivals[label]
	if !known {
		arrival = g.nextArrival()
		g.localArrivals[label] = arrival
	}
	return arrival
}
