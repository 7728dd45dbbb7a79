package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/text"
)

// This file tells of members that have stopped working, whether the broker still
// lists them or has dropped them.

const (
	// lingerFor is how long a member that hung stays under watch after its
	// partitions have moved on, in case it comes back to do the same.
	lingerFor = time.Minute
	// gravelySilent is longer than a stock session, so that no crash explains it.
	gravelySilent = time.Minute
)

// silentMembers lists those that evidence allows to be named as silent.
func (r *review) silentMembers() []*member {
	allQuiet := r.allQuiet()
	if r.untried() && r.working() > 1 && (allQuiet || !r.holds(Stalled, MemberSilent)) {
		return nil // the first to come is only the first to run out of time
	}
	return where(r.members, func(m *member) bool {
		if !m.silent || r.excused[m.seat] || r.inherited(m) {
			return false
		}
		proven := m.Away || m.pace.usual() > 0 || r.usual > 0 && slices.ContainsFunc(r.held[m.Key], func(p *partition) bool {
			return p.pressing() && (p.commits >= 2 || r.stoodFor(p) >= provenAfter)
		})
		// If the others went on without it for a while, it was the first.
		return proven && (!allQuiet || r.committedAt > m.silentSince+r.patience(m)/2)
	})
}

// inherited reports whether a member holds a partition that stood before it did.
// What is in that partition may be what has stopped it.
func (r *review) inherited(m *member) bool {
	work := where(r.held[m.Key], (*partition).pressing)
	if len(work) == 0 {
		return false
	}
	last := slices.MinFunc(work, func(a, b *partition) int { return cmp.Compare(r.stoodFor(a), r.stoodFor(b)) })
	return slices.ContainsFunc(work, func(p *partition) bool {
		return len(p.failures) > 0 && p.failures[0].seat != m.seat || p.commits == 0 && p.headStart() > 0 && r.stoodFirst(p, last)
	})
}

// recentDropouts lists the silent exits whose story is not over.
func (r *review) recentDropouts() (dropouts []*exit) {
	for i := range r.exits {
		e := &r.exits[i]
		failedElsewhere := func(p *partition) bool {
			return slices.ContainsFunc(p.failures, func(f failure) bool { return f.seat != e.seat })
		}
		// One whose finding has cleared, or turned to something else, is not brought up again.
		over := e.named && !slices.ContainsFunc(r.findings, func(f Finding) bool { return slices.Contains(f.seats, e.seat) })
		if !e.dropped || e.victim || over || r.excused[e.seat] || !e.crashed && slices.ContainsFunc(r.leftWaiting(e), failedElsewhere) {
			continue
		}
		// One that was never named is not accused until its partitions flow under
		// another owner, unless the length of its silence marks a crash, or it held a
		// rebalance up and was seen to have nothing in its hands that had stopped first.
		told := e.named || e.restarted || e.crashed && !r.staysAfterClosing() || e.heldUp >= stuckAfter && !e.unseen && !e.staggered && !e.inherited
		switch {
		case e.restarted && r.now-e.at > r.patience(&e.member):
			continue // the restart no longer explains what stands
		case e.resolvedAt == 0 && told, told && r.now == e.resolvedAt && len(e.waiting) == 0:
		case e.resolvedAt != 0 && !e.crashed && !e.restarted && r.lingers(e):
		default:
			continue
		}
		dropouts = append(dropouts, e)
	}
	return dropouts
}

// lingers reports whether a member that hung may yet do it again. One that is back
// stays under watch, and one whose seat another process fills well does not.
func (r *review) lingers(e *exit) bool {
	if e.returned || e.lookalike {
		return r.now-max(e.resolvedAt, e.succeededAt) < lingerFor
	}
	return r.now-e.resolvedAt < lingerFor/2 && !slices.ContainsFunc(r.members, func(m *member) bool { return m.seat == e.seat && m.pace.n > 0 })
}

func (r *review) silence() {
	silent, dropouts := r.silentMembers(), r.recentDropouts()
	if len(silent)+len(dropouts) == 0 {
		return
	}
	f := Finding{Kind: Stalled, Cause: MemberSilent, Severity: Warning, Onset: r.now}
	var affected []*partition
	for _, m := range silent {
		m.named = true
		f.accuse(m, m.silentSince)
		affected = append(affected, r.held[m.Key]...)
	}
	for _, e := range dropouts {
		e.named = true
		f.accuse(&e.member, e.stoppedAt)
		for _, tp := range e.held {
			if p := r.byTP[tp]; p != nil {
				affected = append(affected, p)
			}
		}
	}
	f.Onset = max(f.Onset, r.firstLook)
	if len(silent) > 0 {
		r.wordSilence(&f, silent)
	} else {
		r.wordDropouts(&f, dropouts)
	}
	if len(r.members) == 0 {
		f.Severity, f.Evidence = Critical, f.Evidence+" Nobody is left in the group."
		for _, p := range r.partitions {
			r.explained[p] = true
		}
	}
	r.raise(f, inOrder(affected))
}

func (f *Finding) accuse(m *member, since time.Duration) {
	if f.Onset = min(f.Onset, since); !slices.Contains(f.seats, m.seat) {
		f.Suspects, f.seats = append(f.Suspects, m.Member), append(f.seats, m.seat)
	}
}

func (r *review) wordSilence(f *Finding, silent []*member) {
	m := silent[0]
	held := r.held[m.Key]
	f.Title = memberNames(silent) + text.Agree(len(silent), " is", " are") + " silent"
	f.Evidence = fmt.Sprintf("%s has committed nothing for %s, though %s wait on %s.",
		placed(&m.Member), text.Length(r.now-m.silentSince), text.Count(totalLag(held), "message"), partitionNames(held))
	if m.Away {
		f.Evidence += " It has told the broker that it is restarting."
	} else {
		f.Evidence += " It is dead, restarting or hung: polls cannot tell which."
	}
	f.Advice = "See whether the process is running. If it is dead its partitions move when " + r.sessionSetting() + " ends. " +
		"If it is alive, take a thread dump before restarting it: a message may be hanging it."
	switch {
	case r.mayBeRestoring(m):
		f.Severity, f.Advice = Info, "It is new to a task, and is probably restoring its state. Its log tells how far that has come."
	case r.now-m.silentSince >= gravelySilent:
		f.Severity = Critical
	case m.pace.irregular() && !m.Away:
		f.Severity = Info // it commits when its work is done, and some work takes long
	case len(r.members) > 1 && r.committedAt <= m.silentSince+time.Second:
		f.Severity = Info // the others have had nothing to commit, and may have stopped too
	case r.staysAfterClosing():
		f.Severity = Info // it stays in the group for a session after a clean stop
	case m.InstanceID != "" && r.wave.replacing(r.Judge):
		f.Severity = Info // static members are down in turn, as a deploy means them to be
	}
	if m.InstanceID != "" && !r.mayBeRestoring(m) {
		f.Advice = "If it is restarting, this is the price of static membership, and ends when it is back. Otherwise see whether it is running: " +
			"its partitions move only when " + r.sessionSetting() + " ends."
	}
}

func (r *review) wordDropouts(f *Finding, dropouts []*exit) {
	e := dropouts[0]
	who := suspectNames(f.Suspects)
	silence := text.Length(e.at - e.stoppedAt)
	crashed := !slices.ContainsFunc(dropouts, func(e *exit) bool { return !e.crashed })
	f.step = 1
	switch {
	case e.restarted:
		f.Title = who + text.Agree(len(f.Suspects), " is", " are") + " back after a silence"
		f.Evidence = fmt.Sprintf("%s committed nothing for %s, and returned under the same instance id.", placed(&e.Member), silence)
		f.Severity, f.Advice = Info, "Nothing needs doing if the restart was meant. This clears with its next commit."
	case crashed && r.staysAfterClosing():
		f.Severity, f.Title = Info, who+" closed without leaving, or crashed"
		f.Evidence = fmt.Sprintf("%s fell silent about %s before the broker dropped it. Streams does not leave the group when it closes, "+
			"so a clean stop looks the same as a crash.", placed(&e.Member), silence)
		f.Advice = "If it was not meant to stop, read its log. To hand its tasks over at once, close it with the CloseOptions that leave the group."
	case crashed && !slices.ContainsFunc(dropouts, func(e *exit) bool { return !r.closesUnseen(&e.Member) }):
		f.Title = who + " closed without leaving, or crashed"
		f.Evidence = fmt.Sprintf("%s fell silent about %s before the broker dropped it. A static member does not leave the group when it closes, "+
			"so a clean stop looks the same as a crash.", placed(&e.Member), silence)
		f.Advice = "If it was not meant to stop, read its log. Its partitions waited for " + r.sessionSetting() + ", in case it came back."
	case !slices.ContainsFunc(dropouts, func(e *exit) bool { return !e.Away }):
		f.Title = who + " did not come back"
		f.Evidence = fmt.Sprintf("%s told the broker that it was restarting, and was dropped after %s without a commit.", placed(&e.Member), silence)
		f.Advice = "A static member says that when it closes, or when max.poll.interval.ms runs out. If it was not meant to stop, read its log."
		f.step, f.pending = 2, e.resolvedAt == 0
		r.doubtDropout(f, e)
	case crashed:
		f.Title = who + " probably crashed"
		f.Evidence = fmt.Sprintf("%s fell silent about %s before the broker dropped it, which is how a session ends. It left %s unread for that long.",
			placed(&e.Member), silence, text.Count(len(e.held), "partition"))
		f.Advice = "Find out why the process ended: look for an OOM kill or a lost node. " +
			"A consumer that is closed on SIGTERM leaves at once. For one that dies, the wait is " + r.sessionSetting() + ". " +
			"If it is still running, it hung for a max.poll.interval.ms of about that length."
	default:
		f.Title = who + " dropped out after a silence"
		f.Evidence = fmt.Sprintf("%s committed nothing for %s, and then was out of the group.", placed(&e.Member), silence)
		// Until its partitions flow again, a hang is as likely a message's doing as its own.
		f.step, f.pending = 2, e.resolvedAt == 0
		if e.survived {
			f.Evidence += " It has come back under the same member id, so it had hung."
		} else {
			f.Evidence += " It probably crashed or hung."
		}
		f.Advice = r.dropoutAdvice(e)
		r.doubtDropout(f, e)
	}
	if e.heldUp >= stuckAfter {
		f.Evidence += " A rebalance waited " + text.Length(e.heldUp) + " for it."
	}
}

// doubtDropout withdraws the accusation of a member that hung, while what it left stands
// under a next owner too, which may only have a long batch in hand.
func (r *review) doubtDropout(f *Finding, e *exit) {
	standing := where(r.leftWaiting(e), func(p *partition) bool {
		m := r.byKey[p.tenure.member]
		return m != nil && m.seat != e.seat && r.clock-p.heldWaiting() >= r.patience(m)
	})
	if len(standing) == 0 || len(f.Suspects) > 1 {
		return
	}
	heir := r.byKey[standing[0].tenure.member]
	f.Cause, f.Suspects, f.pending = "", nil, false
	if r.now-e.stoppedAt >= gravelySilent {
		f.Severity = Critical
	}
	f.Title = partitionsHave(standing) + " not moved under a second owner either"
	f.Evidence = fmt.Sprintf("%s. %s dropped out after a silence, and %s took over.", r.standing(standing[0]), e.Label, heir.Label)
	if quiet := r.clock - r.committedClock; quiet >= r.patience(heir) {
		f.Evidence += " The whole group has committed nothing for " + text.Length(quiet) + "."
	}
	f.Advice = "The new owner may be working through the backlog, or a message may have stopped them both. Its log or a thread dump tells which."
}
