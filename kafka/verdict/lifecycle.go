package verdict

import (
	"cmp"
	"slices"
	"time"

	"partiscope/kafka/input"
)

// leastLife is how long a finding stands as it was told, unless there is worse or surer news.
const leastLife = 5 * time.Second

// lifecycle moves each fault from pending to firing to resolved. One fault shows several symptoms in
// turn, and keeps its id through them all. It never gets milder.
type lifecycle struct {
	// pendingSince is when each rule began to hold, or zero.
	pendingSince [len(rules)]time.Duration
	firing       []firing
	lastID       int
}

// firing is a finding that has been told, with what the next claims are compared with.
type firing struct {
	Finding
	rule, step        int
	slots             []int
	wholeGroup        bool
	claimedAt, toldAt time.Duration
}

func (l *lifecycle) review(s *symptoms) (raised, cleared []Finding) {
	claims := evaluate(s)
	for i, c := range claims {
		l.pendingSince[i] = cmp.Or(l.pendingSince[i], s.now)
		if c == nil {
			l.pendingSince[i] = 0
		} else if s.now-l.pendingSince[i] < rules[i].holdFor {
			claims[i] = nil
		}
	}
	var taken []int // the ids of the findings that a claim has gone to
	for i, c := range claims {
		if c == nil {
			continue
		}
		f := l.continuedBy(i, &claims, taken)
		if f == nil {
			l.lastID++
			l.firing = append(l.firing, firing{Finding: Finding{ID: l.lastID, Raised: s.now, Onset: c.onset}, rule: i})
			f = &l.firing[len(l.firing)-1]
		}
		taken = append(taken, f.ID)
		if f.update(s, i, c) {
			raised = append(raised, f.Finding)
		}
	}
	l.firing = slices.DeleteFunc(l.firing, func(f firing) bool {
		resolved := !slices.Contains(taken, f.ID) && f.resolved(s, &claims)
		if resolved {
			cleared = append(cleared, f.Finding)
		}
		return resolved
	})
	return raised, cleared
}

// continuedBy finds the finding that a rule's claim is a later look at: the rule's own, or else one
// about the same fault whose rule no longer holds.
func (l *lifecycle) continuedBy(rule int, claims *[len(rules)]*claim, taken []int) *firing {
	at := slices.IndexFunc(l.firing, func(f firing) bool { return f.rule == rule })
	if at < 0 {
		at = slices.IndexFunc(l.firing, func(f firing) bool {
			return claims[f.rule] == nil && !slices.Contains(taken, f.ID) && f.sameFault(rule, claims[rule])
		})
	}
	if at < 0 {
		return nil
	}
	return &l.firing[at]
}

// stopsWork reports whether the kind means stalled consumption. One fault shows several such in turn.
func (k Kind) stopsWork() bool {
	return slices.Contains([]Kind{Storm, StuckRebalance, NoOwner, Stalled, Coordinator, LogChanged, CommitsLost, Fenced}, k)
}

func (f *firing) sameFault(rule int, c *claim) bool {
	if kind := rules[rule].kind; !kind.stopsWork() || !f.Kind.stopsWork() {
		return kind == f.Kind
	}
	if f.wholeGroup || c.wholeGroup || sharesSlot(f.slots, c.members) {
		return true
	}
	about := make(map[input.TopicPartition]bool, len(c.partitions))
	for _, p := range slices.Concat(c.partitions, c.bystanders) {
		about[p.TopicPartition] = true
	}
	return slices.ContainsFunc(f.Affected, func(p input.Position) bool { return about[p.TopicPartition] })
}

// update takes a claim, and reports whether the finding is to be told again.
func (f *firing) update(s *symptoms, rule int, c *claim) (news bool) {
	r, before := &rules[rule], *f
	if rule > f.rule && s.now-f.claimedAt < max(leastLife, rules[f.rule].keepFor) && r.cause != MemberSilent {
		return false // a vaguer account waits to see whether the last one comes back
	}
	if rule != f.rule {
		f.step = 0
	}
	f.rule, f.step, f.slots, f.wholeGroup, f.claimedAt = rule, max(f.step, c.step), slotsOf(c.members), c.wholeGroup, s.now
	f.Kind, f.Cause, f.Severity, f.Onset = r.kind, r.cause, max(f.Severity, c.severity), min(f.Onset, c.onset)
	f.Words, f.Suspects, f.Affected = r.word(s, c), c.suspects(), make([]input.Position, len(c.partitions))
	for i, p := range c.partitions {
		f.Affected[i] = input.Position{TopicPartition: p.TopicPartition, Offset: p.Committed}
	}
	f.Affected = append(f.Affected, c.gone...)
	sameSuspect := func(a, b Member) bool { return a.Label == b.Label }
	news = f.rule != before.rule || f.Severity != before.Severity || f.step > before.step || !slices.EqualFunc(f.Suspects, before.Suspects, sameSuspect)
	if moved := f.movedFrom(before.Affected); moved && !news && s.now-f.toldAt < leastLife {
		f.Finding = before.Finding
	} else if news = news || moved; news {
		f.toldAt = s.now
	}
	return news
}

// movedFrom reports whether the partitions have changed in a way that is worth telling. That they
// recover one by one is not, unless the finding is there to point at one.
func (f *firing) movedFrom(before []input.Position) bool {
	if f.Cause == StuckMessage {
		return !slices.Equal(f.Affected, before)
	}
	if f.Cause == HotPartition && len(f.Affected) < len(before) {
		return true
	}
	known := make(map[input.TopicPartition]bool, len(before))
	for _, p := range before {
		known[p.TopicPartition] = true
	}
	return slices.ContainsFunc(f.Affected, func(p input.Position) bool { return !known[p.TopicPartition] })
}

// suspects lists each accused process once.
func (c *claim) suspects() (suspects []Member) {
	for i, m := range c.members {
		same := func(other *member) bool { return other.slot == m.slot && other.identity() == m.identity() }
		if c.accuses && !slices.ContainsFunc(c.members[:i], same) {
			suspects = append(suspects, m.Member)
		}
	}
	return suspects
}

// resolved reports whether a finding that no claim has gone to is over, or has become part of another.
func (f *firing) resolved(s *symptoms, claims *[len(rules)]*claim) bool {
	r := &rules[f.rule]
	if s.now-f.toldAt < leastLife || s.now-f.claimedAt < r.keepFor {
		return false
	}
	for i, c := range claims {
		if c != nil && rules[i].is != 0 && rules[i].is != aDropout && f.sameFault(i, c) && (!f.wholeGroup || c.wholeGroup) {
			return true
		}
	}
	affected := s.named(f.Affected)
	if r.kind.stopsWork() {
		if slices.ContainsFunc(affected, (*partition).onTrial) || f.wholeGroup && slices.ContainsFunc(s.noted, (*partition).onTrial) {
			return false
		}
		affected = where(affected, func(p *partition) bool { return p.moves == 0 || p.movedAt <= f.claimedAt })
	}
	return r.over == nil || r.over(s, affected)
}

func (l *lifecycle) findings() []Finding {
	findings := make([]Finding, len(l.firing))
	for i, f := range l.firing {
		findings[i] = f.Finding
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Or(int(b.Severity-a.Severity), a.ID-b.ID) })
	return findings
}

// suspects reports whether a member is accused, or has a fault that its silence is a part of.
func (l *lifecycle) suspects(m *member) bool {
	return slices.ContainsFunc(l.firing, func(f firing) bool { return len(f.Suspects) > 0 && slices.Contains(f.slots, m.slot) })
}
