package model

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"partiscope/kafka/outfile"
	"partiscope/kafka/record"
	"partiscope/kafka/session"
	"partiscope/kafka/text"
	"partiscope/views"
)

// saved is how saving the history went.
type saved struct {
	path string
	span time.Duration
	err  error
}

func (s saved) String() string {
	if s.err != nil {
		return "The history was not saved: " + s.err.Error()
	}
	return fmt.Sprintf("Saved the last %s as %s", text.Seconds(s.span), s.path)
}

func saveHistory(m *Model, _ string) tea.Cmd {
	s := m.session
	result := sync.OnceValue(func() saved { return save(s) })
	m.saves = append(m.saves, result)
	return func() tea.Msg { return result() }
}

// save writes the history to a new file in the working folder.
func save(s *session.Session) saved {
	stem := "partiscope-" + time.Now().Format("20060102-150405")
	for n, path := 2, stem+".jsonl"; ; n, path = n+1, fmt.Sprintf("%s-%d.jsonl", stem, n) {
		w, err := record.Create(path, record.Options{Began: s.Began()})
		if errors.Is(err, fs.ErrExist) || errors.Is(err, outfile.ErrInUse) {
			continue
		} else if err != nil {
			return saved{err: err}
		}
		span, err := s.Save(w)
		if err != nil {
			w.Discard()
		}
		return saved{path, span, err}
	}
}

func (m *Model) tellSaved(result saved) {
	m.reply = reply{views.Reply{Text: result.String(), Refusal: result.err != nil}, time.Now().Add(2 * replyFor)}
}

// FinishSaving waits for each save that the user asked for, and says how it went.
// It is for when the screen has ended.
func (m *Model) FinishSaving() (told []string) {
	for _, result := range m.saves {
		told = append(told, result().String())
	}
	return told
}
