package model

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/group"
	"partiscope/kafka/input"
	"partiscope/kafka/lab"
	"partiscope/kafka/session"
	"partiscope/kafka/text"
	"partiscope/views"
)

// binding is keys, what they do, and what the user is told of them.
type binding struct {
	key.Binding
	run action
	// name is how the keys are written. With help they are listed under section, and
	// with a hint in the bottom line, where a lower rank stays longer.
	name, section, help, hint string
	// shareHelp, if set, takes the place of help for a share group.
	shareHelp string
	rank      int
	// disabled says why the keys do nothing in a situation, or is empty if they work.
	// hinted narrows the situations in which the bottom line has them. Both may be nil.
	disabled func(situation) string
	hinted   func(situation) bool
	// keepsHelp leaves the help open, which other keys close so that their effect is seen.
	keepsHelp bool
}

type action func(m *Model, key string) tea.Cmd

func bind(keys ...string) key.Binding { return key.NewBinding(key.WithKeys(keys...)) }

func plain(run func(*Model)) action { return withKey(func(m *Model, _ string) { run(m) }) }

func withKey(run func(*Model, string)) action {
	return func(m *Model, key string) tea.Cmd {
		run(m, key)
		return nil
	}
}

// situation is what decides whether a key works.
type situation struct {
	run input.RunKind
	// replay is set for a recording of such a run, and paused while a live one stands still.
	replay, paused bool
	// again is set while a lesson shows something again.
	again bool
	// inFleet is set for a group that is one of many.
	inFleet bool
	// noHistory is set for a fleet that is too large to rewind.
	noHistory bool
}

func (m *Model) situation() situation {
	now := situation{run: input.RunWatch, replay: m.session == nil, paused: m.session != nil && m.travel != nil}
	now.again, now.noHistory = m.travel.showsAgain(), m.session != nil && !m.session.Rewinds()
	m.read(func(state *group.State) {
		now.run = state.Setup.Kind()
		_, now.inFleet = state.InFleet()
	})
	// Until its first input, only the controls tell that a run is a playground.
	if m.controls.Do != nil && now.run == input.RunWatch {
		now.run = input.RunPlay
	}
	return now
}

func (b binding) whyNot(now situation) string {
	if now.noHistory && b.section == inTime && b.name != "space" {
		return "With over " + text.Number(session.MostRewound) + " partitions no history is kept to go back through. Use --record, or choose fewer groups."
	}
	if b.disabled == nil {
		return ""
	}
	return b.disabled(now)
}

// bindings lists the keys of the overlays from the top down, and then, as far as those
// let them through, of the lesson, the page and the whole screen.
func (m *Model) bindings() (all []binding) {
	for _, o := range slices.Backward(m.overlays) {
		keys, reach := o.keys()
		switch all = append(all, keys...); reach {
		case takesAllKeys:
			return all
		case coversPage:
			return append(all, programKeys...)
		}
	}
	if m.onFleet() {
		return append(all, fleetBindings(m.situation())...)
	}
	return slices.Concat(all, m.cueKeys(), m.attemptKeys(), screenKeys(m.withinRules(), m.page))
}

// screenKeys are the keys of the run and of a page. One that the page names too, it does in its own way.
func screenKeys(run []binding, p page) []binding {
	own := p.keys()
	others := slices.DeleteFunc(slices.Clone(run), func(b binding) bool {
		return slices.ContainsFunc(own, func(o binding) bool { return o.name == b.name })
	})
	return slices.Concat(others, own, lookingKeys, programKeys)
}

// keyName is a key as bindings spell it.
type keyName string

func (k keyName) String() string { return string(k) }

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	cmd, bound := m.pressNamed(msg.String())
	// Typing a group's name is the natural way to look for it.
	if m.top() == nil && !bound && strings.TrimSpace(msg.Text) != "" && m.onFleet() {
		m.fleet.filter = ""
		m.openFleetFilter()
	}
	if p, typing := m.top().(*prompt); typing && !bound {
		p.edit(msg)
	}
	return cmd
}

// pressNamed runs the first binding of a key that works now, or else says why none does.
func (m *Model) pressNamed(name string) (cmd tea.Cmd, bound bool) {
	if name == "ctrl+c" {
		m.Interrupted = true
		return tea.Quit, true
	}
	m.noteInput()
	now, reason := m.situation(), ""
	for _, b := range m.bindings() {
		if !key.Matches(keyName(name), b.Binding) {
			continue
		}
		if why := b.whyNot(now); why == "" {
			if !b.keepsHelp {
				closeAll[*help](m)
			}
			return b.run(m, name), true
		} else if reason == "" {
			reason = why
		}
	}
	m.refuse(reason)
	return nil, reason != ""
}

// noteInput makes what was said before a key or a click old news.
func (m *Model) noteInput() {
	m.reply = reply{}
	if m.session != nil {
		m.keyAt = m.session.Now()
	}
}

// describeKeys describes the keys that work now.
func (m *Model) describeKeys() (described []views.Key) {
	now, shares := m.situation(), m.showsShareGroup()
	for _, b := range m.bindings() {
		if b.whyNot(now) != "" {
			continue
		}
		k := views.Key{Name: b.name, Help: b.help, Section: b.section, Rank: b.rank}
		if shares && b.shareHelp != "" {
			k.Help = b.shareHelp
		}
		if b.hinted == nil || b.hinted(now) {
			k.Hint = b.hint
		}
		if slices.Contains(b.Keys(), b.name) {
			k.Click = views.KeyPress(b.name)
		}
		// Overlays that are on each other have the same keys.
		if k.Hint == "" || !slices.Contains(described, k) {
			described = append(described, k)
		}
	}
	return described
}

// replyFor is how long the answer to a key stays on the screen.
const replyFor = 5 * time.Second

// reply is the model's own answer to a key. The next key ends it, and so does
// until, if that is set.
type reply struct {
	views.Reply
	until time.Time
}

func (m *Model) refuse(why string) {
	m.reply = reply{views.Reply{Text: why, Refusal: true}, time.Now().Add(replyFor)}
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
