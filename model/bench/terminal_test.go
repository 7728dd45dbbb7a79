package bench

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"partiscope/kafka/observe/observetest"
)

// terminal is a program on a pty. What it writes is timed as it arrives and
// drawn later, so that the emulator's work is in no figure.
type terminal struct {
	b        *testing.B
	cmd      *exec.Cmd
	pty      *os.File
	emulator *vt.Emulator
	began    time.Time
	arrivals chan arrival
}

type arrival struct {
	at   time.Time
	data []byte
}

func inTerminal(b *testing.B, cmd *exec.Cmd) *terminal {
	const width, height = 120, 40
	s := &terminal{b: b, cmd: cmd, emulator: vt.NewEmulator(width, height), arrivals: make(chan arrival, 1<<14), began: time.Now()}
	var err error
	s.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: width, Rows: height})
	must(b, err)
	go func() {
		_, _ = io.Copy(s.pty, s.emulator) // its answers to the program's questions
		_, _ = io.Copy(io.Discard, s.emulator)
	}()
	go func() {
		defer close(s.arrivals)
		buffer := make([]byte, 64<<10)
		for {
			n, err := s.pty.Read(buffer)
			if err != nil {
				return
			}
			s.arrivals <- arrival{time.Now(), bytes.Clone(buffer[:n])}
		}
	}()
	b.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the supervisor and its screen
			_ = cmd.Wait()
		}
		_ = s.emulator.Close()
		_ = s.pty.Close()
	})
	return s
}

// press types a key, and returns when it did.
func (s *terminal) press(key string) time.Time {
	at := time.Now()
	_, err := s.pty.WriteString(key)
	must(s.b, err)
	return at
}

// await returns when the bytes arrived that made the screen match a pattern.
func (s *terminal) await(pattern string) time.Time {
	s.b.Helper()
	want, timeout := regexp.MustCompile(pattern), time.After(observetest.Patience)
	for {
		select {
		case a, open := <-s.arrivals:
			if !open {
				s.b.Fatalf("the program ended before showing %s:\n%s", pattern, s.emulator)
			}
			_, _ = s.emulator.Write(a.data)
			if want.MatchString(s.emulator.String()) {
				return a.at
			}
		case <-timeout:
			s.b.Fatalf("gave up waiting for %s:\n%s", pattern, s.emulator)
		}
	}
}

// finish waits for the program to end, which it must do without a failure.
func (s *terminal) finish() {
	s.b.Helper()
	for a := range s.arrivals {
		_, _ = s.emulator.Write(a.data)
	}
	if err := s.cmd.Wait(); err != nil {
		s.b.Fatalf("%v:\n%s", err, s.emulator)
	}
}
