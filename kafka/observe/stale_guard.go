package observe

import (
	"slices"
	"time"

	"partiscope/kafka/input"
)

// staleGuard decides which replies about one group are believed. A broker can answer with
// no error and be wrong, in two ways:
//
//   - A former coordinator that was frozen or cut off does not know that it was replaced.
//     It hears no heartbeats, so it drops the members one by one. Its own word on who the
//     coordinator is counts for nothing, and so another broker, a witness, is asked.
//   - A new or restarted coordinator answers from an older part of its log until its
//     replicas have caught up. A barrier request (Client.awaitReplication) waits for that.
//
// After any break in the replies, the group goes through both steps before it is read
// again. A description that is late, or that has lost a member, is held until a witness
// has confirmed its sender.
type staleGuard struct {
	// coordinator is nil until a broker is named, or lists the group.
	coordinator *broker
	stage       stage
	// since is when the stage began. A reply that was asked for before then is dropped.
	since time.Duration
	// overdue means that the coordinator is, or was last, late with a reply.
	overdue bool
	held    *heldReply
}

type stage int

const (
	needsWitness stage = iota
	needsBarrier
	trusted
)

// heldReply is a description that waits for a witness.
type heldReply struct {
	*query
	asked, arrived time.Duration
}

func (s *staleGuard) enter(stage stage, now time.Duration) {
	s.stage, s.since, s.overdue, s.held = stage, now, false, nil
}

// requireWitness follows any failure after which the coordinator may be another, or have restarted.
func (s *staleGuard) requireWitness(now time.Duration) { s.enter(needsWitness, now) }

// place takes a broker for the coordinator, which then has a barrier to pass.
func (s *staleGuard) place(coordinator *broker, now time.Duration) {
	s.coordinator = coordinator
	s.enter(needsBarrier, now)
}

// awaits reports whether the guard is at that stage, and was when a request was asked.
func (s *staleGuard) awaits(stage stage, asked time.Duration) bool {
	return s.stage == stage && asked >= s.since
}

// believesOffsets reports whether a reading that began then may be fed.
func (s *staleGuard) believesOffsets(asked time.Duration) bool {
	return s.awaits(trusted, asked) && !s.overdue
}

// mustHold reports whether a description needs a witness. last is the one before, or nil.
func (s *staleGuard) mustHold(last, next *input.Poll) bool {
	return s.overdue || last != nil && losesMember(last, next)
}

// blocked reports whether nothing more is learned of the group until a witness answers.
func (s *staleGuard) blocked() bool { return s.stage == needsWitness || s.held != nil }

// outdates reports whether a witness that was asked then was asked too early to count.
func (s *staleGuard) outdates(asked time.Duration) bool {
	return asked < s.since || s.held != nil && asked < s.held.arrived
}

// hearWitness takes a witness's word that named is the coordinator. It returns the
// description that this confirms, if one was held.
func (s *staleGuard) hearWitness(witness, named *broker, now time.Duration) *heldReply {
	switch {
	case named == witness:
		s.coordinator = named
		s.requireWitness(now) // so would a former coordinator say
	case named != s.coordinator || s.stage == needsWitness:
		s.place(named, now)
	default:
		return s.release()
	}
	return nil
}

// release returns the held description, or nil.
func (s *staleGuard) release() *heldReply {
	held := s.held
	if held != nil {
		s.held, s.overdue = nil, false
	}
	return held
}

func losesMember(last, next *input.Poll) bool {
	if last.SharesMembers(next) {
		return false
	}
	stays := make(map[string]bool, len(next.Members))
	for i := range next.Members {
		stays[next.Members[i].ID] = true
	}
	return slices.ContainsFunc(last.Members, func(m input.PolledMember) bool { return !stays[m.ID] })
}
