package record

import (
	"errors"
	"os"
)

// ErrInUse is the error of Create for a file that another Writer has open.
var ErrInUse = errors.New("another partiscope is recording to it")

// InUse reports whether a Writer, of any process, has the file open.
func InUse(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // opening a named pipe would block
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(lock(file), ErrInUse)
}
