package model

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"partiscope/views"
)

// longestTyped is the most characters in a field.
const longestTyped = 1000

// prompt is something being typed, in one field or several.
type prompt struct {
	labels []string
	// blanks say what each field means if it is left empty.
	blanks []string
	hint   string
	// accept is the word for enter. If submit fails the prompt stays open, with
	// the problem in place of its hint.
	accept  string
	submit  func(values []string) error
	problem string
	// filter is set when the text is applied as it is typed.
	filter bool

	fields []textinput.Model
	focus  int
}

func (m *Model) open(p *prompt, first string) {
	for range p.labels {
		field := textinput.New()
		field.CharLimit = longestTyped
		field.Focus() // only the one that has the focus is sent keys
		p.fields = append(p.fields, field)
	}
	p.fields[0].SetValue(first)
	m.prompt = p
	m.closeHelp()
}

func (p *prompt) keys() []views.Key {
	keys := []views.Key{{Name: "enter", Hint: p.accept}}
	if len(p.fields) > 1 {
		keys = append(keys, views.Key{Name: "tab", Hint: "next field", Rank: 1})
	}
	if p.filter {
		return append(keys, views.Key{Name: "esc", Hint: "clear"})
	}
	return append(keys, views.Key{Name: "esc", Hint: "cancel"})
}

func openFilter(m *Model, _ string) tea.Cmd {
	accept := "keep"
	if m.picker != nil {
		accept = "watch"
	}
	m.open(&prompt{
		labels: []string{"Filter"}, filter: true, accept: accept,
		hint: "Part of a topic, of a partition such as orders-3, or of a member's id or host.",
		submit: func([]string) error {
			if m.picker != nil {
				pickGroup(m, "")
			}
			return nil
		},
	}, m.selection.lens.Filter)
	return nil
}

func (m *Model) typeKey(msg tea.KeyPressMsg) {
	switch p, key := m.prompt, msg.String(); {
	case key == "enter":
		values := make([]string, len(p.fields))
		for i, field := range p.fields {
			values[i] = field.Value()
		}
		if err := p.submit(values); err != nil {
			p.problem = strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
		} else {
			m.prompt = nil
		}
	case key == "esc":
		if m.prompt = nil; p.filter {
			m.selection.changeLens(func(l *views.Lens) { l.Filter = "" })
		}
	case m.picker != nil && (key == "up" || key == "down"):
		movePicker(m, key)
	case key == "tab" || key == "down":
		p.focus = (p.focus + 1) % len(p.fields)
	case key == "shift+tab" || key == "up":
		p.focus = (p.focus + len(p.fields) - 1) % len(p.fields)
	default:
		m.edit(msg)
	}
}

// edit drops the field's commands, which only blink its own cursor or read the
// clipboard.
func (m *Model) edit(msg tea.Msg) {
	p := m.prompt
	p.fields[p.focus], _ = p.fields[p.focus].Update(msg)
	if p.problem = ""; p.filter {
		m.selection.changeLens(func(l *views.Lens) { l.Filter = p.fields[0].Value() })
	}
}

func (p *prompt) view() *views.Prompt {
	view := &views.Prompt{Focus: p.focus, Hint: p.hint, Problem: p.problem}
	for i, label := range p.labels {
		field := views.Field{Label: label, Text: p.fields[i].Value(), Cursor: p.fields[i].Position()}
		if i < len(p.blanks) {
			field.Blank = p.blanks[i]
		}
		view.Fields = append(view.Fields, field)
	}
	return view
}
