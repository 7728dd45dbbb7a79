package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/windows"
)

// pipeClosed reports whether a write failed because its reader has gone.
func pipeClosed(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

// passOn has the child inherit one end of an os.Pipe, which is inheritable already,
// under the same number. Go passes on only the handles that are listed.
func passOn(file *os.File, child *exec.Cmd) error {
	child.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(file.Fd())}}
	return nil
}

// A console's input has modes of its own. CONIN$ is that input even if standard
// input is a pipe.
func saveTerminalModes() (restore func(), err error) {
	input, err := os.OpenFile("CONIN$", os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	inputModes, inputErr := term.GetState(input.Fd())
	outputModes, outputErr := term.GetState(os.Stdout.Fd())
	return func() {
		_ = term.Restore(input.Fd(), inputModes)
		_ = term.Restore(os.Stdout.Fd(), outputModes)
	}, cmp.Or(inputErr, outputErr)
}
