package group

import "fmt"

// Roll is how far a rolling restart has got. The zero Roll is none.
type Roll struct {
	// Mode and Assignor are those that it leads to.
	Mode     Mode
	Assignor string
	// A bounce restarts each member once. Bounce counts from 1.
	Bounce, Bounces int
	// Done of the Members have been restarted in this bounce.
	Done, Members int
}

// Rolling reports whether a rolling restart is under way.
func (s Setup) Rolling() bool { return s.Roll.Bounce > 0 }

// noteRoll tells of each bounce as it begins, and of the end.
func (g *Group) noteRoll(before Roll) {
	roll := g.Setup.Roll
	if roll.Bounce == before.Bounce {
		return
	}
	e := Event{Type: EventRoll, Group: g.Name, Mode: g.Setup.Mode, Assignor: g.Setup.Assignor}
	switch {
	case g.Setup.Rolling():
		e.State, e.Text = "started", fmt.Sprintf("bounce %d of %d, %s", roll.Bounce, roll.Bounces, Count(roll.Members, "member"))
	case before.Bounce == before.Bounces && before.Done == before.Members:
		e.State = "finished"
	default:
		e.State = "stopped"
	}
	g.state.emit(e)
}
