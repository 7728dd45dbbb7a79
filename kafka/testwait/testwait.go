// Package testwait is for tests that spend their time waiting for a broker.
package testwait

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

// parallel fits in one core, at about 4% for each playground, since go test runs a
// package on each. Members that are starved of time miss their heartbeats.
const parallel = "20"

// Overlap lets far more tests run at once than there are cores, unless -parallel
// is given. Call it from TestMain, before the flags are parsed.
func Overlap() {
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.fuzz") }) {
		return // there it is the number of processes
	}
	if err := flag.Set("test.parallel", parallel); err != nil {
		panic(err)
	}
}

// SkipIfShort skips a test under -short. It is for one that must wait out a timeout, or
// that takes more than about four seconds for another reason.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
}
