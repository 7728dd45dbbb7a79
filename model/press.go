package model

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/lab"
	"partiscope/views"
)

// This file finds a key in the key table.

func (m *Model) place() (where place) {
	switch {
	case m.picker != nil:
		return picking
	case m.controls.Course != nil && m.controls.Runner == nil:
		return choosing
	case m.session == nil:
		where = replaying
	case m.controls.Watcher != nil:
		where = watching
	default:
		where = playing
		m.session.Read(func(state *group.State) {
			if state.Setup.Compare {
				where = comparing
			}
		})
	}
	if m.travel == nil {
		where |= flowing
	} else if m.session != nil {
		where |= paused
	}
	if m.frame.Overlay == views.Help {
		where |= helping
	}
	return where | m.lessonPlace()
}

// keyHelp describes the keys that work now.
func (m *Model) keyHelp() (described []views.Key) {
	if m.prompt != nil {
		return m.prompt.keys()
	}
	if m.frame.Overlay != views.NoOverlay {
		described = []views.Key{{Name: "esc", Hint: "back"}}
	}
	where := m.place()
	for _, b := range bindings {
		if b.places&where == 0 {
			continue
		}
		if b.hinted != 0 && b.hinted&where == 0 {
			b.Hint = ""
		}
		if b.places == asked && len(b.keys) > 1 {
			b.Name = m.choiceKeys()
		}
		described = append(described, b.Key)
	}
	return described
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	if key == "ctrl+c" {
		m.Interrupted = true
		return tea.Quit
	}
	if m.reply = (reply{}); m.session != nil {
		m.frame.KeyAt = m.session.Now()
	}
	if m.prompt != nil {
		m.typeKey(msg)
		return nil
	}
	bound := func(where place) int {
		return slices.IndexFunc(bindings, func(b binding) bool { return b.places&where != 0 && slices.Contains(b.keys, key) })
	}
	where := m.place()
	if at := bound(where); at >= 0 {
		return bindings[at].run(m, key)
	}
	switch forPlayground := bound(playing) >= 0; {
	case where == picking && strings.TrimSpace(msg.Text) != "":
		openFilter(m, key) // typing a name is the natural way to look for it
		m.edit(msg)
	case where&watching != 0 && forPlayground:
		m.refuse("Watching is read-only: the key " + key + " is for the playground.")
	case where&replaying != 0 && forPlayground:
		m.refuse("This is a recording: the key " + key + " is for a live run.")
	case where&comparing != 0 && forPlayground:
		m.refuse("A comparison keeps its three groups and their modes.")
	}
	return nil
}

// replyFor is how long the answer to a key stays on the screen.
const replyFor = 5 * time.Second

// reply is the model's own answer to a key. The next key ends it, and so does
// until, if that is set.
type reply struct {
	views.Reply
	until time.Time
}

// remedyKeys are the keys of the actions that the lab may name as a remedy.
var remedyKeys = map[lab.ActionKind]string{lab.Add: "a", lab.Restart: "r", lab.Read: "R"}

// addRemedy follows a refusal by the lab with the key that gets past it.
func (m *Model) addRemedy(state *group.State, frame *views.Frame) {
	remedy, found := lab.RemedyFor(state.Notice)
	fresh := state.NoticeAt >= frame.KeyAt && frame.Now-state.NoticeAt < replyFor
	if found && fresh && m.controls.Do != nil && frame.Reply.Text == "" {
		frame.Reply = views.Reply{Text: state.Notice + " Press " + remedyKeys[remedy.Kind] + " to " + remedy.Effect + ".", Refusal: true}
	}
}

func (m *Model) refuse(why string) {
	m.reply = reply{views.Reply{Text: why, Refusal: true}, time.Now().Add(replyFor)}
}
