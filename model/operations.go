package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/text"
	"partiscope/views"
)

// This file has the keys that make trouble in a playground, and those that an operator
// would answer it with.

// poison sends a poison message to the selected partition, or else the first.
func (m *Model) poison() {
	m.goLive()
	action := lab.Action{Kind: lab.Poison}
	m.withGroup(func(state *group.State, _ *group.Group) { action.Topic = m.topic(state) })
	if m.selection.rowFocus {
		action.Partitions = []int32{m.selection.partition.Partition}
	}
	m.do(action)
}

// openRoll asks what the members come back as, or stops the rolling restart under way.
func (m *Model) openRoll() {
	m.goLive()
	var setup input.Setup
	var name string
	m.withGroup(func(_ *group.State, g *group.Group) { setup, name = g.Setup, g.FirstName })
	if setup.Rolling() {
		m.do(lab.Action{Kind: lab.Roll, Group: name, Turn: lab.Off})
		return
	}
	hint := "One by one, in this group, to " + text.Alternatives(lab.Modes) + "."
	if setup.Shares() {
		hint = "One by one, in this group. A share group cannot roll to another mode."
	}
	m.ask(lab.Roll, &prompt{
		labels: []string{"Mode", "Assignor"}, blanks: []string{"as it is", "the mode's"}, accept: "roll", hint: hint,
	}, func(a *lab.Action, values []string) (err error) {
		if a.Mode, err = oneOf("mode", values[0], lab.AllModes); err == nil {
			a.Assignor, err = oneOf("assignor", values[1], lab.Assignors(cmp.Or(a.Mode, setup.Mode)))
		}
		return err
	})
}

// toggleShare moves everyone to a fresh share group or, from one, to the first mode.
func (m *Model) toggleShare() {
	m.goLive()
	action := lab.Action{Kind: lab.SetMode, Mode: input.ModeShare}
	m.withGroup(func(_ *group.State, g *group.Group) {
		action.Group = g.FirstName
		if cmp.Or(g.Setup.NextMode, g.Setup.Mode) == input.ModeShare {
			action.Mode = lab.Modes[0]
		}
	})
	m.do(action)
}

func (m *Model) showsShareGroup() (shares bool) {
	if m.controls.Do != nil {
		m.withGroup(func(_ *group.State, g *group.Group) { shares = g.Setup.Shares() })
	}
	return shares
}

// oneOf reads one of some words, or none.
func oneOf[T ~string](label, phrase string, options []T) (T, error) {
	word := T(strings.ToLower(strings.TrimSpace(phrase)))
	if word != "" && !slices.Contains(options, word) {
		return "", fmt.Errorf("%s: %s", label, text.Suggest(string(word), options))
	}
	return word, nil
}

func (m *Model) openReset() {
	m.ask(lab.Reset, &prompt{
		labels: []string{"Reset to", "Partitions"}, blanks: []string{"earliest", "all"}, accept: "reset",
		hint: "To earliest, latest, an offset, or by +1 or -10. Stop every member first.",
	}, func(a *lab.Action, values []string) (err error) {
		if a.From, a.Shift, err = lab.ParseReset(cmp.Or(strings.TrimSpace(values[0]), "earliest")); err != nil {
			return fmt.Errorf("reset to: %w", err)
		}
		topic, partitions, err := lab.ParsePartitions(values[1])
		if err != nil {
			return fmt.Errorf("partitions: %w", err)
		}
		if a.Partitions = partitions; topic != "" || partitions == nil {
			a.Topic = topic // none is all of the group's
		}
		m.turnTo(views.Log)
		return nil
	})
}

func (m *Model) openKeys() {
	usual := "20"
	m.withGroup(func(state *group.State, _ *group.Group) {
		if state.Setup.Keys > 0 {
			usual = fmt.Sprint(state.Setup.Keys)
		}
	})
	m.ask(lab.SetKeys, &prompt{
		labels: []string{"Keys", "Hot key's share"}, blanks: []string{usual, "no hot key"}, accept: "set",
		hint: "How many keys the numbers get; 0 is none. A share is such as 0.9 or 90%.",
	}, func(a *lab.Action, values []string) (err error) {
		if a.Keys.Count, err = text.ParseNumber(cmp.Or(strings.TrimSpace(values[0]), usual), 0, lab.MaxKeys); err != nil {
			return fmt.Errorf("keys: %w", err)
		}
		if strings.TrimSpace(values[1]) != "" {
			if a.Keys.Hot, err = lab.ParseShare(values[1]); err != nil {
				return fmt.Errorf("hot key: %w", err)
			}
		}
		return a.Keys.Check()
	})
}
