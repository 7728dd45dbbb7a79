package model

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/lab"
	"partiscope/views"
)

// longestTyped is the most characters in a typed key or value.
const longestTyped = 1000

var promptKeys = []views.Key{{Name: "enter", Hint: "send"}, {Name: "tab", Hint: "value or key", Rank: 1}, {Name: "esc", Hint: "cancel"}}

// prompt is a message being typed: a value and a key.
type prompt struct {
	fields [2]textinput.Model
	focus  int
}

func openPrompt(m *Model, _ string) tea.Cmd {
	m.prompt = &prompt{}
	for i := range m.prompt.fields {
		field := textinput.New()
		field.CharLimit = longestTyped
		field.Focus() // only the one that has the focus is sent keys
		m.prompt.fields[i] = field
	}
	if m.frame.Overlay == views.Help {
		m.frame.Overlay = views.NoOverlay
	}
	return nil
}

func (m *Model) typeKey(msg tea.KeyPressMsg) {
	switch p := m.prompt; msg.String() {
	case "enter":
		m.do(lab.Action{Kind: lab.Produce, Value: p.fields[0].Value(), Key: p.fields[1].Value()})
		m.prompt = nil
	case "esc":
		m.prompt = nil
	case "tab", "shift+tab", "up", "down":
		p.focus = 1 - p.focus
	default:
		p.edit(msg)
	}
}

// edit drops the field's commands, which only blink its own cursor or read the
// clipboard.
func (p *prompt) edit(msg tea.Msg) {
	p.fields[p.focus], _ = p.fields[p.focus].Update(msg)
}

func (p *prompt) view() *views.Prompt {
	view := &views.Prompt{Focus: p.focus}
	for i, label := range []string{"Value", "Key (optional)"} {
		view.Fields = append(view.Fields, views.Field{Label: label, Text: p.fields[i].Value(), Cursor: p.fields[i].Position()})
	}
	return view
}
