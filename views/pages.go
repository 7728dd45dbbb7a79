package views

import (
	"slices"

	"partiscope/kafka/input"
	"partiscope/views/internal/ui"
)

// Tab names a page.
type Tab int

// The pages.
const (
	Grid Tab = iota
	Rebalances
	Events
	Messages
	Members
	Overview
	Lag
	Findings
	Log
	Compare
	Wire
)

type page struct {
	name string
	draw func(s *screen, w, h int) ui.Block
	// play and watch are its place among the tabs of such a run, or zero. A watcher
	// reads no messages, and sees no member's connection.
	play, watch int
}

// pages is the registry.
var pages = []page{
	Grid:       {name: "grid", draw: gridPage, play: 1, watch: 1},
	Rebalances: {name: "rebalances", draw: rebalancesPage, play: 2, watch: 3},
	Events:     {name: "events", draw: eventsPage, play: 3, watch: 6},
	Messages:   {name: "messages", draw: messagesPage, play: 4},
	Members:    {name: "members", draw: membersPage, play: 5, watch: 5},
	Overview:   {name: "overview", draw: overviewPage, play: 6, watch: 7},
	Lag:        {name: "lag", draw: lagPage, play: 7, watch: 4},
	Findings:   {name: "findings", draw: findingsPage, play: 10, watch: 2},
	Log:        {name: "log", draw: logPage, play: 8, watch: 8},
	Compare:    {name: "compare", draw: comparePage},
	Wire:       {name: "wire", draw: wirePage, play: 9},
}

func (t Tab) String() string { return pages[t].name }

// Tabs lists the pages of a run in order.
func Tabs(setup input.Setup) (tabs []Tab) {
	place := func(tab Tab) int { return pages[tab].play }
	if setup.Compare {
		tabs = []Tab{Compare}
	} else if setup.Watching() {
		place = func(tab Tab) int { return pages[tab].watch }
	}
	for tab := range Tab(len(pages)) {
		if place(tab) > 0 && (tab != Findings || !setup.Compare) { // a comparison is not judged
			tabs = append(tabs, tab)
		}
	}
	slices.SortFunc(tabs, func(a, b Tab) int { return place(a) - place(b) })
	return tabs
}
