package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/model/words"
	"partiscope/views"
)

// This file has the keys that act on a playground, and their prompts.

// do starts an action, and brings the picture back to the present to show it.
func (m *Model) do(action lab.Action) {
	m.closeHelp()
	m.goLive()
	if m.controls.Runner != nil {
		m.controls.Runner.TakeOver()
	}
	m.controls.Do(action)
}

func act(kind lab.ActionKind) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd {
		m.goLive()
		action, seen := lab.Action{Kind: kind}, true
		m.withGroup(func(state *group.State, g *group.Group) {
			action.Group, action.Topic = g.FirstName, m.topic(state)
			action.Member, seen = m.selection.target(state, kind)
		})
		if seen {
			m.do(action)
		} else {
			m.refuse("The filter hides every member. Press esc to clear it.")
		}
		return nil
	}
}

// topic is that of the selected partition, or else the group's first.
func (m *Model) topic(state *group.State) string {
	if m.selection.rowFocus {
		return m.selection.partition.Topic
	}
	return m.selection.in(state).Setup.Topics[0]
}

func changeRate(m *Model, key string) tea.Cmd {
	if isPlus(key) {
		return act(lab.RateUp)(m, key)
	}
	return act(lab.RateDown)(m, key)
}

func addGroup(m *Model, _ string) tea.Cmd {
	m.do(lab.Action{Kind: lab.AddGroup, Count: 1})
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection = selection{group: len(state.Groups)} })
	return nil
}

func nextGroup(m *Model, _ string) tea.Cmd {
	m.closeHelp()
	m.withGroup(func(state *group.State, g *group.Group) {
		if len(state.Groups) == 1 {
			m.refuse("There is only one group.")
		} else if m.selection = (selection{group: (slices.Index(state.Groups, g) + 1) % len(state.Groups)}); m.frame.Tab == views.Compare {
			m.frame.Tab, m.selection.group = views.Grid, 0
		}
	})
	return nil
}

// ask opens a prompt whose values fill in an action for the group on the screen.
func (m *Model) ask(kind lab.ActionKind, p *prompt, fill func(a *lab.Action, values []string) error) {
	m.goLive()
	m.withGroup(func(state *group.State, g *group.Group) {
		start := lab.Action{Kind: kind, Group: g.FirstName, Topic: m.topic(state)}
		p.submit = func(values []string) error {
			action := start
			err := fill(&action, values)
			if err == nil {
				m.do(action)
			}
			return err
		}
		m.open(p, "")
	})
}

func openMessage(m *Model, _ string) tea.Cmd {
	m.ask(lab.Produce, &prompt{
		labels: []string{"Value", "Key (optional)"}, accept: "send",
		hint: "The same key always goes to the same partition; with none, they take turns.",
	}, func(a *lab.Action, values []string) error {
		a.Value, a.Key = values[0], values[1]
		return nil
	})
	return nil
}

func openMember(m *Model, _ string) tea.Cmd {
	m.ask(lab.Add, &prompt{
		labels: []string{"Topics", "From", "Group"}, blanks: []string{"the group's", "as the group", "this one"}, accept: "add",
		hint: "From is beginning, end or an offset, and counts only where there is no commit.",
	}, func(a *lab.Action, values []string) (err error) {
		a.Topics = lab.SplitList(values[0])
		if a.From, err = origin("from", values[1]); err != nil {
			return err
		}
		m.selection.member, m.selection.label = nil, ""
		if name := strings.TrimSpace(values[2]); name != "" {
			return m.chooseGroup(a, name)
		}
		return nil
	})
	return nil
}

// chooseGroup points an action that adds a member, and the screen, at a group. One
// that is not there is added with it.
func (m *Model) chooseGroup(a *lab.Action, name string) error {
	if err := lab.CheckName(name); err != nil {
		return fmt.Errorf("group: %w", err)
	}
	m.withGroup(func(state *group.State, _ *group.Group) {
		at := slices.IndexFunc(state.Groups, func(g *group.Group) bool {
			return g.Name == name || g.FirstName == name || g.FirstName == m.controls.Prefix+name
		})
		if a.Group = name; at < 0 {
			a.Kind, a.Count, at = lab.AddGroup, 1, len(state.Groups)
		}
		m.selection = selection{group: at}
	})
	return nil
}

func openTopic(m *Model, _ string) tea.Cmd {
	var name string
	m.withGroup(func(state *group.State, _ *group.Group) {
		topics := slices.CompactFunc(slices.Clone(state.Logs), func(a, b group.PartitionOffsets) bool { return a.Topic == b.Topic })
		name = fmt.Sprint("topic-", max(len(topics), 1)+1)
	})
	m.ask(lab.AddTopic, &prompt{
		labels: []string{"Topic", "Partitions"}, blanks: []string{name, "3"}, accept: "add",
		hint: "The producer writes to every topic in turn.",
	}, func(a *lab.Action, values []string) (err error) {
		typed, size, _ := strings.Cut(strings.TrimSpace(values[0]), ":") // as in --topic
		a.Topic = cmp.Or(typed, name)
		if err := lab.CheckName(a.Topic); err != nil {
			return fmt.Errorf("topic: %w", err)
		}
		if a.Count, err = words.Number(cmp.Or(strings.TrimSpace(values[1]), size, "3"), 1, lab.MaxPartitions); err != nil {
			return fmt.Errorf("partitions: %w", err)
		}
		m.frame.Tab, m.frame.Overlay = views.Log, views.NoOverlay // the grid has only what is read
		return nil
	})
	return nil
}

func openReader(m *Model, _ string) tea.Cmd {
	m.ask(lab.Read, &prompt{
		labels: []string{"From", "Partitions"}, blanks: []string{"beginning", "all"}, accept: "read",
		hint: "From beginning, end or an offset. Partitions such as 0,2 or TOPIC or TOPIC:1.",
	}, func(a *lab.Action, values []string) error { return m.fillLog(a, "from", values) })
	return nil
}

func openDelete(m *Model, _ string) tea.Cmd {
	m.ask(lab.Delete, &prompt{
		labels: []string{"Delete before", "Partitions"}, blanks: []string{"the end", "all"}, accept: "delete",
		hint: "The offset becomes the log start. Partitions such as 0,2 or TOPIC or TOPIC:1.",
	}, func(a *lab.Action, values []string) error { return m.fillLog(a, "before", values) })
	return nil
}

// fillLog reads a place and some partitions, and turns to the view that has both.
func (m *Model) fillLog(a *lab.Action, label string, values []string) (err error) {
	if a.From, err = origin(label, values[0]); err != nil {
		return err
	}
	topic, partitions, err := lab.ParsePartitions(values[1])
	if err != nil {
		return fmt.Errorf("partitions: %w", err)
	}
	a.Topic, a.Partitions = cmp.Or(topic, a.Topic), partitions
	m.frame.Tab, m.frame.Overlay = views.Log, views.NoOverlay
	return nil
}

func origin(label, text string) (lab.Origin, error) {
	if strings.TrimSpace(text) == "" {
		return lab.Origin{}, nil
	}
	from, err := lab.ParseOrigin(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", label, err)
	}
	return from, err
}
