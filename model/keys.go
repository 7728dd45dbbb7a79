package model

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/input"
	"partiscope/kafka/lab"
)

// The sections of the help.
const (
	inLesson = "Lesson"
	inFleet  = "The list of groups"
	members  = "Members"
	traffic  = "Group and traffic"
	trouble  = "Trouble and repair"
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
)

func isPlus(key string) bool { return key == "+" || key == "=" }

// These say why a key is disabled.

func unlessLive(now situation) string {
	if now.replay {
		return "This is a recording: that key is for a live run."
	}
	return ""
}

func unlessHosting(now situation) string {
	if !now.replay && now.run == input.RunWatch {
		return "Watching is read-only: that key is for the playground."
	}
	return unlessLive(now)
}

func unlessPlaying(now situation) string {
	if !now.replay && now.run == input.RunCompare {
		return "A comparison keeps its three groups and their modes."
	}
	return unlessHosting(now)
}

func unlessComparing(now situation) string {
	return cmp.Or(unlessLive(now), only(now.run == input.RunCompare, "That key is for compare."))
}

func unlessWatching(now situation) string { return only(watching(now), "That key is for watch.") }

func unlessListable(now situation) string {
	return only(now.inFleet || watching(now), "That key is for watch.")
}

func unlessReplaying(now situation) string { return only(now.replay, "That key is for a replay.") }

func ifWatching(now situation) string {
	return only(!watching(now) && !now.inFleet, "That key is for the playground.")
}

func unlessSuspendable(now situation) string {
	if unlessHosting(now) == "" {
		return "Suspending would stop the playground's consumers too. Space pauses the picture."
	}
	return only(hasJobControl(), "There is no shell to return to.")
}

func only(works bool, otherwise string) string {
	if works {
		return ""
	}
	return otherwise
}

// These say when a key is in the bottom line.

func flowing(now situation) bool    { return !travelling(now) }
func travelling(now situation) bool { return now.paused || now.replay }
func paused(now situation) bool     { return now.paused && !now.again }
func replaying(now situation) bool  { return now.replay || now.again }
func watching(now situation) bool   { return now.run == input.RunWatch && !now.replay }

// labKey is a key that does one thing to the playground.
func labKey(section, name string, kind lab.ActionKind, help, hint string, rank int) binding {
	return binding{
		Binding: bind(name), run: plain(func(m *Model) { m.act(kind) }),
		section: section, name: name, help: help, hint: hint, rank: rank, disabled: unlessHosting, hinted: flowing,
	}
}

func (b binding) inShare(help string) binding {
	b.shareHelp = help
	return b
}

// runKeys act on the run, or move through it.
var runKeys = []binding{
	labKey(members, "a", lab.Add, "add a consumer", "add", 1),
	labKey(members, "x", lab.Stop, "stop: commit, then leave", "stop", 2).inShare("stop: acknowledge, then leave"),
	labKey(members, "X", lab.Kill, "kill: no commit, no goodbye", "kill", 3).inShare("kill it with a record in hand"),
	labKey(members, "f", lab.Freeze, "freeze or thaw its processing", "freeze", 5),
	labKey(members, "s", lab.Slow, "make it slow, or fast again", "slow", 10),
	labKey(members, "r", lab.Restart, "restart it", "restart", 6),

	{
		Binding: bind("m"), run: plain(func(m *Model) { m.act(lab.NextMode) }), disabled: unlessPlaying,
		section: traffic, name: "m", help: "next mode, in a fresh group", hint: "mode", rank: 4, hinted: flowing,
	}, {
		Binding: bind("M"), run: plain((*Model).toggleShare), disabled: unlessPlaying,
		section: traffic, name: "M", help: "to a share group, or back",
	}, {
		Binding: bind(signs...), run: withKey((*Model).changeRate), disabled: unlessHosting,
		section: traffic, name: "+ -", help: "produce faster or slower", hint: "rate", rank: 8, hinted: flowing,
	}, {
		Binding: bind("p"), run: plain((*Model).openMessage), disabled: unlessHosting,
		section: traffic, name: "p", help: "type a message and follow it", hint: "produce", rank: 9, hinted: flowing,
	},
	labKey(traffic, "P", lab.AddPartition, "add a partition", "partition", 11),
	{Binding: bind("K"), run: plain((*Model).openKeys), disabled: unlessHosting, section: traffic, name: "K", help: "give messages keys, or a hot one"},
	{
		Binding: bind("c"), run: plain((*Model).zeroScore), disabled: unlessComparing,
		section: traffic, name: "c", help: "clear the score", hint: "clear", rank: 4, hinted: flowing,
	},

	{Binding: bind("!"), run: plain((*Model).poison), disabled: unlessHosting, section: trouble, name: "!", help: "send a poison message"},
	labKey(trouble, "C", lab.Cure, "cure: roll out a fix for it", "", 0),
	{Binding: bind("U"), run: plain((*Model).openRoll), disabled: unlessHosting, section: trouble, name: "U", help: "rolling restart, or stop one"},
	{Binding: bind("O"), run: plain((*Model).openReset), disabled: unlessHosting, section: trouble, name: "O", help: "reset a stopped group's offsets"},

	{Binding: bind("G"), run: plain((*Model).addGroup), disabled: unlessPlaying, section: reading, name: "G", help: "add a group, with one member"},
	{Binding: bind("g"), run: plain((*Model).nextGroup), disabled: ifWatching, section: reading, name: "g", help: "look at the next group"},
	{Binding: bind("T"), run: plain((*Model).openTopic), disabled: unlessHosting, section: reading, name: "T", help: "add a topic"},
	{
		Binding: bind("A"), run: plain((*Model).openMember), disabled: unlessHosting,
		section: reading, name: "A", help: "add a consumer, with options",
	},
	{Binding: bind("R"), run: plain((*Model).openReader), disabled: unlessHosting, section: reading, name: "R", help: "start a reader, in no group"},
	labKey(reading, "E", lab.StopReading, "end the newest reader", "", 0),
	{Binding: bind("D"), run: plain((*Model).openDelete), disabled: unlessHosting, section: reading, name: "D", help: "delete old records"},

	{
		Binding: bind("space"), run: plain((*Model).togglePause),
		section: inTime, name: "space", help: "pause the picture, or go on", hint: "pause", rank: 7, hinted: flowing,
	},
	{Binding: bind("space"), run: plain((*Model).togglePause), name: "space", hint: "live", hinted: paused},
	{Binding: bind("space"), run: plain((*Model).togglePause), name: "space", hint: "play/pause", hinted: replaying},
	{
		Binding: bind(",", "."), run: withKey((*Model).stepEvent),
		section: inTime, name: ", .", help: "previous or next event", hint: "event", rank: 1, hinted: travelling,
	}, {
		Binding: bind("[", "]"), run: withKey((*Model).stepRebalance),
		section: inTime, name: "[ ]", help: "previous or next rebalance", hint: "rebalance", rank: 1, hinted: travelling,
	}, {
		Binding: bind("<", ">"), run: withKey((*Model).skip),
		section: inTime, name: "< >", help: "skip back or ahead", hint: "skip", rank: 2, hinted: travelling,
	}, {
		Binding: bind(":"), run: plain((*Model).openGoTo),
		section: inTime, name: ":", help: "go to a time", hint: "go to", rank: 6, hinted: travelling,
	}, {
		Binding: bind(signs...), run: withKey((*Model).changeSpeed), disabled: unlessReplaying,
		section: inTime, name: "+ -", help: "play faster or slower", hint: "speed", rank: 1,
	}, {
		Binding: bind("w"), run: saveHistory, disabled: unlessLive,
		section: inTime, name: "w", help: "write the history to a file", hint: "save", rank: 2, hinted: paused,
	},

	{
		Binding: bind("/"), run: plain((*Model).openFilter),
		section: lens, name: "/", help: "filter by topic, member or host", hint: "filter", rank: 1, hinted: watching,
	}, {
		Binding: bind("o"), run: plain((*Model).nextOrder),
		section: lens, name: "o", help: "order by lag, time behind, trend", hint: "order", rank: 3, hinted: watching,
	}, {
		Binding: bind("z", "Z"), run: withKey((*Model).fold),
		section: lens, name: "z Z", help: "fold this topic, or all", hint: "fold", rank: 4, hinted: watching,
	},
	{Binding: bind("i"), run: plain((*Model).nextZoom), section: lens, name: "i", help: "next time scale, or fit again"},
	{
		Binding: bind(signs...), run: withKey((*Model).zoomBy), disabled: unlessWatching,
		section: lens, name: "+ -", help: "zoom the charts in or out", hint: "zoom", rank: 13,
	}, {
		Binding: bind("g"), run: plain((*Model).showFleet), disabled: unlessListable,
		section: lens, name: "g", help: "the list of groups", hint: "groups", rank: 5,
	},
}

// lookingKeys go from page to page.
var lookingKeys = []binding{
	{
		Binding: bind("tab", "shift+tab"), run: withKey((*Model).changeTab),
		section: around, name: "tab", help: "next view; shift+tab back", hint: "views", rank: 2,
	},
	{Binding: bind(digits...), run: withKey((*Model).changeTab), section: around, name: "1-9 0", help: "go to a view"},
	{Binding: bind("esc"), run: plain((*Model).goBack), section: around, name: "esc", help: "back; clear filter and zoom"},
	{Binding: bind("?"), run: plain(func(m *Model) { m.push(&help{}) }), section: around, name: "?", help: "this help", hint: "help"},
}

// programKeys work in the lists of groups and lessons too.
var programKeys = []binding{
	{Binding: bind("t"), run: plain((*Model).nextTheme), keepsHelp: true, section: around, name: "t", help: "next theme"},
	{
		Binding: bind("ctrl+z"), run: suspend, disabled: unlessSuspendable,
		section: around, name: "ctrl+z", help: "suspend; fg returns",
	},
	{Binding: bind("q"), run: func(*Model, string) tea.Cmd { return tea.Quit }, section: around, name: "q", help: "quit", hint: "quit"},
}

// suspend pauses a replay, which would otherwise leap over the time away.
func suspend(m *Model, _ string) tea.Cmd {
	if m.travel != nil {
		m.travel.playing = false
	}
	return tea.Suspend
}
