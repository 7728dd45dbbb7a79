package group

import (
	"slices"
	"time"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

// This file gives the facts of a group to its verdict.Judge, and takes the
// verdicts back into the State.

// judged reports whether the group gets findings. In a playground they are what watch
// would say from the same polls, but a comparison has no room for them.
func (g *Group) judged() bool { return !g.state.Setup.Compare }

// Deploying returns the deploy under way in a watched group, if there is one.
func (g *Group) Deploying() (Deploy, bool) {
	d, underWay := g.judge.Deploying()
	return deployOf(d), underWay && g.state.Setup.Watching()
}

// Migrating tells how many members of a KIP-848 group are still classic, if any is.
func (g *Group) Migrating() (Migration, bool) {
	m := Migration{Members: g.judge.Headcount()}
	for _, member := range g.Members {
		if member.listed && member.Protocol == input.Classic {
			m.Classic++
		}
	}
	return m, g.Protocol == input.Consumer && m.Classic > 0
}

// SelfAssigned reports whether commits advance although the group has no
// members. Flink, Spark and users of assign() work that way.
func (g *Group) SelfAssigned() bool { return g.judge.SelfAssigned() }

// CommitsMissed reports whether a member's commits stand still now, even if not yet for long enough to be a finding.
func (g *Group) CommitsMissed() bool { return g.judge.CommitsMissed() }

// Predates reports whether a finding's symptom was there at the first look, and so may be older.
func (g *Group) Predates(f Finding) bool {
	return g.state.Setup.Watching() && f.Onset.Duration() <= g.judge.FirstSeen()
}

// key is how the judge knows a member, and zero for none.
func (m *Member) key() int {
	if m == nil {
		return 0
	}
	return m.Arrival + 1
}

func (g *Group) describeToJudge(p *input.Poll) {
	described := verdict.Group{
		State: g.State, StateSince: g.StateSince, KIP848: g.Protocol.HandsOver(), Epoch: p.Epoch, Assignor: g.Assignor,
		Eager: g.Eager(), Consumes: g.Consumes() && g.Protocol != input.ShareProtocol, Rebalancing: g.Open() != nil || g.unpublished != nil, Unchanged: g.askedBefore, Spent: g.spent,
		Share: g.Protocol == input.ShareProtocol, Streams: g.Protocol == input.StreamsProtocol,
	}
	switch {
	case p.Protocol != input.Classic || p.Quiet():
	case p.State == input.StatePreparing:
		described.Stage = verdict.Joining
	default:
		described.Stage = verdict.Syncing
	}
	described.Members = make([]verdict.Member, 0, len(p.Members))
	for _, m := range g.Members {
		if !m.listed {
			continue
		}
		member := verdict.Member{
			Key: m.key(), Label: m.Label, ID: m.ID, ClientID: m.ClientID, InstanceID: m.InstanceID, Host: m.Host,
			Topics: m.Topics, Pattern: m.Pattern, Epoch: m.Epoch, Away: m.Phase == Away, Idle: m.Idle(),
		}
		if m.Local { // its reports run ahead of the polls, and would make two restarts of one
			member.ID, member.Away = m.listedID, m.Epoch == input.EpochAway
		}
		if open := g.Open(); open != nil && described.KIP848 {
			if since, awaited := open.blocking[m]; awaited {
				member.Awaited = g.now() - since
			}
		}
		described.Members = append(described.Members, member)
	}
	g.judge.Describe(g.now(), described)
	g.describedBusy = described.Rebalancing
}

func known(o input.Offset) int64 {
	if !o.Known {
		return verdict.Unknown
	}
	return o.N
}

// review has the judge look at a reading, and tells what came of it.
func (g *Group) review(o *input.Offsets, asked time.Duration) {
	stable := make(map[input.TopicPartition]int64, len(o.Stable))
	for _, p := range o.Stable {
		stable[p.TopicPartition] = p.Offset
	}
	outcome := g.judge.Read(asked, g.now(), func(yield func(verdict.Reading) bool) {
		for _, row := range g.Partitions {
			reading := verdict.Reading{
				TopicPartition: row.TopicPartition, Committed: known(row.reached()), Start: known(row.Start), End: known(row.End), Stable: verdict.Unknown,
				Owner: row.Owner.key(), Sharers: len(row.Sharers), Unsubscribed: row.Unsubscribed,
			}
			if g.Protocol == input.ShareProtocol && !row.Committed.Known {
				reading.End = verdict.Unknown // it will begin where share.auto.offset.reset says
			}
			reading.Inflow, _ = row.progress.inflow()
			if offset, open := stable[row.TopicPartition]; open {
				reading.Stable = offset
			}
			if !yield(reading) {
				return
			}
		}
	})
	if !g.state.Setup.Watching() {
		g.tellFindings(outcome, g.judge.Findings()) // the members report the rest themselves
		return
	}
	for _, m := range g.Members {
		m.StalledSince, m.Stalled = g.judge.Silent(m.key())
	}
	for _, silence := range outcome.Silences {
		g.noteSilence(silence)
	}
	g.emitJumps(outcome.Jumps)
	g.tellFindings(outcome, g.judge.Findings())
	for _, d := range outcome.Deployed {
		g.emitDeploy(d)
	}
}

// tellFindings emits what has changed, and keeps the findings that stand.
func (g *Group) tellFindings(outcome verdict.Outcome, standing []verdict.Finding) {
	before := g.Findings
	wasTold := func(f verdict.Finding) bool {
		return slices.ContainsFunc(before, func(old Finding) bool { return old.ID == f.ID })
	}
	// In a playground, members that come and go or stand idle are the user's own doing.
	worthTelling := func(f verdict.Finding) bool {
		return g.state.Setup.Watching() || wasTold(f) || f.Cause != "" && f.Kind != verdict.NoOwner
	}
	for _, f := range outcome.Cleared {
		if wasTold(f) {
			g.emitNow(Event{Type: EventCleared, Finding: &Finding{
				ID: f.ID, Kind: f.Kind, Cause: f.Cause, Title: f.Title, Onset: text.Seconds(f.Onset),
			}})
		}
	}
	for _, f := range outcome.Raised {
		if worthTelling(f) {
			g.emitNow(Event{Type: EventFinding, Finding: new(findingOf(f))})
		}
	}
	g.Findings = nil
	for _, f := range standing {
		if worthTelling(f) {
			g.Findings = append(g.Findings, findingOf(f))
		}
	}
}

func (g *Group) clearFindings() { g.tellFindings(verdict.Outcome{Cleared: g.judge.Findings()}, nil) }

// emitNow tells an event about the whole group.
func (g *Group) emitNow(e Event) {
	e.Group = g.Name
	g.state.emit(e)
}

func (g *Group) emitDeploy(d verdict.Deploy) {
	deploy := deployOf(d)
	g.Deploys = keepLast(append(g.Deploys, deploy), keptMarks)
	g.emitNow(Event{Type: EventDeploy, Deploy: &deploy, Source: Inferred})
}

// noteMigration tells each time that the number of classic members has changed.
func (g *Group) noteMigration() {
	now, underWay := g.Migrating()
	members, _ := g.Headcount()
	if now.Classic != g.stillClassic && (underWay || g.Protocol == input.Consumer && members > 0) {
		g.emitNow(Event{Type: EventMigration, Migration: &now})
	}
	if g.stillClassic = 0; underWay {
		g.stillClassic = now.Classic
	}
}

// emitJumps tells of the commits that were moved, by topic and direction.
func (g *Group) emitJumps(jumps []verdict.Jump) {
	var events []Event
	for _, jump := range jumps {
		kind := EventLeapt
		if jump.To < jump.From {
			kind = EventRewound
		}
		at := slices.IndexFunc(events, func(e Event) bool { return e.Type == kind && e.Topic == jump.Topic })
		if at < 0 {
			at, events = len(events), append(events, Event{Type: kind, Topic: jump.Topic, Source: Inferred})
		}
		e := &events[at]
		e.Partitions, e.Offsets = append(e.Partitions, jump.Partition), append(e.Offsets, jump.To)
		e.Messages += max(jump.To-jump.From, jump.From-jump.To)
	}
	for _, e := range events {
		g.emitNow(e)
	}
}

// noteSilence puts right what was taken for granted while a silent member was
// still listed: the timeline, and the rebalance that its leaving set off.
func (g *Group) noteSilence(silence verdict.Silence) {
	var m *Member
	var rows []*Partition
	for _, tp := range silence.Partitions {
		if row := g.rows[tp]; row != nil {
			if owner := row.redrawAsSilent(silence.Member, silence.Likely, silence.Until); owner != nil {
				m, rows = owner, append(rows, row)
			}
		}
	}
	if m == nil {
		return
	}
	why := CauseHung
	switch {
	case silence.Closed:
		why = CauseClosed
	case silence.Crashed:
		why = CauseCrashed
	case silence.Restarted:
		why = CauseRestarted
	case silence.Away:
		why = CauseTimedOut
	}
	if last := g.Last(); last != nil && !silence.Restarted {
		last.noteSilence(m, why, silence)
	}
	partitions := partitionsOf(rows)
	for _, topic := range partitions.Topics() {
		g.emitFor(m, Event{
			Type: EventSilence, Reason: string(why), Silent: text.Seconds(silence.Until - silence.Likely),
			Topic: topic, Partitions: partitions[topic], Source: Inferred,
		})
	}
}

// redrawAsSilent marks a member's last time as the owner as silent from one moment
// until another, and returns that member if it was the owner.
func (r *Partition) redrawAsSilent(key int, from, until time.Duration) *Member {
	for i, span := range slices.Backward(r.Spans) {
		if span.Owner.key() != key || span.From >= until {
			continue
		}
		last := i == len(r.Spans)-1
		if span.Stalled || !last && r.Spans[i+1].From <= from {
			return span.Owner // it is drawn as unread already
		}
		redrawn := []Span{{From: max(from, span.From), Owner: span.Owner, Stalled: true}}
		if last || r.Spans[i+1].From > until {
			redrawn = append(redrawn, Span{From: until, Owner: span.Owner})
		}
		r.Spans = keepLast(slices.Insert(r.Spans, i+1, redrawn...), keptSpans)
		return span.Owner
	}
	return nil
}
