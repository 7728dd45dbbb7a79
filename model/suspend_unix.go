//go:build unix

package model

import "golang.org/x/sys/unix"

// hasJobControl reports whether a shell started the program as a job. If the terminal
// ran it directly, as ssh -t and docker run do, nothing could resume it.
var hasJobControl = func() bool {
	session, err := unix.Getsid(0)
	processGroup, _ := unix.Getpgid(0)
	return err == nil && session != processGroup
}
