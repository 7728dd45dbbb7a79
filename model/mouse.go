package model

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/views"
)

// chooser is an overlay that is a list.
type chooser interface {
	choose(m *Model, index int) (already bool)
}

// click selects what is under the pointer, and opens what was selected already.
func (m *Model) click(msg tea.MouseClickMsg) (cmd tea.Cmd) {
	if msg.Button != tea.MouseLeft {
		return nil
	}
	m.noteInput()
	switch target := m.picture.At(msg.X, msg.Y).(type) {
	case nil:
	case views.KeyPress:
		cmd, _ = m.pressNamed(string(target))
	case views.Tab:
		closeAll[*help](m)
		m.turnTo(target)
	case views.Moment:
		if m.travel != nil {
			m.travel.Seek(time.Duration(target))
		}
	case views.ListIndex:
		list, is := m.top().(chooser)
		if is && list.choose(m, int(target)) || !is && m.onFleet() && m.fleet.choose(int(target)) {
			cmd, _ = m.pressNamed("enter")
		}
	default:
		if _, is := target.(views.RebalanceNumber); is && m.tab != views.Rebalances {
			m.turnTo(views.Rebalances)
		}
		m.withGroup(func(state *group.State, _ *group.Group) {
			if m.page.click(m, state, target) && m.top() == nil {
				m.push(details{})
			}
		})
	}
	return cmd
}

// wheel does what the up and down keys do.
func (m *Model) wheel(msg tea.MouseWheelMsg) (cmd tea.Cmd) {
	if name, vertical := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[msg.Button]; vertical {
		cmd, _ = m.pressNamed(name)
	}
	return cmd
}
