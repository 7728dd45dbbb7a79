// Package testwait is for tests that spend their time waiting for a broker.
package testwait

import (
	"flag"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// Main runs a package's tests. It lifts go test's limit of one parallel test for each
// core, unless -parallel is given, since Parallel decides how many run at once.
func Main(m *testing.M) (exitCode int) {
	// Tests are short of CPU, not memory. A benchmark must collect garbage as the program does.
	if !hasFlag("-test.bench") {
		debug.SetGCPercent(400)
	}
	// For a fuzzer, -parallel is the number of processes.
	if !hasFlag("-test.fuzz") {
		if err := flag.Set("test.parallel", "1000"); err != nil {
			panic(err)
		}
	}
	return m.Run()
}

func hasFlag(prefix string) bool {
	return slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

// MainWithoutLeaks is Main, and fails if any goroutine outlives the tests.
func MainWithoutLeaks(m *testing.M) {
	// A send cut short trips the Sarama producer's breaker, whose timer cannot be
	// stopped and ends by itself in ten seconds.
	breaker := goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer")
	goleak.VerifyTestMain(tests{m}, breaker)
}

type tests struct{ m *testing.M }

func (t tests) Run() int { return Main(t.m) }

// SkipIfShort skips a test under -short. It is for one that waits for more than
// about three seconds, or computes for more than one. Call it before Parallel, which
// starts such tests first.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
	schedule.markLong(t.Name())
}
