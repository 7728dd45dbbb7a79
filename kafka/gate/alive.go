package gate

import (
	"fmt"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
	"partiscope/kafka/verdict"
)

const (
	// maxSession is the most that a stock broker lets a member ask for.
	maxSession = 30 * time.Minute
	// removalDelay is how long after a session's end a busy coordinator may still list the member.
	removalDelay = 2 * time.Second
	// longestHandover is two of KIP-848's default heartbeats. A member that joined longer
	// than this before the group settled may have died while the rebalance dragged on.
	longestHandover = 10*time.Second + removalDelay
)

// Sessions is what is known of the time after which the broker drops a dead member.
type Sessions struct {
	// Stated is the user's word, or zero. No request shows a classic member's session.
	Stated time.Duration
	// Configured is what a config file says, or zero. The file need not be the members'
	// own, so it can only lengthen the session that is assumed.
	Configured time.Duration
	// ByProtocol has the sessions that the broker sets, as far as it has told them.
	ByProtocol map[input.Protocol]time.Duration
}

func (s Sessions) of(g *group.Group, m *group.Member) (session time.Duration, known bool) {
	if set := s.ByProtocol[g.Protocol]; set > 0 && m.Protocol != input.Classic {
		return set, true
	}
	if s.Stated > 0 {
		return s.Stated, true
	}
	return max(s.Configured, verdict.LongestDefaultSession), false
}

// unproven are members that lack a sign of life, with the longest of a time that concerns each.
type unproven struct {
	labels  []string
	longest time.Duration
}

func (u *unproven) add(m *group.Member, d time.Duration) {
	u.labels, u.longest = append(u.labels, m.Label), max(u.longest, d)
}

// checkAlive holds the gate until each member has shown that it was alive when the
// count ended, or later. The broker lists a dead member for a whole session.
func (t *Gate) checkAlive(g *group.Group, status *Status) {
	var idle, late unproven
	var longestSession time.Duration
	var assumed, outlasted bool
	for _, m := range listed(g) {
		wait := t.commits.waiting(g, m)
		waited, fallsBehind := g.OffsetsAt-wait.Since, wait.Overdue && wait.Grows
		if t.AssumeAlive && !fallsBehind || !wait.Overdue && t.wasHeardFrom(m) {
			continue
		}
		since := t.settledAt + t.StableFor
		if wait.Overdue {
			since = max(since, wait.Since)
		}
		session, known := t.Sessions.of(g, m)
		remaining := since + session + removalDelay - g.PollAsked()
		// A guess at the session does not outweigh a lag that grows. Nor, as static members
		// often have long sessions, does it outweigh any record that waits for one of those.
		hasWork := fallsBehind || wait.Overdue && m.InstanceID != ""
		needsCommit := hasWork && !known && !t.AssumeAlive && waited <= maxSession+removalDelay
		switch {
		case remaining <= 0 && !needsCommit:
		case hasWork:
			late.add(m, waited)
			outlasted = outlasted || remaining <= 0
		default:
			idle.add(m, remaining)
			longestSession, assumed = max(longestSession, session), assumed || !known
		}
	}

	commit := "commit"
	if g.Protocol == input.ShareProtocol {
		commit = "acknowledgement"
	}
	if len(late.labels) > 0 {
		phrase := fmt.Sprintf("no %s from %s for %s, while records wait", commit, text.Names(late.labels, "members"), text.FlagDuration(late.longest))
		if outlasted {
			phrase += "; the session may be longer than assumed (see --session-timeout)"
		}
		status.add(Alive, phrase)
	} else if len(idle.labels) > 0 {
		session := text.If(assumed, "assumed ") + "session of " + text.FlagDuration(longestSession)
		status.add(Alive, fmt.Sprintf("needs a new %s from %s, or %s more if idle (the %s, plus %s)",
			commit, text.Names(idle.labels, "members"), text.FlagDuration(idle.longest), session, removalDelay))
	}
}

// wasHeardFrom reports whether the member has committed since the count ended or, with
// nothing to count, joined in the rebalance that settled the group.
func (t *Gate) wasHeardFrom(m *group.Member) bool {
	joinedAfter, joined := t.joins.after[m.ID]
	justJoined := t.StableFor == 0 && joined && joinedAfter >= t.settledAt-longestHandover
	return justJoined || t.commits.members[m.ID].after >= t.settledAt+t.StableFor
}
