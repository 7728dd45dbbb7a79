package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var soakLength = flag.Duration("soak", 0, "how long BenchmarkSoak plays; without it that is skipped")

// churn is pressed a key a second, over and over. A space is a pause. It leaves as
// many members as it found, and every mode has its turn.
var churn = strings.Repeat(strings.Repeat("aaXfsfxrx", 3)+"  m   ", 4)

// soaked is what the playground's process held.
type soaked struct {
	// resident is its memory in MiB, once a second.
	resident                []float64
	descriptors, goroutines int
}

// BenchmarkSoak plays at 1,000 messages a second under constant churn. A short
// run and a long one end in the same state, so what the long one holds besides
// is a leak. It reads /proc.
func BenchmarkSoak(b *testing.B) {
	if *soakLength == 0 {
		b.Skip("pass -soak 30m")
	}
	var short, long soaked
	for b.Loop() {
		short, long = soak(b, 1), soak(b, int(soakLength.Seconds())/len(churn)+1)
	}
	third := len(long.resident) / 3
	b.Logf("MiB at each tenth: %.0f", slices.Collect(func(yield func(float64) bool) {
		for tenth := range slices.Chunk(long.resident, (len(long.resident)+9)/10) {
			yield(percentile(tenth, 50))
		}
	}))
	report(b, map[string]float64{
		"minutes": float64(len(long.resident)) / 60, "peak-MiB": slices.Max(long.resident),
		"middle-third-MiB": percentile(long.resident[third:2*third], 50), "last-third-MiB": percentile(long.resident[2*third:], 50),
		"short-goroutines": float64(short.goroutines), "long-goroutines": float64(long.goroutines),
		"short-descriptors": float64(short.descriptors), "long-descriptors": float64(long.descriptors),
	})
}

func soak(b *testing.B, rounds int) (result soaked) {
	s := inTerminal(b, command(b, partiscope(b, "--rate=1000", "--work-time=1ms", "--consumers=4", "--partitions=8")))
	s.await("4 members")
	written := make(chan string)
	go func() { // only the end is of interest, and the program must never wait
		var last []byte
		for a := range s.arrivals {
			last = append(last[max(0, len(last)-4<<20):], a.data...)
		}
		written <- string(last)
	}()
	process := screenProcess(b, s.cmd.Process.Pid)
	// Nothing is pressed at the end, so that killed members' sessions run out.
	for _, key := range strings.Repeat(churn, rounds) + strings.Repeat(" ", 15) {
		if key != ' ' {
			s.press(string(key))
		}
		time.Sleep(time.Second)
		result.resident = append(result.resident, residentMiB(b, process))
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", process))
	must(b, err)
	must(b, syscall.Kill(process, syscall.SIGQUIT)) // at which Go lists its goroutines
	result.descriptors = len(descriptors)
	result.goroutines = len(regexp.MustCompile(`(?m)^goroutine \d+ `).FindAllString(<-written, -1))
	_ = s.cmd.Wait() // it says that the screen crashed
	return result
}

// screenProcess is the child in which a program runs its screen.
func screenProcess(b *testing.B, parent int) int {
	lists, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	must(b, err)
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		if child, err := strconv.Atoi(strings.TrimSpace(string(children))); err == nil {
			return child
		}
	}
	b.Fatal("the program has no child")
	return 0
}

func residentMiB(b *testing.B, process int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", process))
	must(b, err)
	pages, err := strconv.Atoi(strings.Fields(string(status))[1])
	must(b, err)
	return float64(pages*os.Getpagesize()) / (1 << 20)
}
