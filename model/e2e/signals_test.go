//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"partiscope/kafka/observe/observetest"
	"partiscope/kafka/testwait"
)

// startUnread starts a command on a terminal that nobody reads.
func startUnread(t *testing.T, cmd *exec.Cmd) (master *os.File, before *term.State) {
	t.Helper()
	master, tty, err := pty.Open()
	must(t, err)
	t.Cleanup(func() { _ = master.Close() })
	defer tty.Close()
	must(t, pty.Setsize(tty, &pty.Winsize{Cols: 120, Rows: 40}))
	before, err = term.GetState(tty.Fd())
	must(t, err)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = ownSession()
	cmd.Cancel = func() error { return kill(-cmd.Process.Pid, syscall.SIGKILL) }
	must(t, cmd.Start())
	return master, before
}

// fill writes to a pipe until it takes no more.
func fill(t *testing.T, pipe *os.File) {
	t.Helper()
	descriptor := int(pipe.Fd())
	must(t, unix.SetNonblock(descriptor, true))
	for err := error(nil); err == nil; {
		_, err = unix.Write(descriptor, []byte{0})
	}
	must(t, unix.SetNonblock(descriptor, false))
}

// terminateUntilGone repeats SIGTERM, since two that come together count as one.
func terminateUntilGone(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	gone := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the exit code is checked below
		close(gone)
	}()
	for timeout := time.After(patience); ; {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-gone:
			equal(t, "exit code", cmd.ProcessState.ExitCode(), 143)
			return
		case <-timeout:
			t.Fatal("the program did not end")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func awaitRecorded(t *testing.T, path, text string, times int) {
	t.Helper()
	observetest.Eventually(t, "the recording to have "+text, func() bool {
		data, _ := os.ReadFile(path) // it may not be there yet
		return strings.Count(string(data), text) >= times
	})
}

// outlives checks that a run goes on recording.
func outlives(t *testing.T, path string) {
	t.Helper()
	awaitRecorded(t, path, `"poll"`, strings.Count(contents(t, path), `"poll"`)+15)
}

// ignoringHangUps is the program as nohup starts it, but for its redirections.
func ignoringHangUps(t *testing.T, args ...string) *exec.Cmd {
	cmd := program(t, args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap "" HUP; exec "$0" "$@"`}, cmd.Args...)
	return cmd
}

func TestAHangUpEndsARun(t *testing.T) {
	testwait.Parallel(t)
	p := inPipe(t)
	p.match("assigned")
	must(t, p.cmd.Process.Signal(syscall.SIGHUP))
	_ = p.cmd.Wait()
	equal(t, "exit code", p.cmd.ProcessState.ExitCode(), 129)
}

func TestAnIgnoredHangUpStaysIgnored(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	broker := startBroker(t)
	for _, onScreen := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		cmd := ignoringHangUps(t, "watch", "g", "-b", broker, "--record", path)
		if onScreen {
			master, _ := startUnread(t, cmd)
			awaitRecorded(t, path, `"poll"`, 3)
			must(t, master.Close())
			must(t, kill(-cmd.Process.Pid, syscall.SIGHUP))
		} else {
			must(t, cmd.Start())
			awaitRecorded(t, path, `"poll"`, 1)
			must(t, cmd.Process.Signal(syscall.SIGHUP))
		}
		outlives(t, path)
		terminateUntilGone(t, cmd)
	}
}

func TestASecondSignalEndsAScreenWhoseTerminalHasStoppedReading(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	path := filepath.Join(t.TempDir(), "r.jsonl")
	cmd := program(t, "--record", path, "--rate=200", "--work-time=1ms")
	master, before := startUnread(t, cmd)
	observetest.Eventually(t, "the screen to take the terminal", func() bool {
		now, _ := term.GetState(master.Fd())
		return !reflect.DeepEqual(now, before)
	})
	// A ctrl+s stops the output at once, where filling the terminal would take seconds.
	raw, err := term.GetState(master.Fd())
	must(t, err)
	raw.Iflag |= unix.IXON
	must(t, term.SetState(master.Fd(), raw))
	_, err = master.WriteString("\x13")
	must(t, err)
	outlives(t, path)
	terminateUntilGone(t, cmd)
}

func TestASecondSignalEndsARunWhoseErrorsAreNotRead(t *testing.T) {
	testwait.SkipIfShort(t)
	testwait.Parallel(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	fill(t, writer)
	fifo := filepath.Join(t.TempDir(), "fifo")
	must(t, mkfifo(fifo, 0o600))
	cmd := program(t, "report", fifo)
	cmd.Stderr = writer
	must(t, cmd.Start())
	must(t, os.WriteFile(fifo, []byte("no recording\n"), 0o600))
	// It may yet be reading, and then one signal does. Otherwise it is stuck telling the error.
	time.Sleep(300 * time.Millisecond)
	terminateUntilGone(t, cmd)
}

func TestTheScreenEndsWithItsSupervisor(t *testing.T) {
	testwait.Parallel(t)
	// The shell keeps the terminal's session alive, so that no hang-up tells the screen.
	s := inShell(t, `trap "" HUP; "$0" --theme=light; sleep 600`, "")
	s.see("Stable")
	must(t, kill(onlyChild(t, s.cmd.Process.Pid), syscall.SIGKILL))
	s.await("the screen to end", func(f frame) bool { return !f.alternate })
}

func TestAScreenKeepsTheShellsDescriptors(t *testing.T) {
	testwait.Parallel(t)
	s := inShell(t, `partiscope lesson /dev/fd/3 3<"$1"`, scenarioFile(t, "title: Piped\nsteps:\n- say: It came through.\n"))
	s.see("It came through.")
}
