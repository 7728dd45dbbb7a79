package verdict

import (
	"fmt"

	"partiscope/kafka/text"
)

// This file has what differs in a streams group (KIP-1071).

// notReadyAfter leaves the broker time to create a new application's internal topics.
const notReadyAfter = 2 * stuckAfter

// noSeat makes that finding, which names no member and no partition, continue itself.
const noSeat = -2

// staysAfterClosing reports whether a member that stops cleanly is listed until its
// session ends. Streams does that on the classic protocol, and leaves on its own.
func (j *Judge) staysAfterClosing() bool { return j.streams() && !j.group.Streams }

// notReady tells of a group to which the broker assigns nothing, and reports whether it is one.
func (r *review) notReady() bool {
	if !r.group.Streams || r.group.State != "NotReady" || len(r.members) == 0 {
		return false
	}
	if since := r.group.StateSince; r.now-since >= notReadyAfter {
		r.raise(Finding{
			Kind: NoOwner, Severity: Warning, Onset: since, seats: []int{noSeat}, Title: "The broker assigns no tasks",
			Evidence: fmt.Sprintf("The group has been NotReady for %s, with %s.", text.Length(r.now-since), text.Count(len(r.members), "member")),
			Advice: "A source topic is missing, topics that are joined differ in their partition counts, or an internal topic " +
				"cannot be created. The application's log says which.",
		}, nil)
	}
	return true
}

// idleThreads is the finding about members that have no task of any kind.
func (r *review) idleThreads(idle []*member) Finding {
	return Finding{
		Kind: Idle, Onset: max(r.changedAt, r.firstLook), Title: text.Count(len(idle), "member") + " idle",
		Evidence: memberNames(idle) + " got no task, active or standby.",
		Advice:   "That is fine for spares. A task has one thread, so more threads than tasks take no more work.",
	}
}
