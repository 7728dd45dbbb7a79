package e2e

import (
	"errors"
	"os"
	"syscall"
)

// These tests need a pty and signals, so TestMain runs none on Windows. This file lets them compile.

const (
	sigStop, sigContinue = syscall.Signal(0), syscall.Signal(0)
	hasPty               = false
)

func kill(int, syscall.Signal) error   { return errors.ErrUnsupported }
func mkfifo(string, uint32) error      { return errors.ErrUnsupported }
func ownSession() *syscall.SysProcAttr { return nil }
func peakMiB(*os.ProcessState) float64 { return 0 }
