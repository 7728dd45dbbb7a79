// Package gate decides whether a watched group is ready, as a deploy needs to
// know. It has no clock and does no I/O.
package gate

import (
	"fmt"
	"slices"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// Conditions are what must hold at once, besides that the group has settled.
type Conditions struct {
	// Members is exact. If it is nil, any number but zero will do.
	Members   *int
	StableFor time.Duration
	MaxLag    *int64
	// AssumeAlive asks for no sign of life. A member that is seen to have stopped
	// still holds the gate.
	AssumeAlive bool
}

// Condition names something that can be unmet.
type Condition string

// The conditions, spelled as in JSON.
const (
	Visible   Condition = "visible"
	Exists    Condition = "exists"
	Settled   Condition = "settled"
	Alive     Condition = "alive"
	Members   Condition = "members"
	StableFor Condition = "stable_for"
	MaxLag    Condition = "max_lag"
)

// Unmet is a condition that does not hold. Its JSON form is a public interface.
type Unmet struct {
	Condition Condition `json:"condition"`
	Text      string    `json:"text"`
}

// Gate follows one group. Check it as often as the group is polled.
type Gate struct {
	Conditions
	Sessions Sessions

	joins   joins
	commits commits
	// rebalances is the number of the last rebalance that is over. It, or the members,
	// last changed by changedAt.
	rebalances int
	changedAt  time.Duration
	// The count has run since settledAt, if counting is set.
	counting  bool
	settledAt time.Duration
	// restartedBy says what last ended a count.
	restartedBy string
	eventsSeen  int
	existed     bool
}

// Check tells how the group stands at now, which is on the State's clock.
func (t *Gate) Check(s *group.State, now time.Duration) Status {
	g := s.Main()
	if unseen := whyUnseen(g, now); unseen != "" {
		t.restart("a gap in the broker's replies")
		return Status{Unmet: []Unmet{{Visible, unseen}}}
	}
	t.noteChanges(s, g)
	status := Status{State: g.State, Members: new(len(listed(g)))}
	if t.existed = t.existed || g.State != input.StateDead; !t.existed {
		// Even for zero members, since a mistyped name must not pass.
		status.add(Exists, "the group does not exist")
		return status
	}
	t.checkStability(g, &status)
	t.checkMembers(g, &status)
	// An older reading may lack the topics of a new member, and so their unowned partitions.
	if g.OffsetsAsked() < t.changedAt || g.OffsetsAt == 0 || group.Overdue(g.OffsetsAt, now, g.Setup.OffsetsInterval) {
		if status.Ready() || t.counting && group.Overdue(max(g.OffsetsAt, t.changedAt), now, g.Setup.OffsetsInterval) {
			status.add(Visible, "its offsets have yet to be read")
		}
	} else {
		t.checkLag(g, &status)
	}
	if t.counting {
		t.commits.observe(g, t.settledAt)
	}
	if status.Ready() {
		t.checkAlive(g, &status)
	}
	return status
}

// whyUnseen says why nothing is known of the group as it is now, or is empty.
func whyUnseen(g *group.Group, now time.Duration) string {
	switch {
	case g != nil && g.Trouble() != "":
		return "the group cannot be seen: " + g.Trouble()
	case g == nil || g.State == "":
		return "the broker has not answered yet"
	case group.Overdue(g.PolledAt, now, g.Setup.Interval):
		return "the broker has not answered for " + text.FlagDuration(now-g.PolledAt)
	}
	return ""
}

// CoordinatorMoved starts the count again, since a new coordinator gives every
// member a whole new session, the dead ones too.
func (t *Gate) CoordinatorMoved() { t.restart("a change of coordinator") }

func (t *Gate) restart(why string) {
	if t.counting {
		t.restartedBy = why
	}
	t.counting, t.commits = false, commits{}
}

// noteChanges restarts the count for whatever has happened since the last check,
// even if it is over.
func (t *Gate) noteChanges(s *group.State, g *group.Group) {
	for _, e := range s.Events[max(0, len(s.Events)-(s.EventCount-t.eventsSeen)):] {
		if e.Type == group.EventBlind || e.Type == group.EventTrouble {
			t.restart("a gap in the broker's replies")
			t.changedAt = max(t.changedAt, e.At.Duration())
		}
	}
	t.eventsSeen = s.EventCount

	membersChanged := t.joins.observe(g)
	switch last := g.Last(); {
	case last != nil && last.Number > t.rebalances:
		if last.Settled {
			t.rebalances = last.Number
		}
		t.restart("a rebalance")
	case membersChanged:
		t.restart("a member's restart") // a static one needs no rebalance
	default:
		return
	}
	t.changedAt = g.PolledAt
}

// checkStability runs the count. Only replies advance it, so time that has not
// been seen yet never counts.
func (t *Gate) checkStability(g *group.Group, status *Status) {
	unsettled, silent := whyUnsettled(g), silentMembers(g)
	if unsettled != "" {
		status.add(Settled, unsettled)
		t.restart("it settled")
	}
	if silent != "" {
		status.add(Alive, silent)
		t.restart("a member's silence")
	}
	if unsettled != "" || silent != "" {
		return
	}
	if !t.counting {
		t.counting, t.settledAt = true, g.PolledAt
	}
	// An empty group that should have members is not on its way to passing.
	if status.Stable = g.PolledAt - t.settledAt; status.Stable >= t.StableFor || *status.Members == 0 && !t.wantsNobody() {
		return
	}
	text := fmt.Sprintf("stable for %s of %s", text.FlagDuration(status.Stable), t.StableFor)
	if t.restartedBy != "" {
		text += ", since " + t.restartedBy
	}
	status.add(StableFor, text)
}

func (t *Gate) wantsNobody() bool { return t.Members != nil && *t.Members == 0 }

func (t *Gate) checkMembers(g *group.Group, status *Status) {
	switch n := *status.Members; {
	case t.Members != nil && n != *t.Members:
		static := n > *t.Members && slices.ContainsFunc(listed(g), func(m *group.Member) bool { return m.InstanceID != "" })
		hint := text.If(static, " (a static member that has stopped stays listed until its session ends)")
		status.add(Members, fmt.Sprintf("%s, want %s%s", text.Count(n, "member"), text.Number(*t.Members), hint))
	case t.Members == nil && n == 0:
		status.add(Members, "it has no members")
	}
}

// listed leaves out the members that have gone, which a Group keeps for a moment.
func listed(g *group.Group) []*group.Member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(m *group.Member) bool { return m.Phase == group.Gone })
}
