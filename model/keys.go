package model

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/views"
)

// binding is one row of the key table: what to press, what the user is told,
// and what it does.
type binding struct {
	views.Key
	keys []string
	run  func(m *Model, key string) tea.Cmd
}

const (
	sectionMembers = "Members"
	sectionTraffic = "Group and traffic"
	sectionLooking = "Looking"
)

var bindings = []binding{
	{views.Key{Section: sectionMembers, Name: "a", Help: "add a consumer", Hint: "add", Rank: 1}, []string{"a"}, act(lab.Add)},
	{views.Key{Section: sectionMembers, Name: "x", Help: "stop: commit, then leave", Hint: "stop", Rank: 2}, []string{"x"}, act(lab.Stop)},
	{views.Key{Section: sectionMembers, Name: "X", Help: "kill: no commit, no goodbye", Hint: "kill", Rank: 3}, []string{"X"}, act(lab.Kill)},
	{views.Key{Section: sectionMembers, Name: "f", Help: "freeze or thaw its processing", Hint: "freeze", Rank: 5}, []string{"f"}, act(lab.Freeze)},
	{views.Key{Section: sectionMembers, Name: "s", Help: "make it slow, or fast again", Hint: "slow", Rank: 9}, []string{"s"}, act(lab.Slow)},
	{views.Key{Section: sectionMembers, Name: "r", Help: "restart it", Hint: "restart", Rank: 6}, []string{"r"}, act(lab.Restart)},

	{views.Key{Section: sectionTraffic, Name: "m", Help: "next mode, in a fresh group", Hint: "mode", Rank: 4}, []string{"m"}, act(lab.NextMode)},
	{views.Key{Section: sectionTraffic, Name: "+ -", Help: "produce faster or slower", Hint: "rate", Rank: 7}, []string{"+", "=", "-", "_"}, changeRate},
	{views.Key{Section: sectionTraffic, Name: "p", Help: "type a message and follow it", Hint: "produce", Rank: 8}, []string{"p"}, openPrompt},
	{views.Key{Section: sectionTraffic, Name: "P", Help: "add a partition", Hint: "partition", Rank: 10}, []string{"P"}, act(lab.AddPartition)},

	{views.Key{Section: sectionLooking, Name: "← → h l", Help: "select a member"}, []string{"left", "right", "h", "l"}, moveAcross},
	{views.Key{Section: sectionLooking, Name: "↑ ↓ k j", Help: "select a partition, scroll"}, []string{"up", "down", "k", "j"}, moveAlong},
	{views.Key{Section: sectionLooking, Name: "pgup pgdn", Help: "a page at a time"}, []string{"pgup", "pgdown"}, moveAlong},
	{views.Key{Section: sectionLooking, Name: "home end", Help: "first, last"}, []string{"home", "end"}, moveAlong},
	{views.Key{Section: sectionLooking, Name: "enter", Help: "details of the selection", Hint: "details", Rank: 11}, []string{"enter"}, toggleDetails},
	{views.Key{Section: sectionLooking, Name: "tab", Help: "next view; shift+tab back", Hint: "views", Rank: 2}, []string{"tab", "shift+tab"}, changeTab},
	{views.Key{Section: sectionLooking, Name: "1-6", Help: "go to a view"}, []string{"1", "2", "3", "4", "5", "6"}, changeTab},
	{views.Key{Section: sectionLooking, Name: "esc", Help: "back"}, []string{"esc"}, goBack},
	{views.Key{Section: sectionLooking, Name: "t", Help: "next theme"}, []string{"t"}, nextTheme},
	{views.Key{Section: sectionLooking, Name: "?", Help: "this help", Hint: "help"}, []string{"?"}, toggleHelp},
	{views.Key{Section: sectionLooking, Name: "q", Help: "quit", Hint: "quit"}, []string{"q"}, func(*Model, string) tea.Cmd { return tea.Quit }},
}

// Keys describes the key table.
func Keys() []views.Key {
	keys := make([]views.Key, len(bindings))
	for i, b := range bindings {
		keys[i] = b.Key
	}
	return keys
}

func (m *Model) keyHelp() []views.Key {
	switch {
	case m.prompt != nil:
		return promptKeys
	case m.frame.Overlay != views.NoOverlay:
		return append([]views.Key{{Name: "esc", Hint: "back"}}, Keys()...)
	}
	return Keys()
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	if key == "ctrl+c" {
		m.Interrupted = true
		return tea.Quit
	}
	if m.prompt != nil {
		m.typeKey(msg)
		return nil
	}
	for _, b := range bindings {
		if slices.Contains(b.keys, key) {
			return b.run(m, key)
		}
	}
	return nil
}

func act(kind lab.ActionKind) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd {
		if m.frame.Overlay == views.Help {
			m.frame.Overlay = views.NoOverlay // so that the effect is seen
		}
		var target string
		m.session.Read(func(state *group.State) { target = m.selection.target(state, kind) })
		m.do(lab.Action{Kind: kind, Member: target})
		return nil
	}
}

func changeRate(m *Model, key string) tea.Cmd {
	if key == "+" || key == "=" {
		return act(lab.RateUp)(m, key)
	}
	return act(lab.RateDown)(m, key)
}

func moveAcross(m *Model, key string) tea.Cmd {
	step := 1
	if key == "left" || key == "h" {
		step = -1
	}
	m.session.Read(func(state *group.State) { m.selection.moveMember(state, step) })
	if m.frame.Overlay == views.PartitionDetails {
		m.frame.Overlay = views.MemberDetails
	}
	return nil
}

func moveAlong(m *Model, key string) tea.Cmd {
	const far = 1 << 30
	page := max(1, m.frame.Height/3)
	step := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -far, "end": far}[key]
	m.session.Read(func(state *group.State) { m.selection.moveAlong(state, m.frame.Tab, step) })
	if m.frame.Overlay == views.MemberDetails && m.selection.rowFocus {
		m.frame.Overlay = views.PartitionDetails
	}
	return nil
}

func toggleDetails(m *Model, _ string) tea.Cmd {
	switch {
	case m.frame.Overlay != views.NoOverlay:
		m.frame.Overlay = views.NoOverlay
	case m.frame.Tab == views.Rebalances:
		m.frame.Overlay = views.RebalanceDetails
	case m.selection.rowFocus && m.frame.Tab != views.Members:
		m.frame.Overlay = views.PartitionDetails
	default:
		m.frame.Overlay = views.MemberDetails
	}
	return nil
}

func changeTab(m *Model, key string) tea.Cmd {
	tabs := views.Tab(len(views.TabNames))
	switch key {
	case "tab":
		m.frame.Tab = (m.frame.Tab + 1) % tabs
	case "shift+tab":
		m.frame.Tab = (m.frame.Tab + tabs - 1) % tabs
	default:
		m.frame.Tab = views.Tab(key[0] - '1')
	}
	m.frame.Overlay, m.selection.anchor = views.NoOverlay, 0
	return nil
}

func goBack(m *Model, _ string) tea.Cmd {
	switch {
	case m.frame.Overlay != views.NoOverlay:
		m.frame.Overlay = views.NoOverlay
	case m.frame.Tab != views.Grid:
		m.frame.Tab, m.selection.anchor = views.Grid, 0
	default:
		m.selection = selection{}
	}
	return nil
}

func nextTheme(m *Model, _ string) tea.Cmd {
	m.frame.Theme = views.Themes[(slices.Index(views.Themes, m.frame.Theme)+1)%len(views.Themes)]
	m.frame.Paint = true
	return nil
}

func toggleHelp(m *Model, _ string) tea.Cmd {
	if m.frame.Overlay == views.Help {
		m.frame.Overlay = views.NoOverlay
	} else {
		m.frame.Overlay = views.Help
	}
	return nil
}
