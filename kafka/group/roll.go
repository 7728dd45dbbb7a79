package group

import (
	"fmt"

	"partiscope/kafka/input"
	"partiscope/kafka/text"
)

// noteRoll tells of each bounce as it begins, and of the end.
func (g *Group) noteRoll(before input.Roll) {
	roll := g.Setup.Roll
	if roll.Bounce == before.Bounce {
		return
	}
	e := Event{Type: EventRoll, Group: g.Name, Mode: g.Setup.Mode, Assignor: g.Setup.Assignor}
	switch {
	case g.Setup.Rolling():
		e.State, e.Text = "started", fmt.Sprintf("bounce %d of %d, %s", roll.Bounce, roll.Bounces, text.Count(roll.Members, "member"))
	case before.Bounce == before.Bounces && before.Done == before.Members:
		e.State = "finished"
	default:
		e.State = "stopped"
	}
	g.state.emit(e)
}
