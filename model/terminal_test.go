package model

import (
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func TestAJoinedEmojiIsWholeWhereTheTerminalCanDrawIt(t *testing.T) {
	t.Parallel()
	s := teach(t, "title: Hi 👩\u200d💻 there\nsteps:\n  - say: Hi 👩\u200d💻 there\n")
	s.see("Hi 👩 there")
	s.Update(tea.ModeReportMsg{Mode: ansi.ModeUnicodeCore, Value: ansi.ModeReset})
	s.see("Hi 👩\u200d💻 there")
}
