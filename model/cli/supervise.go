package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
)

// A screen runs in a child process, watched by the one that the user started.
// A panic on one of a Kafka library's goroutines cannot be recovered, so only
// another process can put the terminal back after it.

const (
	supervisedVariable = "PARTISCOPE_SUPERVISED"
	// Go exits with 2 on a panic, so the child tells a usage error another way.
	exitPanic      = 2
	exitChildUsage = 64
)

func supervised() bool { return os.Getenv(supervisedVariable) != "" }

func usageCode() int {
	if supervised() {
		return exitChildUsage
	}
	return exitUsage
}

// runFunc is the body of a command.
type runFunc = func(cmd *cobra.Command, args []string) error

// superviseScreen wraps the body of a command that may show a screen. The parent
// never enters the body, so a pipe that it names is read once, by the child.
func superviseScreen(look *lookOptions, run runFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		if look.onScreen() && !supervised() {
			return supervise(cmd.Context())
		}
		return run(cmd, args)
	}
}

// supervise runs this same command line as a child, and ends as it does.
func supervise(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	before, err := term.GetState(os.Stdout.Fd())
	if err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	// Held back, since what is written to the alternate screen vanishes with it.
	var stderr bytes.Buffer
	child := exec.CommandContext(ctx, self, os.Args[1:]...)
	child.Env = append(os.Environ(), supervisedVariable+"=1")
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, &stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	child.WaitDelay = 5 * time.Second
	if err := child.Run(); child.ProcessState == nil {
		return err
	}

	code := child.ProcessState.ExitCode()
	crashed := code == exitPanic || code < 0
	if crashed {
		fmt.Print(ansi.ResetStyle, ansi.ResetBackgroundColor, ansi.ResetModeBracketedPaste, ansi.ResetModifyOtherKeys,
			ansi.ResetModeMouseButtonEvent, ansi.ResetModeMouseExtSgr,
			ansi.DisableKittyKeyboard, ansi.ResetModeAltScreenSaveCursor, ansi.ShowCursor)
		_ = term.Restore(os.Stdout.Fd(), before)
	}
	_, _ = stderr.WriteTo(os.Stderr)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case crashed:
		return errors.New("the screen crashed (" + child.ProcessState.String() + ")")
	case code == exitChildUsage:
		return exitCode(exitUsage)
	}
	return exitCode(code)
}

// endWithSupervisor ends the child's run if its supervisor is killed outright.
func endWithSupervisor(ctx context.Context, end context.CancelCauseFunc) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for supervisor := os.Getppid(); os.Getppid() == supervisor; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
	end(signalled(syscall.SIGHUP))
}
