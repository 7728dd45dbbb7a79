package model

import (
	"unicode"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// splitEscape returns the keys that a key press stands for. Most terminals send alt+q as esc
// and then q, so the two keys look like that one when they arrive in one read, as over a slow
// link. Only a text field has a use for alt, to move and delete by word.
func splitEscape(msg tea.KeyPressMsg, typing bool) []tea.KeyPressMsg {
	if !msg.Mod.Contains(tea.ModAlt) || msg.Text != "" || typing && editsByWord(msg) {
		return []tea.KeyPressMsg{msg}
	}
	msg.Mod &^= tea.ModAlt
	switch {
	case !unicode.IsPrint(msg.Code):
	case msg.Mod == 0:
		msg.Text = string(msg.Code)
	case msg.Mod == tea.ModShift:
		msg.Text = string(unicode.ToUpper(msg.Code))
	}
	return []tea.KeyPressMsg{{Code: tea.KeyEscape}, msg}
}

func editsByWord(msg tea.KeyPressMsg) bool {
	keys := textinput.DefaultKeyMap()
	return key.Matches(msg, keys.WordForward, keys.WordBackward, keys.DeleteWordForward, keys.DeleteWordBackward)
}
