package model

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
)

// This file has the screen's part in a challenge.

const inChallenge = "Challenge"

var challengeKeys = []binding{
	{Binding: bind("H"), run: plain((*Model).askForHint), section: inChallenge, name: "H", help: "next hint"},
	{Binding: bind("y"), run: retry, section: inChallenge, name: "y", help: "try again from the start"},
}

// moveKey is what a key does to the playground. Hint is for one that the bottom line
// has only in a challenge.
type moveKey struct {
	kind lab.ActionKind
	hint string
}

var moveKeys = map[string]moveKey{
	"a": {kind: lab.Add}, "x": {kind: lab.Stop}, "X": {kind: lab.Kill}, "f": {kind: lab.Freeze}, "s": {kind: lab.Slow},
	"r": {kind: lab.Restart}, "m": {kind: lab.NextMode}, "+ -": {kind: lab.RateUp}, "p": {kind: lab.Produce}, "P": {kind: lab.AddPartition},
	"K": {lab.SetKeys, "keys"}, "!": {lab.Poison, "poison"}, "C": {lab.Cure, "cure"}, "U": {lab.Roll, "roll"}, "O": {lab.Reset, "reset"},
	"G": {lab.AddGroup, "group"}, "T": {lab.AddTopic, "topic"}, "A": {kind: lab.Add}, "R": {lab.Read, "read"},
	"M": {kind: lab.SetMode}, "E": {kind: lab.StopReading}, "D": {lab.Delete, "delete"},
}

func (m *Model) challenged() bool {
	return m.controls.Runner != nil && m.controls.Runner.Challenge() != nil
}

// attempt is how the challenge stands now, whatever the picture shows, or nil.
func (m *Model) attempt() (a *input.Attempt) {
	m.session.Read(func(state *group.State) {
		if state.Cue != nil {
			a = state.Cue.Attempt
		}
	})
	return a
}

// withinRules is runKeys, less what a challenge forbids, and with its moves first in line
// for the bottom line.
func (m *Model) withinRules() []binding {
	if !m.challenged() {
		return runKeys
	}
	if a := m.attempt(); a != nil && a.Over() {
		return runKeys
	}
	keys := slices.Clone(runKeys)
	for i, b := range keys {
		if move, is := moveKeys[b.name]; is && b.section != inTime && b.section != lens {
			why := m.controls.Runner.WhyNot(move.kind)
			keys[i].disabled, keys[i].hint, keys[i].rank = func(situation) string { return why }, cmp.Or(b.hint, move.hint), 1
			keys[i].hinted = flowing
		}
	}
	return keys
}

// attemptKeys are the keys of a challenge as it stands.
func (m *Model) attemptKeys() (keys []binding) {
	if !m.challenged() {
		return nil
	}
	switch a := m.attempt(); {
	case a == nil:
	case !a.Over():
		keys = []binding{{name: "← →", hint: "select", rank: 1, hinted: flowing}}
	case m.controls.Retry != nil:
		keys = []binding{{Binding: bind("y"), run: retry, name: "y", hint: "try again"}}
	}
	return append(keys, challengeKeys...)
}

func (m *Model) askForHint() {
	switch a := m.attempt(); {
	case a == nil:
		m.refuse("The challenge has not begun yet.")
	case a.Over():
		m.refuse("The challenge is over.")
	case a.Hints == 0:
		m.refuse("This challenge has no hints.")
	default:
		m.goLive()
		m.controls.Runner.AskForHint()
	}
}

func retry(m *Model, _ string) tea.Cmd {
	if m.controls.Retry == nil {
		m.refuse("A recording holds one attempt. Press q, and start again.")
		return nil
	}
	m.controls.Retry()
	return tea.Quit
}
