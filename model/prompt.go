package model

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/lab"
	"partiscope/views"
)

// longestTyped is the most characters in a typed key, value or filter.
const longestTyped = 1000

// prompt is something being typed: a message or a filter.
type prompt struct {
	labels []string
	fields []textinput.Model
	focus  int
	hint   string
	keys   []views.Key
	// filter is set when the text is applied as it is typed.
	filter bool
}

func (m *Model) open(p *prompt, values ...string) {
	for _, value := range values {
		field := textinput.New()
		field.CharLimit = longestTyped
		field.SetValue(value)
		field.Focus() // only the one that has the focus is sent keys
		p.fields = append(p.fields, field)
	}
	m.prompt = p
	m.closeHelp()
}

func openMessage(m *Model, _ string) tea.Cmd {
	m.open(&prompt{
		labels: []string{"Value", "Key (optional)"},
		hint:   "The same key always goes to the same partition; with none, they take turns.",
		keys:   []views.Key{{Name: "enter", Hint: "send"}, {Name: "tab", Hint: "value or key", Rank: 1}, {Name: "esc", Hint: "cancel"}},
	}, "", "")
	return nil
}

func openFilter(m *Model, _ string) tea.Cmd {
	accept := "keep"
	if m.picker != nil {
		accept = "watch"
	}
	m.open(&prompt{
		labels: []string{"Filter"}, filter: true,
		hint: "Part of a topic, of a partition such as orders-3, or of a member's id or host.",
		keys: []views.Key{{Name: "enter", Hint: accept}, {Name: "esc", Hint: "clear"}},
	}, m.selection.lens.Filter)
	return nil
}

func (m *Model) typeKey(msg tea.KeyPressMsg) {
	switch p, key := m.prompt, msg.String(); {
	case key == "enter":
		m.prompt = nil
		if !p.filter {
			m.controls.Do(lab.Action{Kind: lab.Produce, Value: p.fields[0].Value(), Key: p.fields[1].Value()})
		} else if m.picker != nil {
			pickGroup(m, key)
		}
	case key == "esc":
		if m.prompt = nil; p.filter {
			m.selection.changeLens(func(l *views.Lens) { l.Filter = "" })
		}
	case m.picker != nil && (key == "up" || key == "down"):
		movePicker(m, key)
	case key == "tab" || key == "shift+tab" || key == "up" || key == "down":
		p.focus = (p.focus + 1) % len(p.fields)
	default:
		m.edit(msg)
	}
}

// edit drops the field's commands, which only blink its own cursor or read the
// clipboard.
func (m *Model) edit(msg tea.Msg) {
	p := m.prompt
	p.fields[p.focus], _ = p.fields[p.focus].Update(msg)
	if p.filter {
		m.selection.changeLens(func(l *views.Lens) { l.Filter = p.fields[0].Value() })
	}
}

func (p *prompt) view() *views.Prompt {
	view := &views.Prompt{Focus: p.focus, Hint: p.hint}
	for i, label := range p.labels {
		view.Fields = append(view.Fields, views.Field{Label: label, Text: p.fields[i].Value(), Cursor: p.fields[i].Position()})
	}
	return view
}
