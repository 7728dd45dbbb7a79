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
	// changed, if set, gets the text as it is typed, and nothing once it is cancelled.
	changed func(text string)

	fields []textinput.Model
	focus  int
}

func (m *Model) open(p *prompt, first string) {
	for range p.labels {
		field := textinput.New()
		field.CharLimit = longestTyped
		field.SetVirtualCursor(false)
		field.Focus() // only the one that has the focus is sent keys
		p.fields = append(p.fields, field)
	}
	p.fields[0].SetValue(first)
	m.push(p)
}

func (m *Model) openFilter() {
	p := &prompt{
		labels: []string{"Filter"}, accept: "keep", changed: m.setFilter, submit: func([]string) error { return nil },
		hint: "Part of a topic, of a partition such as orders-3, or of a member's id or host.",
	}
	m.open(p, m.selection.lens.Filter)
}

func (m *Model) setFilter(text string) {
	m.selection.changeLens(func(l *views.Lens) { l.Filter = text })
}

func (p *prompt) keys() ([]binding, reach) {
	field := binding{Binding: bind("tab", "shift+tab", "down", "up"), name: "tab", rank: 1, run: withKey(p.moveFocus)}
	cancel := binding{Binding: bind("esc"), name: "esc", hint: "cancel", run: plain(p.cancel)}
	if len(p.fields) > 1 {
		field.hint = "next field"
	}
	if p.changed != nil {
		cancel.hint = "clear"
	}
	return []binding{{Binding: bind("enter"), name: "enter", hint: p.accept, run: plain(p.enter)}, field, cancel}, takesAllKeys
}

func (p *prompt) enter(m *Model) {
	values := make([]string, len(p.fields))
	for i, field := range p.fields {
		values[i] = field.Value()
	}
	if err := p.submit(values); err != nil {
		p.problem = strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
	} else {
		closeAll[*prompt](m)
	}
}

func (p *prompt) cancel(m *Model) {
	closeAll[*prompt](m)
	if p.changed != nil {
		p.changed("")
	}
}

func (p *prompt) moveFocus(m *Model, key string) {
	switch {
	case len(p.fields) == 1 && m.onFleet():
		m.moveInFleet(key)
	case key == "tab" || key == "down":
		p.focus = (p.focus + 1) % len(p.fields)
	default:
		p.focus = (p.focus + len(p.fields) - 1) % len(p.fields)
	}
}

// edit drops the field's commands, which only read the clipboard.
func (p *prompt) edit(msg tea.Msg) {
	p.fields[p.focus], _ = p.fields[p.focus].Update(msg)
	p.problem = ""
	if p.changed != nil {
		p.changed(p.fields[0].Value())
	}
}

func (p *prompt) show(_ *Model, frame *views.Frame) {
	view := &views.Prompt{Focus: p.focus, Hint: p.hint, Problem: p.problem}
	for i, label := range p.labels {
		field := views.Field{Label: label, Text: p.fields[i].Value(), Cursor: p.fields[i].Position()}
		if i < len(p.blanks) {
			field.Blank = p.blanks[i]
		}
		view.Fields = append(view.Fields, field)
	}
	frame.Prompt = view
}
