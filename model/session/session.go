// Package session puts inputs from every source in one order, reduces them, and
// hands the State and the events to whoever shows them.
package session

import (
	"sync"
	"time"

	"partiscope/kafka/group"
)

// Session is one run. It is a group.Sink.
type Session struct {
	began   time.Time
	inputs  *queue[group.Input]
	events  *queue[group.Event]
	changed chan struct{}
	workers sync.WaitGroup

	mu    sync.Mutex
	state group.State
}

// New starts a session. If onEvents is not nil it gets every event, in order, on
// a goroutine of its own: a slow terminal or pipe holds nothing else up.
func New(onEvents func([]group.Event)) *Session {
	s := &Session{began: time.Now(), inputs: newQueue[group.Input](), events: newQueue[group.Event](), changed: make(chan struct{}, 1)}
	s.workers.Go(s.reduce)
	s.workers.Go(func() {
		for events := range s.events.batches {
			if onEvents != nil {
				onEvents(events)
			}
		}
	})
	return s
}

// Now is the time since the session began.
func (s *Session) Now() time.Duration { return time.Since(s.began) }

// Feed stamps an input and queues it. It never waits.
func (s *Session) Feed(in group.Input) {
	in.At = s.Now()
	s.inputs.push(in)
}

// Read calls read with the State, which it must neither change nor keep.
func (s *Session) Read(read func(*group.State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	read(&s.state)
}

// Changed signals a change that should be shown at once, which new offsets and
// traffic are not. Signals are merged, and are meant for one receiver.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Close reduces what was fed, and returns once every event has been handed on.
func (s *Session) Close() {
	s.inputs.close()
	s.workers.Wait()
}

func (s *Session) reduce() {
	defer s.events.close()
	for inputs := range s.inputs.batches {
		for _, in := range inputs {
			// One input at a time, so that a frame never waits for a backlog.
			var events []group.Event
			s.Read(func(state *group.State) { events = state.Apply(in) })
			s.events.push(events...)
			if len(events) > 0 || in.Report != nil || in.Setup != nil {
				select {
				case s.changed <- struct{}{}:
				default:
				}
			}
		}
	}
	s.Read(func(state *group.State) { s.events.push(state.Finish()...) })
}
