package group

import (
	"maps"
	"slices"
)

// AtRest reports whether no group is in the middle of a change. A Prologue is
// exact only then.
func (s *State) AtRest() bool {
	moving := func(m *Member) bool {
		counting := m.PollDeadline > 0 || m.Expired && m.Phase == Active
		return counting || m.Phase != Active && !m.Silent() && (m.Phase != Gone || m.listed)
	}
	return !slices.ContainsFunc(s.AllGroups(), func(g *Group) bool {
		return g.Open() != nil || g.lastPoll != nil && g.lastPoll.Asked < g.lastReportAt || slices.ContainsFunc(g.Members, moving)
	})
}

// Prologue returns inputs that take a new State to the picture that s has now,
// without its past, so that the inputs after s can follow them.
func (s *State) Prologue() []Input {
	var inputs []Input
	if s.Fleet != nil {
		inputs = s.Fleet.prologue()
	}
	for _, g := range s.Groups {
		setup := g.Setup
		setup.Replaces = ""
		inputs = append(inputs, Input{Setup: &setup})
	}
	for _, g := range s.Groups {
		inputs = append(inputs, g.prologue()...)
	}
	if s.Logs != nil {
		inputs = append(inputs, Input{Offsets: &Offsets{Partitions: s.Logs}})
	}
	for _, r := range s.Readers {
		reading := &Reading{Reader: r.Name}
		for _, tp := range slices.SortedFunc(maps.Keys(r.Next), TP.Compare) {
			reading.Positions = append(reading.Positions, Position{tp, r.Next[tp]})
		}
		inputs = append(inputs, Input{Reading: reading})
	}
	if s.Cue != nil {
		inputs = append(inputs, Input{Cue: s.Cue})
	}
	for i := range inputs {
		inputs[i].At = s.Now
	}
	return inputs
}

func (g *Group) prologue() (inputs []Input) {
	present := without(g.Members, func(m *Member) bool { return m.Phase == Gone })
	outsiders := without(present, func(m *Member) bool { return m.Local })
	// Outsiders are adopted only by a first poll that comes before any report.
	if g.lastPoll != nil && len(outsiders) > 0 && len(outsiders) < len(present) {
		inputs = append(inputs, Input{Poll: g.pollOf(outsiders)})
	}
	for _, m := range present {
		if m.Local {
			inputs = append(inputs, g.reportsOf(m)...)
		}
	}
	if g.lastPoll != nil {
		inputs = append(inputs, Input{Poll: g.pollOf(present)})
	}
	inputs = append(inputs, g.wirePrologue()...)
	if g.OffsetsAt > 0 {
		offsets := &Offsets{Group: g.Name}
		for _, row := range g.Rows {
			offsets.Partitions = append(offsets.Partitions, PartitionOffsets{row.TP, row.Committed, row.Start, row.End, row.Problem, row.Share})
		}
		inputs = append(inputs, Input{Offsets: offsets})
	}
	if g.pollTrouble != "" {
		inputs = append(inputs, Input{Trouble: &Trouble{Group: g.Name, Text: g.pollTrouble}})
	}
	if g.offsetsTrouble != "" {
		inputs = append(inputs, Input{Trouble: &Trouble{Group: g.Name, Text: g.offsetsTrouble, Offsets: true}})
	}
	return inputs
}

// pollOf is the last poll with only these members, in their order, and with what
// earlier polls had told of the group.
func (g *Group) pollOf(members []*Member) *Poll {
	p := *g.lastPoll
	p.Asked, p.Protocol, p.ProtocolType, p.Assignor, p.Members = g.now(), g.Protocol, g.ProtocolType, g.Assignor, nil
	polled := map[string]PolledMember{}
	for _, m := range g.lastPoll.Members {
		polled[m.ID] = m
	}
	for _, m := range members {
		if described, listed := polled[m.ID]; listed {
			p.Members = append(p.Members, described)
		}
	}
	return &p
}

// reportsOf is the shortest life that leaves an in-process member as it is.
func (g *Group) reportsOf(m *Member) (inputs []Input) {
	report := func(kind ReportKind, r Report) {
		r.Group, r.Member, r.Kind = g.Name, m.Label, kind
		inputs = append(inputs, Input{Report: &r})
	}
	session := m.Timing.Session
	if m.Phase == Killed && m.Deadline > 0 {
		session = m.Deadline - g.now()
	}
	report(ReportStarted, Report{
		InstanceID: m.InstanceID, Mode: m.Mode, RecordLock: m.Timing.RecordLock,
		Session: session, PollInterval: m.Timing.PollInterval, Heartbeat: m.Timing.Heartbeat, CommitInterval: m.Timing.CommitInterval,
	})
	if m.announced && (m.Phase != Joining || m.Owned() > 0) {
		report(ReportPresent, Report{Partitions: m.Partitions(), MemberID: m.ID, Generation: g.Generation})
	}
	switch {
	case m.Restarting && m.Phase != Killed:
		report(ReportRestarting, Report{})
	case m.Phase == Stopping || m.Phase == Away:
		report(ReportStopping, Report{})
	}
	if givenUp := without(m.Rows(), func(row *Row) bool { return !row.givenUp }); len(givenUp) > 0 && m.Phase != Killed && !m.returning {
		report(ReportRevoking, Report{Partitions: partitionsOf(givenUp)})
	}
	if m.Slow {
		report(ReportSlowed, Report{})
	}
	if m.Frozen {
		report(ReportFrozen, Report{})
	}
	if m.Stuck {
		report(ReportStuck, Report{Partitions: Partitions{m.StuckOn.Topic: {m.StuckOn.Partition}}, Offset: m.StuckOn.Offset})
	}
	if m.Overrunning {
		report(ReportOverrunning, Report{})
	}
	if m.Expired {
		report(ReportExpired, Report{})
	}
	switch m.Phase {
	case Away:
		report(ReportStopped, Report{})
	case Killed:
		report(ReportKilled, Report{})
	}
	return inputs
}
