package testwait

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestABusyMachineRunsOnlyAFewTestsAndTheLongOnesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var idle atomic.Bool
		s := newScheduler(func() bool {
			time.Sleep(time.Millisecond)
			return idle.Load()
		})
		for i := range alwaysRunning {
			s.start(fmt.Sprint("Early", i))
		}
		s.markLong("Slow")
		for _, name := range []string{"Quick", "Slow/sub", "Slower"} {
			go s.start(name)
			synctest.Wait()
		}
		runs := func(want ...string) {
			t.Helper()
			time.Sleep(time.Second)
			s.mu.Lock()
			defer s.mu.Unlock()
			got := slices.DeleteFunc(slices.Sorted(maps.Keys(s.running)), func(name string) bool { return name[0] == 'E' })
			if !slices.Equal(got, want) {
				t.Errorf("running: got %q, want %q", got, want)
			}
		}
		runs()
		s.finish("Early0")
		runs("Slow/sub")
		s.finishParentsOf("Early1/sub")
		runs("Quick", "Slow/sub")
		idle.Store(true)
		runs("Quick", "Slow/sub", "Slower")
	})
}
