package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file finds commits that stand, and tells of those that no cause explains.

const (
	// provenAfter is when a standstill stops being put down to a slow commit
	// interval that has yet to be seen. With no commit at all in the group, it is
	// provenAloneAfter.
	provenAfter      = 150 * time.Second
	provenAloneAfter = 6 * time.Minute
	// starvedAfter is how long a busy owner may leave one partition waiting.
	starvedAfter = 10 * time.Minute
	// transactionAfter is above the stock transaction.timeout.ms.
	transactionAfter = 75 * time.Second
)

// quietFor is how long a member has had work and committed nothing, on the clock.
func (r *review) quietFor(m *member) time.Duration {
	from := r.clock
	for _, p := range r.held[m.Key] {
		if p.pressing() && !r.explained[p] {
			from = min(from, p.heldWaiting())
		}
	}
	return r.clock - max(from, m.committedClock)
}

// batchTime is how long the member may need for the batch that it has in hand.
// After a burst, one poll can take far longer than any before it. A batch is at most
// pollRecords, at the member's best recent speed, and gets half as long again.
func (r *review) batchTime(m *member) time.Duration {
	speed := cmp.Or(m.pace.speed(), r.speed)
	if speed == 0 && m.batch >= pollRecords/2 {
		return unknownPatience
	}
	return min(pollInterval, secondsOf(min(m.batch, pollRecords), max(speed, m.pace.lastSprint()))*3/2)
}

// noteStandstills marks the members that are silent, and the owners under which
// each partition has stood.
func (r *review) noteStandstills() {
	r.forgetIdleOwners()
	for _, m := range r.members {
		held, quiet := r.held[m.Key], r.quietFor(m)
		m.named = false
		if quiet <= cmp.Or(m.pace.usual(), r.usual, unknownPatience)+time.Second {
			m.batch = totalLag(held)
		}
		wasSilent := m.silent
		m.silent = quiet > 0 && (wasSilent || quiet >= r.patience(m) && (m.Away || quiet >= r.batchTime(m)))
		if m.silent && !wasSilent {
			m.silentSince = max(m.committedAt, m.arrivedAt, earliestWait(where(held, (*partition).pressing)))
		}
		for _, p := range held {
			if !p.pressing() || r.explained[p] {
				continue
			}
			if m.silent && (len(p.failures) == 0 || !r.mayBeRestoring(m)) {
				p.fail(m, false, true)
			} else if !m.silent && r.passedOver(p, m) {
				p.fail(m, false, false)
			}
		}
	}
}

// forgetIdleOwners holds it against no partition that it first stood under a newcomer
// that has handed it on, and so was not hung, and has never committed any other either.
func (r *review) forgetIdleOwners() {
	for _, p := range r.partitions {
		if len(p.failures) == 0 || p.role != unconcerned {
			continue
		}
		f := p.failures[0]
		if m := r.byKey[f.key]; m != nil && m.arrivedAt == f.arrivedAt && !m.adopted && !m.committed && p.tenure.member != m.Key {
			p.failures = slices.Delete(p.failures, 0, 1)
		}
	}
}

// passedOver reports whether an owner goes on committing, but not this partition.
// One with a backlog elsewhere does that for long: Java drains a fetch at a time.
func (r *review) passedOver(p *partition, m *member) bool {
	patience := max(r.patience(m), p.longestWait*3/2)
	if p.commits < 2 && len(p.failures) == 0 {
		patience = max(patience, unknownPatience)
	}
	from := p.heldWaiting()
	if p.growth.since != 0 || r.clock-from < starvedAfter {
		from = max(from, m.busyClock)
	}
	return r.clock-from >= patience && m.committedClock-from >= patience/2
}

// stoodFor is how long the commit has stood, with an estimate of the time before
// the first look.
func (r *review) stoodFor(p *partition) time.Duration { return r.now - p.wait.at + p.headStart() }

func (r *review) transactions() {
	blocked := r.unexplained(func(p *partition) bool {
		return !p.Unsubscribed && p.blocked() && r.now-p.blockedAt >= transactionAfter
	})
	if len(blocked) == 0 {
		return
	}
	p := slices.MinFunc(blocked, func(a, b *partition) int { return cmp.Compare(a.blockedAt, b.blockedAt) })
	r.raise(Finding{
		Kind: Stalled, Cause: OpenTransaction, Severity: Warning, Onset: p.blockedAt,
		Title: "An open transaction holds up " + partitionNames(blocked),
		Evidence: fmt.Sprintf("The commit of %s has stood for %s at the last stable offset, %d, with %s beyond it. "+
			"A read_committed consumer can go no further.", p.Name(), text.Length(r.now-p.blockedAt), p.Stable, text.Count(p.lag(), "record")),
		Advice: "Find the producer with kafka-transactions.sh describe-producers or find-hanging. " +
			"The consumers are not at fault, and go on when it commits, aborts or reaches its transaction.timeout.ms.",
	}, blocked)
}

// standstills tells of the commits that stand for no reason that can be singled out.
func (r *review) standstills() {
	standing := r.unexplained(func(p *partition) bool {
		m := r.byKey[p.tenure.member]
		switch {
		case !p.waiting() || p.Unsubscribed || r.churning || p.orphaned && (len(r.members) == 0 || len(p.failures) == 0):
			return false
		case len(p.failures) == 1 && p.failures[0].brief:
			return false
		case len(p.failures) > 0:
			return r.now-p.wait.at >= leastPatience && !r.awaitsNextOwner(p)
		}
		return p.doubtful() && m != nil && r.clock-p.heldWaiting() >= max(unknownPatience, r.patience(m))
	})
	if len(standing) == 0 {
		return
	}
	worst := slices.MaxFunc(standing, func(a, b *partition) int {
		return cmp.Or(cmp.Compare(len(a.failures), len(b.failures)), cmp.Compare(b.wait.at, a.wait.at), cmp.Compare(a.lag(), b.lag()))
	})
	f := Finding{
		Kind: Stalled, Severity: r.standstillSeverity(worst), Onset: worst.wait.at,
		Title:    partitionsHave(standing) + " stalled",
		Evidence: r.standing(worst) + ".",
	}
	switch m := r.byKey[worst.tenure.member]; {
	case worst.doubtful():
		f.Evidence += " Nothing new has arrived there."
		f.Advice = "It may be harmless: the records may be aborted, or the consumer may have begun at the end. " +
			"Otherwise look for a message that cannot be processed."
	case r.allQuiet():
		if f.Severity > Info && r.beginOutage(f.Onset) && r.followOutage() {
			return
		}
		if f.Title, f.Advice = outageTitle, outageAdvice; f.Severity == Info {
			f.Title = "No commit has been seen yet"
			f.Advice = "The group may commit rarely, or keep its offsets elsewhere. If not, look for something that all members wait for."
		}
	case m != nil && !m.silent && m.committedAt > worst.wait.at && !worst.failures[len(worst.failures)-1].hung:
		f.Evidence += " Its owner, " + m.Label + ", commits its other partitions."
		f.Advice = "The message there may be failing and retried, or the application may have paused the partition, or commit it rarely. " +
			"If it stands under another owner too, it is the message."
	default:
		f.Evidence += " It has stood under " + failedLabels(worst) + "."
		f.Advice = "Its owner may be dead or hung, be stuck on a message, or commit rarely. If it stands under another owner too, it is the message."
	}
	r.raise(f, standing)
}

// standstillsFromBefore tells of commits that have not moved since the first look, under
// owners that cannot be called silent yet. A member that is working slowly through a
// backlog looks the same, so it is no warning.
func (r *review) standstillsFromBefore() {
	standing := r.unexplained(func(p *partition) bool {
		m := r.byKey[p.tenure.member]
		if m == nil || !m.adopted || m.committed || m.silent || r.churning || p.Unsubscribed || !p.pressing() || p.wait.earlier == 0 {
			return false
		}
		quiet, patience := r.clock-p.heldWaiting(), r.patience(m)
		return quiet >= patience || quiet >= leastPatience && r.stoodFor(p) >= max(patience, provenAfter)
	})
	if len(standing) == 0 {
		return
	}
	p := slices.MaxFunc(standing, func(a, b *partition) int { return cmp.Compare(r.stoodFor(a), r.stoodFor(b)) })
	f := Finding{
		Kind: Stalled, Severity: Info, Onset: p.wait.at,
		Title:    "No commit has been seen yet on " + partitionNames(standing),
		Evidence: r.standing(p) + ".",
		Advice: "Its owner may be working through a long batch, commit rarely, or be dead or hung. " +
			"It takes more time to tell which: keep watching, or read that owner's log.",
	}
	if p.headStart() > 0 {
		f.Evidence += " At the present rate, they took about " + text.Length(r.stoodFor(p)) + " to arrive."
	}
	r.raise(f, standing)
}

// awaitsNextOwner reports whether a partition that stood under one owner, and has
// not been told of, is passing to another that has not had its time yet.
func (r *review) awaitsNextOwner(p *partition) bool {
	told := slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Kind == Stalled && slices.Contains(f.Affected, p.TopicPartition) })
	m := r.byKey[p.tenure.member]
	return len(p.failures) == 1 && !told && (m == nil || m.Key != p.failures[0].key && !m.silent)
}

// mayBeRestoring reports whether a member is a Streams thread that has not committed
// since it was given a task. It does not until it has restored that task's state.
func (r *review) mayBeRestoring(m *member) bool {
	return r.streams() && m != nil && slices.ContainsFunc(r.held[m.Key], func(p *partition) bool {
		return p.tenure.at > max(p.movedAt, r.firstLook) && r.now-p.tenure.at < memory
	})
}

func (r *review) standstillSeverity(p *partition) Severity {
	m := r.byKey[p.tenure.member]
	paceKnown := p.commits >= 2 && r.usual > 0 || m != nil && m.silent && m.pace.usual() > 0
	proven := provenAfter
	if r.usual == 0 {
		proven = provenAloneAfter
	}
	if p.doubtful() || r.mayBeRestoring(m) || !paceKnown && len(p.failures) < 2 && r.stoodFor(p) < proven {
		return Info
	}
	return Warning
}

// standing says where a commit stands, and for how long it has.
func (r *review) standing(p *partition) string {
	length := text.Length(r.now - p.wait.at)
	if p.commits == 0 {
		length = "at least " + length
	}
	if p.Committed == Unknown {
		return fmt.Sprintf("%s has %s, and has had no commit for %s", p.Name(), text.Count(p.lag(), "record"), length)
	}
	return fmt.Sprintf("The commit of %s has stood at %d for %s, with %s waiting", p.Name(), p.Committed, length, text.Count(p.lag(), "message"))
}
