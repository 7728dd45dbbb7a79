package testwait

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// alwaysRunning is how many tests run at once however busy the machine is.
const alwaysRunning = 4

var schedule = newScheduler(new(lateness).isLow)

// Parallel is t.Parallel for a test that runs clients or a broker. Such tests mostly wait,
// so an idle machine can run dozens at once. On a busy one that many would starve each
// other, and their members would miss heartbeats. So a test starts only when the machine
// keeps up with those that are running.
func Parallel(t *testing.T) {
	t.Helper()
	schedule.finishParentsOf(t.Name())
	t.Parallel()
	queued := time.Now()
	schedule.start(t.Name())
	t.Cleanup(func() { schedule.finish(t.Name()) })
	if waited := time.Since(queued); waited > time.Second {
		t.Logf("waited %.1f s for its turn", waited.Seconds())
	}
}

// lateness is a moving average of how late this process's timers fire.
type lateness struct {
	mu      sync.Mutex
	average time.Duration
}

// isLow takes some short naps, and reports whether they and those before end on time.
// It remembers earlier ones, since even an overloaded machine has its calm moments.
func (l *lateness) isLow() bool {
	const naps, nap, remembered = 6, 3 * time.Millisecond, 32
	// A timer may have to wait for one time slice of a process that only computes.
	const onTime = 4 * time.Millisecond
	l.mu.Lock()
	defer l.mu.Unlock()
	for range naps {
		began := time.Now()
		time.Sleep(nap)
		l.average += (time.Since(began) - nap - l.average) / remembered
	}
	return l.average < onTime
}

// scheduler starts tests one at a time, the long ones first. It knows them by name.
type scheduler struct {
	keepsUp func() bool

	mu      sync.Mutex
	started sync.Cond
	queue   []string
	running map[string]bool
	long    []string
}

func newScheduler(keepsUp func() bool) *scheduler {
	s := &scheduler{keepsUp: keepsUp, running: map[string]bool{}}
	s.started.L = &s.mu
	return s
}

func (s *scheduler) markLong(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.long = append(s.long, name)
}

// start returns when the test may run.
func (s *scheduler) start(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.long, func(long string) bool { return long == name || isParent(long, name) }) {
		s.queue = slices.Insert(s.queue, 0, name)
	} else {
		s.queue = append(s.queue, name)
	}
	for s.queue[0] != name || len(s.running) >= alwaysRunning && !s.probe() {
		if s.queue[0] != name {
			s.started.Wait()
		}
	}
	s.queue = slices.DeleteFunc(s.queue, func(other string) bool { return other == name })
	s.running[name] = true
	s.started.Broadcast()
}

// probe lets go of the lock while it asks whether the machine keeps up.
func (s *scheduler) probe() bool {
	s.mu.Unlock()
	defer s.mu.Lock()
	return s.keepsUp()
}

func (s *scheduler) finish(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, name)
}

// finishParentsOf stops counting a test that from now on only waits for its subtests.
func (s *scheduler) finishParentsOf(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.running, func(other string, _ bool) bool { return isParent(other, name) })
}

func isParent(parent, name string) bool { return strings.HasPrefix(name, parent+"/") }
