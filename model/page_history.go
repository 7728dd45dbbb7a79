package model

import (
	"partiscope/kafka/group"
	"partiscope/views"
)

func init() {
	pageMakers[views.Events] = func(base basePage) page {
		return &historyPage{basePage: base, help: "scroll the events", size: func(state *group.State, _ *group.Group) (int, int) {
			return state.EventCount, len(state.Events)
		}}
	}
	pageMakers[views.Messages] = func(base basePage) page {
		return &historyPage{basePage: base, help: "scroll the messages", size: func(state *group.State, _ *group.Group) (int, int) {
			return state.MessageCount, len(state.Messages)
		}}
	}
	pageMakers[views.Rebalances] = func(base basePage) page {
		return &rebalancesPage{historyPage{basePage: base, help: "select a rebalance", size: func(_ *group.State, g *group.Group) (int, int) {
			if g.Last() == nil {
				return 0, 0
			}
			return g.Last().Number, len(g.Rebalances)
		}}}
	}
}

// historyPage is a list that grows at its end, and follows that until it is scrolled.
type historyPage struct {
	basePage
	help string
	// size counts the entries that there have ever been, and those still held.
	size func(*group.State, *group.Group) (total, held int)
	// anchor numbers the entry that the list is held at, from 1.
	anchor int
}

func (p *historyPage) keys() []binding { return p.movingKeys(p.help, p.move, p.moveMember) }

func (p *historyPage) move(state *group.State, step int) {
	total, held := p.size(state, p.selection().groupIn(state))
	p.anchor = total - clamp(p.back(total, held)-step, held)
	if p.anchor == total {
		p.anchor = 0
	}
}

// back is how many entries are newer than the anchor.
func (p *historyPage) back(total, held int) int {
	if p.anchor == 0 {
		return 0
	}
	return clamp(total-p.anchor, held)
}

func (p *historyPage) show(state *group.State, frame *views.Frame) {
	frame.ScrolledBack = p.back(p.size(state, frame.Group))
}

type rebalancesPage struct{ historyPage }

func (*rebalancesPage) details() views.Overlay { return views.RebalanceDetails }

func (p *rebalancesPage) click(state *group.State, target any) (alreadySelected bool) {
	number, is := target.(views.RebalanceNumber)
	if !is {
		return false
	}
	total, held := p.size(state, p.selection().groupIn(state))
	step := int(number) - (total - p.back(total, held))
	p.move(state, step)
	return step == 0
}
