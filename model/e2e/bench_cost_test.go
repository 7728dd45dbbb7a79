package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// meterVariable makes the test binary run its arguments as a command, and names
// the file in which to say what that cost.
const meterVariable = "PARTISCOPE_BENCH_METER"

var benchTerminal = terminalOptions{width: 120, height: 40, forget: true}

// cost is what a run took. CPU adds up the process and its children, and MiB is
// the peak resident memory of the largest.
type cost struct {
	Wall, CPU time.Duration
	MiB       float64
}

// metered prepares a run whose cost can be read once it has ended. A fresh process
// starts it, because Linux counts a parent's memory in its child's peak, and this
// one holds a broker.
func metered(b *testing.B, line []string) (*exec.Cmd, func() cost) {
	self, err := os.Executable()
	must(b, err)
	path := filepath.Join(b.TempDir(), "cost")
	cmd := command(b, append([]string{self}, line...)...)
	cmd.Env = append(cmd.Env, meterVariable+"="+path)
	return cmd, func() (c cost) {
		data, err := os.ReadFile(path)
		must(b, err)
		must(b, json.Unmarshal(data, &c))
		return c
	}
}

func meter(path string, line []string) error {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	c := cost{time.Since(began), state.UserTime() + state.SystemTime(), peakMiB(state)}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// percentile is the least sample that p percent of them do not exceed.
func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// report gives a benchmark's figures, by unit. The time of its loop is left out,
// as that is mostly waiting.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
