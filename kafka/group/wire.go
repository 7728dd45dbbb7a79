package group

import (
	"iter"
	"time"

	"partiscope/kafka/exchange"
	"partiscope/kafka/input"
)

// WireOf returns what the wire has shown of a member.
func (g *Group) WireOf(m *Member) exchange.Status { return g.Wire.Status(m.onWire()) }

// applyWire passes a message to the Tracker and, if tell is set, emits it. The event is not kept
// in the State, so that --wire changes nothing on the screen.
func (g *Group) applyWire(msg *input.Wire, tell bool) {
	g.Wire.Apply(msg)
	if !tell || msg.Past {
		return
	}
	if line := g.Wire.Line(msg); line != nil {
		g.journal.emitUnkept(Event{
			Type: EventWire, Wire: line, Group: g.Name, Member: line.Member, ClientID: line.ClientID, InstanceID: line.InstanceID,
			Assignor: line.Assignor, Reason: msg.Reason, Topics: msg.Topics, nameGroup: g.journal.severalGroups, nameTopic: len(g.Topics) > 1,
		})
	}
}

// wireView is a group as an exchange.Group.
type wireView struct {
	status     *status
	members    *memberList
	rebalances *rebalanceLog
}

func (v *wireView) Now() time.Duration { return v.status.now() }
func (v *wireView) Name() string       { return v.status.Name }
func (v *wireView) Classic() bool      { return v.status.Protocol == input.Classic }
func (v *wireView) Size() int          { return len(v.members.Members) }

func (v *wireView) Members() iter.Seq[exchange.Member] {
	return func(yield func(exchange.Member) bool) {
		for _, m := range v.members.Members {
			if !yield(m.onWire()) {
				return
			}
		}
	}
}

func (v *wireView) Member(label string) exchange.Member {
	if m := v.members.Member(label); m != nil {
		return m.onWire()
	}
	return nil
}

func (v *wireView) Rebalance() exchange.Rebalance {
	if last := v.rebalances.Last(); last != nil {
		return exchange.Rebalance{Number: last.Number, Open: !last.Settled, Waited: last.Waited}
	}
	return exchange.Rebalance{}
}

func (v *wireView) BlameOpener(m exchange.Member, reason string) {
	cause := causeBy(CauseAsked, memberOf(m))
	cause.Reason = reason
	v.rebalances.Last().blame(cause)
}

func (v *wireView) BlameLateJoin(m exchange.Member, waited time.Duration) {
	v.rebalances.Open().waitedFor([]string{memberOf(m).Label}, waited)
}

// wireMember is a Member as an exchange.Member.
type wireMember Member

func (m *Member) onWire() exchange.Member { return (*wireMember)(m) }

func memberOf(m exchange.Member) *Member { return (*Member)(m.(*wireMember)) }

// presences maps phases to presences. The phases not listed map to the zero value,
// exchange.Present.
var presences = [...]exchange.Presence{
	Joining: exchange.Joining, Stopping: exchange.Stopping, Away: exchange.Away, Killed: exchange.Killed, Evicted: exchange.Evicted, Gone: exchange.Gone,
}

func (w *wireMember) Facts() exchange.Facts {
	m := (*Member)(w)
	return exchange.Facts{
		Label: m.Label, ID: m.ID, InstanceID: m.InstanceID, Arrival: m.Arrival, Presence: presences[m.Phase], Holds: m.Owned(),
		Local: m.Local, Listed: m.listed, Hung: m.Hung(), Expired: m.Expired, Restarting: m.Restarting, Eager: m.Mode == input.ModeEager,
		Session: m.Timing.Session, PollInterval: m.Timing.PollInterval, Deadline: m.Deadline, PollDeadline: m.PollDeadline,
	}
}
