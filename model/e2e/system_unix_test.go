//go:build unix

package e2e

import (
	"os"
	"runtime"
	"syscall"
)

const (
	sigStop, sigContinue = syscall.SIGSTOP, syscall.SIGCONT
	hasPty               = true
)

var kill, mkfifo = syscall.Kill, syscall.Mkfifo

// ownSession makes a process's standard input its controlling terminal.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true, Setctty: true} }

func peakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		return peak / 1024 // it counts bytes
	}
	return peak
}
