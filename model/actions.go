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

// This file has the keys that act on a playground, and their prompts.

// do starts an action, and brings the picture back to the present to show it.
func (m *Model) do(action lab.Action) {
	m.goLiveToAct()
	if m.controls.Runner != nil {
		m.controls.Runner.TakeOver()
	}
	if !m.challenged() {
		m.controls.Do(action)
	} else if why := m.controls.Runner.Play(action); why != "" {
		m.refuse(why)
	}
}

func (m *Model) act(kind lab.ActionKind) {
	m.goLiveToAct()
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
}

// topic is that of the selected partition, or else the group's first.
func (m *Model) topic(state *group.State) string {
	if m.selection.rowFocus {
		return m.selection.partition.Topic
	}
	return m.selection.in(state).Setup.Topics[0]
}

func (m *Model) changeRate(key string) {
	if isPlus(key) {
		m.act(lab.RateUp)
	} else {
		m.act(lab.RateDown)
	}
}

// zeroScore changes nothing that a lesson expects, and so does not take over.
func (m *Model) zeroScore() {
	m.goLiveToAct()
	m.controls.Do(lab.Action{Kind: lab.ZeroScore})
}

func (m *Model) addGroup() {
	m.do(lab.Action{Kind: lab.AddGroup, Count: 1})
	m.withGroup(func(state *group.State, _ *group.Group) { m.selection = selection{group: len(state.Groups)} })
}

func (m *Model) nextGroup() {
	m.withGroup(func(state *group.State, g *group.Group) {
		switch {
		case len(state.Groups) == 1:
			m.refuse("There is only one group.")
		case m.tab == views.Compare:
			m.selection = selection{}
			m.turnTo(views.Grid)
		default:
			m.selection = selection{group: (slices.Index(state.Groups, g) + 1) % len(state.Groups)}
			m.page = newPage(m.tab)
		}
	})
}

// ask opens a prompt whose values fill in an action for the group on the screen.
func (m *Model) ask(kind lab.ActionKind, p *prompt, fill func(a *lab.Action, values []string) error) {
	m.goLiveToAct()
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

func (m *Model) openMessage() {
	m.ask(lab.Produce, &prompt{
		labels: []string{"Value", "Key (optional)"}, accept: "send",
		hint: "The same key always goes to the same partition; with none, they take turns.",
	}, func(a *lab.Action, values []string) error {
		a.Value, a.Key = values[0], values[1]
		return nil
	})
}

func (m *Model) openMember() {
	hint := "From is beginning, end or an offset, and counts only where there is no commit."
	if m.showsShareGroup() {
		hint = "From is beginning, end or an offset, for a group that has yet to start."
	}
	m.ask(lab.Add, &prompt{
		labels: []string{"Topics", "From", "Group"}, blanks: []string{"the group's", "as the group", "this one"}, accept: "add", hint: hint,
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

func (m *Model) openTopic() {
	var name string
	m.withGroup(func(state *group.State, _ *group.Group) {
		topics := slices.CompactFunc(slices.Clone(state.Logs), func(a, b input.PartitionOffsets) bool { return a.Topic == b.Topic })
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
		if a.Count, err = text.ParseNumber(cmp.Or(strings.TrimSpace(values[1]), size, "3"), 1, lab.MaxPartitions); err != nil {
			return fmt.Errorf("partitions: %w", err)
		}
		m.turnTo(views.Log) // the grid has only what is read
		return nil
	})
}

func (m *Model) openReader() {
	m.ask(lab.Read, &prompt{
		labels: []string{"From", "Partitions"}, blanks: []string{"beginning", "all"}, accept: "read",
		hint: "From beginning, end or an offset. Partitions such as 0,2 or TOPIC or TOPIC:1.",
	}, func(a *lab.Action, values []string) error { return m.fillLog(a, "from", values) })
}

func (m *Model) openDelete() {
	m.ask(lab.Delete, &prompt{
		labels: []string{"Delete before", "Partitions"}, blanks: []string{"the end", "all"}, accept: "delete",
		hint: "The offset becomes the log start. Partitions such as 0,2 or TOPIC or TOPIC:1.",
	}, func(a *lab.Action, values []string) error { return m.fillLog(a, "before", values) })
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
	m.turnTo(views.Log)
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
