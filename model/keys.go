package model

import (
	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/lab"
	"partiscope/views"
)

// place is a set of circumstances, each with keys of its own.
type place int

// A screen is of one kind, and may be in some states as well.
const (
	playing place = 1 << iota
	comparing
	watching
	replaying
	picking  // a group
	choosing // a lesson

	flowing // a live picture, not paused
	paused  // a live picture, paused
	guided  // in a lesson, which may be in one of the next three states
	asked
	awaited
	finished
	helping

	hosting  = playing | comparing
	live     = hosting | watching
	looking  = live | replaying
	anywhere = looking | picking | choosing
)

// binding is one row of the key table: where it applies, what to press, what it
// does, and what the user is told. The first that fits a key is the one to run.
type binding struct {
	places place
	keys   []string
	run    func(m *Model, key string) tea.Cmd
	views.Key
	// hinted narrows the places in which the bottom line has it.
	hinted place
}

// The sections of the help.
const (
	inLesson = "Lesson"
	members  = "Members"
	traffic  = "Group and traffic"
	reading  = "More ways to read"
	lens     = "Narrowing down"
	inTime   = "Time"
	around   = "Looking"
)

var (
	along  = []string{"up", "down", "k", "j", "pgup", "pgdown", "home", "end"}
	across = []string{"left", "right", "h", "l"}
	digits = []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "0"}
	signs  = []string{"+", "=", "-", "_"}
	next   = []string{"n", "enter"}
)

func keys(names ...string) []string { return names }

var bindings = []binding{
	{helping, append(keys("tab", "shift+tab"), append(across, along[:6]...)...), turnHelp, views.Key{}, 0},

	{asked, digits[:4], predict, views.Key{Name: "1-4", Hint: "predict"}, 0},
	{asked, keys("n"), goOn, views.Key{Name: "n", Hint: "skip"}, 0},
	{asked, keys("enter"), askAgain, views.Key{}, 0},
	{awaited, next, goOn, views.Key{Name: "n", Hint: "next"}, 0},
	{finished, next, continueCourse, views.Key{Name: "n", Hint: "lessons"}, 0},
	{guided, keys("n"), notYet, views.Key{Section: inLesson, Name: "n", Help: "go on; so does enter"}, 0},
	{guided, nil, nil, views.Key{Section: inLesson, Name: "1-4", Help: "predict, when asked"}, 0},

	{hosting, keys("a"), act(lab.Add), views.Key{Section: members, Name: "a", Help: "add a consumer", Hint: "add", Rank: 1}, flowing},
	{hosting, keys("x"), act(lab.Stop), views.Key{Section: members, Name: "x", Help: "stop: commit, then leave", Hint: "stop", Rank: 2}, flowing},
	{hosting, keys("X"), act(lab.Kill), views.Key{Section: members, Name: "X", Help: "kill: no commit, no goodbye", Hint: "kill", Rank: 3}, flowing},
	{hosting, keys("f"), act(lab.Freeze), views.Key{Section: members, Name: "f", Help: "freeze or thaw its processing", Hint: "freeze", Rank: 5}, flowing},
	{hosting, keys("s"), act(lab.Slow), views.Key{Section: members, Name: "s", Help: "make it slow, or fast again", Hint: "slow", Rank: 10}, flowing},
	{hosting, keys("r"), act(lab.Restart), views.Key{Section: members, Name: "r", Help: "restart it", Hint: "restart", Rank: 6}, flowing},

	{playing, keys("m"), act(lab.NextMode), views.Key{Section: traffic, Name: "m", Help: "next mode, in a fresh group", Hint: "mode", Rank: 4}, flowing},
	{hosting, signs, changeRate, views.Key{Section: traffic, Name: "+ -", Help: "produce faster or slower", Hint: "rate", Rank: 8}, flowing},
	{hosting, keys("p"), openMessage, views.Key{Section: traffic, Name: "p", Help: "type a message and follow it", Hint: "produce", Rank: 9}, flowing},
	{hosting, keys("P"), act(lab.AddPartition), views.Key{Section: traffic, Name: "P", Help: "add a partition", Hint: "partition", Rank: 11}, flowing},

	{playing, keys("G"), addGroup, views.Key{Section: reading, Name: "G", Help: "add a group, with one member"}, 0},
	{hosting | replaying, keys("g"), nextGroup, views.Key{Section: reading, Name: "g", Help: "look at the next group"}, 0},
	{hosting, keys("T"), openTopic, views.Key{Section: reading, Name: "T", Help: "add a topic"}, 0},
	{hosting, keys("A"), openMember, views.Key{Section: reading, Name: "A", Help: "add a consumer, with options"}, 0},
	{hosting, keys("R"), openReader, views.Key{Section: reading, Name: "R", Help: "start a reader, in no group"}, 0},
	{hosting, keys("E"), act(lab.StopReading), views.Key{Section: reading, Name: "E", Help: "end the newest reader"}, 0},
	{hosting, keys("D"), openDelete, views.Key{Section: reading, Name: "D", Help: "delete old records"}, 0},

	{flowing, keys("space"), togglePause, views.Key{Section: inTime, Name: "space", Help: "pause the picture, or go on", Hint: "pause", Rank: 7}, 0},
	{paused, keys("space"), togglePause, views.Key{Section: inTime, Name: "space", Help: "pause the picture, or go on", Hint: "live"}, 0},
	{replaying, keys("space"), togglePause, views.Key{Section: inTime, Name: "space", Help: "pause the picture, or go on", Hint: "play/pause"}, 0},
	{looking, keys(",", "."), stepEvent, views.Key{Section: inTime, Name: ", .", Help: "previous or next event", Hint: "event", Rank: 1}, paused | replaying},
	{looking, keys("[", "]"), stepRebalance, views.Key{Section: inTime, Name: "[ ]", Help: "previous or next rebalance", Hint: "rebalance", Rank: 1}, paused | replaying},
	{looking, keys("<", ">"), skip, views.Key{Section: inTime, Name: "< >", Help: "skip back or ahead", Hint: "skip", Rank: 2}, paused | replaying},
	{looking, keys(":"), openGoTo, views.Key{Section: inTime, Name: ":", Help: "go to a time", Hint: "go to", Rank: 6}, paused | replaying},
	{replaying, signs, changeSpeed, views.Key{Section: inTime, Name: "+ -", Help: "play faster or slower", Hint: "speed", Rank: 1}, 0},
	{live, keys("w"), saveHistory, views.Key{Section: inTime, Name: "w", Help: "write the history to a file", Hint: "save", Rank: 2}, paused},

	{looking | picking, keys("/"), openFilter, views.Key{Section: lens, Name: "/", Help: "filter by topic, member or host", Hint: "filter", Rank: 1}, watching | picking},
	{looking, keys("o"), nextOrder, views.Key{Section: lens, Name: "o", Help: "order by lag, time behind, trend", Hint: "order", Rank: 3}, watching},
	{looking, keys("z", "Z"), fold, views.Key{Section: lens, Name: "z Z", Help: "fold this topic, or all", Hint: "fold", Rank: 4}, watching},
	{looking, keys("i"), cycleZoom, views.Key{Section: lens, Name: "i", Help: "next scale of the timeline"}, 0},
	{watching, signs, zoom, views.Key{Section: lens, Name: "+ -", Help: "zoom the timeline in or out", Hint: "zoom", Rank: 13}, 0},
	{watching, keys("g"), openPicker, views.Key{Section: lens, Name: "g", Help: "choose another group", Hint: "groups", Rank: 5}, 0},

	{picking, along, movePicker, views.Key{Name: "↑ ↓", Hint: "choose", Rank: 2}, 0},
	{picking, keys("enter"), pickGroup, views.Key{Name: "enter", Hint: "watch"}, 0},
	{choosing, along, moveInCourse, views.Key{Name: "↑ ↓", Hint: "choose", Rank: 2}, 0},
	{choosing, digits, pickLesson, views.Key{}, 0},
	{choosing, next, continueCourse, views.Key{Name: "enter", Hint: "start"}, 0},

	{looking, across, moveAcross, views.Key{Section: around, Name: "← → h l", Help: "select a member"}, 0},
	{looking, along[:4], moveAlong, views.Key{Section: around, Name: "↑ ↓ k j", Help: "select a partition, scroll"}, 0},
	{looking, along[4:6], moveAlong, views.Key{Section: around, Name: "pgup pgdn", Help: "a page at a time"}, 0},
	{looking, along[6:], moveAlong, views.Key{Section: around, Name: "home end", Help: "first, last"}, 0},
	{looking, keys("enter"), toggleDetails, views.Key{Section: around, Name: "enter", Help: "details of the selection", Hint: "details", Rank: 12}, 0},
	{looking, keys("tab", "shift+tab"), changeTab, views.Key{Section: around, Name: "tab", Help: "next view; shift+tab back", Hint: "views", Rank: 2}, 0},
	{looking, digits[:9], changeTab, views.Key{Section: around, Name: "1-9", Help: "go to a view"}, 0},
	{anywhere, keys("esc"), goBack, views.Key{Section: around, Name: "esc", Help: "back; clear the filter"}, 0},
	{anywhere, keys("t"), nextTheme, views.Key{Section: around, Name: "t", Help: "next theme"}, 0},
	{looking, keys("?"), toggleHelp, views.Key{Section: around, Name: "?", Help: "this help", Hint: "help"}, 0},
	{anywhere, keys("q"), func(*Model, string) tea.Cmd { return tea.Quit }, views.Key{Section: around, Name: "q", Help: "quit", Hint: "quit"}, 0},
}
