package model

import (
	"os"
	"strings"
	"testing"
)

func TestSavesWithinOneSecondEachGetAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	s := play(t, setup(3, 0))
	const saves = 20
	for range saves {
		s.keys("w")
		go s.cmd()
	}
	for _, told := range s.FinishSaving() {
		if !strings.HasPrefix(told, "Saved") {
			t.Error(told)
		}
	}
	files, err := os.ReadDir(".")
	must(t, err)
	equal(t, "files", len(files), saves)
}
