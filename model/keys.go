package model

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/lab"
	"partiscope/views"
)

// place is a kind of screen, with keys of its own. Places combine as bits.
type place int

// The places.
const (
	playing place = 1 << iota
	watching
	picking
	live     = playing | watching
	anywhere = live | picking
)

// binding is one row of the key table: where it applies, what to press, what it
// does, and what the user is told.
type binding struct {
	places place
	keys   []string
	run    func(m *Model, key string) tea.Cmd
	views.Key
}

const (
	members = "Members"
	traffic = "Group and traffic"
	lens    = "Narrowing down"
	looking = "Looking"
)

var (
	along  = []string{"up", "down", "k", "j", "pgup", "pgdown", "home", "end"}
	digits = []string{"1", "2", "3", "4", "5", "6", "7"}
	signs  = []string{"+", "=", "-", "_"}
)

var bindings = []binding{
	{playing, []string{"a"}, act(lab.Add), views.Key{Section: members, Name: "a", Help: "add a consumer", Hint: "add", Rank: 1}},
	{playing, []string{"x"}, act(lab.Stop), views.Key{Section: members, Name: "x", Help: "stop: commit, then leave", Hint: "stop", Rank: 2}},
	{playing, []string{"X"}, act(lab.Kill), views.Key{Section: members, Name: "X", Help: "kill: no commit, no goodbye", Hint: "kill", Rank: 3}},
	{playing, []string{"f"}, act(lab.Freeze), views.Key{Section: members, Name: "f", Help: "freeze or thaw its processing", Hint: "freeze", Rank: 5}},
	{playing, []string{"s"}, act(lab.Slow), views.Key{Section: members, Name: "s", Help: "make it slow, or fast again", Hint: "slow", Rank: 9}},
	{playing, []string{"r"}, act(lab.Restart), views.Key{Section: members, Name: "r", Help: "restart it", Hint: "restart", Rank: 6}},

	{playing, []string{"m"}, act(lab.NextMode), views.Key{Section: traffic, Name: "m", Help: "next mode, in a fresh group", Hint: "mode", Rank: 4}},
	{playing, signs, changeRate, views.Key{Section: traffic, Name: "+ -", Help: "produce faster or slower", Hint: "rate", Rank: 7}},
	{playing, []string{"p"}, openMessage, views.Key{Section: traffic, Name: "p", Help: "type a message and follow it", Hint: "produce", Rank: 8}},
	{playing, []string{"P"}, act(lab.AddPartition), views.Key{Section: traffic, Name: "P", Help: "add a partition", Hint: "partition", Rank: 10}},

	{watching | picking, []string{"/"}, openFilter, views.Key{Section: lens, Name: "/", Help: "filter by topic, member or host", Hint: "filter", Rank: 1}},
	{playing, []string{"/"}, openFilter, views.Key{Section: lens, Name: "/", Help: "filter by topic or member"}},
	{watching, []string{"o"}, nextOrder, views.Key{Section: lens, Name: "o", Help: "order by lag, time behind, trend", Hint: "order", Rank: 3}},
	{playing, []string{"o"}, nextOrder, views.Key{Section: lens, Name: "o", Help: "order by lag, time behind, trend"}},
	{watching, []string{"z", "Z"}, fold, views.Key{Section: lens, Name: "z Z", Help: "fold this topic, or all", Hint: "fold", Rank: 4}},
	{watching, signs, zoom, views.Key{Section: lens, Name: "+ -", Help: "zoom the timeline in or out", Hint: "zoom", Rank: 12}},
	{watching, []string{"g"}, openPicker, views.Key{Section: lens, Name: "g", Help: "choose another group", Hint: "groups", Rank: 5}},

	{picking, along, movePicker, views.Key{Name: "↑ ↓", Hint: "choose", Rank: 2}},
	{picking, []string{"enter"}, pickGroup, views.Key{Name: "enter", Hint: "watch"}},

	{live, []string{"left", "right", "h", "l"}, moveAcross, views.Key{Section: looking, Name: "← → h l", Help: "select a member"}},
	{live, along[:4], moveAlong, views.Key{Section: looking, Name: "↑ ↓ k j", Help: "select a partition, scroll"}},
	{live, along[4:6], moveAlong, views.Key{Section: looking, Name: "pgup pgdn", Help: "a page at a time"}},
	{live, along[6:], moveAlong, views.Key{Section: looking, Name: "home end", Help: "first, last"}},
	{live, []string{"enter"}, toggleDetails, views.Key{Section: looking, Name: "enter", Help: "details of the selection", Hint: "details", Rank: 11}},
	{live, []string{"tab", "shift+tab"}, changeTab, views.Key{Section: looking, Name: "tab", Help: "next view; shift+tab back", Hint: "views", Rank: 2}},
	{live, digits, changeTab, views.Key{Section: looking, Name: "1-7", Help: "go to a view"}},
	{anywhere, []string{"esc"}, goBack, views.Key{Section: looking, Name: "esc", Help: "back; clear the filter"}},
	{anywhere, []string{"t"}, nextTheme, views.Key{Section: looking, Name: "t", Help: "next theme"}},
	{live, []string{"?"}, toggleHelp, views.Key{Section: looking, Name: "?", Help: "this help", Hint: "help"}},
	{anywhere, []string{"q"}, func(*Model, string) tea.Cmd { return tea.Quit }, views.Key{Section: looking, Name: "q", Help: "quit", Hint: "quit"}},
}

// keysOf describes the keys of a place.
func keysOf(where place) []views.Key {
	var keys []views.Key
	for _, b := range bindings {
		if b.places&where != 0 {
			keys = append(keys, b.Key)
		}
	}
	return keys
}

func (m *Model) place() place {
	switch {
	case m.picker != nil:
		return picking
	case m.controls.Watcher != nil:
		return watching
	}
	return playing
}

func (m *Model) keyHelp() []views.Key {
	switch {
	case m.prompt != nil:
		return m.prompt.keys
	case m.frame.Overlay != views.NoOverlay:
		return append([]views.Key{{Name: "esc", Hint: "back"}}, keysOf(m.place())...)
	}
	return keysOf(m.place())
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	if key == "ctrl+c" {
		m.Interrupted = true
		return tea.Quit
	}
	m.frame.KeyAt, m.frame.Refusal = m.session.Now(), ""
	if m.prompt != nil {
		m.typeKey(msg)
		return nil
	}
	bound := func(where place) int {
		return slices.IndexFunc(bindings, func(b binding) bool { return b.places&where != 0 && slices.Contains(b.keys, key) })
	}
	if at := bound(m.place()); at >= 0 {
		return bindings[at].run(m, key)
	}
	switch {
	case m.place() == watching && bound(playing) >= 0:
		m.frame.Refusal = "Watching is read-only: the key " + key + " is for the playground."
	case m.place() == picking && strings.TrimSpace(msg.Text) != "":
		openFilter(m, key) // typing a name is the natural way to look for it
		m.edit(msg)
	}
	return nil
}
