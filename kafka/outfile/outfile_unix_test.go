//go:build unix

package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// oldFile returns the path of a file that anyone may read, alone in its folder.
func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "out")
	must(0, os.WriteFile(path, []byte("old"), 0o644))
	return path
}

func writeNew(path string, overwrite bool) *File {
	f := must(Create(path, overwrite))
	must(f.Write([]byte("new")))
	return f
}

func wantFile(t *testing.T, path, content string) {
	t.Helper()
	if got := string(must(os.ReadFile(path))); got != content {
		t.Errorf("the file has %q, want %q", got, content)
	}
}

func TestAFileIsReplacedOnlyByACommit(t *testing.T) {
	path := oldFile(t)
	writeNew(path, true).Discard()
	f := writeNew(path, true)
	wantFile(t, path, "old")
	for _, step := range []func() error{f.Commit, f.Close} {
		if _, err := Create(path, true); !errors.Is(err, ErrInUse) {
			t.Errorf("a second writer got %v", err)
		}
		must(0, step())
	}
	f.Discard()
	wantFile(t, path, "new")
	if mode, files := must(os.Stat(path)).Mode(), must(os.ReadDir(filepath.Dir(path))); mode != private || len(files) != 1 {
		t.Errorf("the mode is %v, and the folder has %v", mode, files)
	}
}

func TestALinkStaysALink(t *testing.T) {
	for _, target := range []string{oldFile(t), filepath.Join(t.TempDir(), "absent")} {
		link := filepath.Join(t.TempDir(), "link")
		must(0, os.Symlink(target, link))
		if _, err := Create(link, false); !errors.Is(err, fs.ErrExist) {
			t.Errorf("without overwrite, got %v", err)
		}
		writeNew(link, true).Discard()
		f := writeNew(link, true)
		must(0, errors.Join(f.Commit(), f.Close()))
		wantFile(t, target, "new")
		if mode := must(os.Stat(target)).Mode(); mode != private || must(os.Readlink(link)) != target {
			t.Errorf("the mode is %v", mode)
		}
	}
}

func TestAFileThatTheShellOpenedIsAddedTo(t *testing.T) {
	path := oldFile(t)
	inherited := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	defer inherited.Close()
	for _, overwrite := range []bool{false, true} {
		writeNew(fmt.Sprint("/dev/fd/", inherited.Fd()), overwrite).Discard()
	}
	wantFile(t, path, "oldnewnew")
}

// Its creator may have yet to lock it, and would fail if another were trying the lock just then.
func TestTheLockOfAnEmptyFileIsNotTried(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first := must(Create(path, false))
	defer first.Close()
	for _, want := range []error{fs.ErrExist, ErrInUse} {
		if _, err := Create(path, false); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		must(first.Write([]byte("new")))
	}
}
