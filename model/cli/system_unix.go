//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

// pipeClosed reports whether a write failed because its reader has gone.
func pipeClosed(err error) bool { return errors.Is(err, syscall.EPIPE) }

// passOn has the child inherit a file under the same number. ExtraFiles would put it
// at 3, over whatever the user's shell has opened there.
func passOn(file *os.File, _ *exec.Cmd) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFD, 0)
	return err
}

func saveTerminalModes() (restore func(), err error) {
	modes, err := term.GetState(os.Stdout.Fd())
	return func() { _ = term.Restore(os.Stdout.Fd(), modes) }, err
}
