package group

import "slices"

// infer works out from a reply what the members that report nothing have given
// up and been given. In-process members speak for themselves.
func (g *Group) infer(p *Poll, seen []sighting, membersChanged bool) {
	if p.Protocol == Consumer {
		g.aim(seen)
	}
	outsiders := without(seen, func(s sighting) bool { return s.Local })
	if p.Protocol == Classic && !p.quiet() {
		g.stopEagerWorld(outsiders)
		return
	}
	var moving []sighting
	for _, s := range outsiders {
		if !g.holdsExactly(s.Member, s.polled.Assigned) || s.Phase != Active || s.Epoch == EpochAway {
			moving = append(moving, s)
		}
	}
	// An eager group revokes everything even when no poll caught it doing so.
	reassigned := p.Asked > g.lastReportAt && slices.ContainsFunc(moving, func(s sighting) bool { return s.Phase == Active })
	if g.Eager() && (membersChanged || reassigned) {
		g.stopEagerWorld(outsiders)
		moving = outsiders
	}
	for _, s := range moving {
		g.inferRevoked(s, p)
	}
	for _, s := range moving {
		g.inferAssigned(s, p)
	}
}

func (g *Group) stopEagerWorld(outsiders []sighting) {
	if !g.Eager() {
		return
	}
	for _, s := range outsiders {
		if s.Phase == Active {
			g.begin()
			g.revokeAtOnce(s.Member, s.Rows())
			g.setPhase(s.Member, Waiting)
		}
	}
}

func (g *Group) inferRevoked(s sighting, p *Poll) {
	kept := map[*Row]bool{}
	for _, row := range g.rowsOf(s.polled.Assigned) {
		kept[row] = true
	}
	dropped := without(s.Rows(), func(row *Row) bool { return kept[row] })
	if len(dropped) == 0 {
		return
	}
	g.begin()
	g.revoke(s.Member, dropped, Inferred)
	// Under KIP-848 a partition leaves the assignment when the member is asked
	// for it. Only the member's epoch catching up shows that it has let go.
	if p.Protocol == Classic || !s.Behind {
		g.release(s.Member, dropped)
	}
}

func (g *Group) inferAssigned(s sighting, p *Poll) {
	if s.Epoch == EpochAway {
		if s.Phase != Away {
			g.revoke(s.Member, s.Rows(), Inferred)
			g.goSilent(s.Member, Away, Inferred)
		}
		return
	}
	// A slow reply never overrides a newer callback.
	rows := without(g.rowsOf(s.polled.Assigned), func(row *Row) bool { return row.reportedAt > p.Asked })
	g.assign(s.Member, rows, Inferred)
	if s.releasing() {
		g.setPhase(s.Member, Revoking)
	} else {
		g.setPhase(s.Member, Active)
	}
}

// aim points each partition that KIP-848 is moving at its target.
func (g *Group) aim(seen []sighting) {
	for _, row := range g.Rows {
		row.Target = nil
	}
	for _, s := range seen {
		s.incoming = 0
		for topic, numbers := range s.polled.Target {
			for _, number := range numbers {
				if row := g.row(TP{topic, number}); !s.SameAs(row.Owner) && s.Phase != Gone {
					row.Target = s.Member
					s.incoming++
				}
			}
		}
	}
}

// holdsExactly reports whether m holds these partitions and no others.
func (g *Group) holdsExactly(m *Member, partitions Partitions) bool {
	for topic, numbers := range partitions {
		for _, number := range numbers {
			if row := g.rows[TP{topic, number}]; row == nil || row.Owner != m {
				return false
			}
		}
	}
	return len(m.rows) == partitions.Len()
}
