package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// path looks beside the config file first, so that a folder of settings works
// from anywhere, and then in the working directory, as Kafka's tools do.
func (v value) path() string {
	// No shell sees a path in a file, or after --flag=.
	if rest, found := strings.CutPrefix(filepath.ToSlash(v.text), "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if v.dir != "" && !filepath.IsAbs(v.text) {
		beside := filepath.Join(v.dir, v.text)
		if _, err := os.Stat(beside); !errors.Is(err, fs.ErrNotExist) {
			return beside
		}
	}
	return v.text
}

// wrapError says which store err is about.
func (v value) wrapError(err error) error {
	// Past this length it is more likely an encoded store than its path.
	if v.inline || len(v.text) > 255 {
		return fmt.Errorf("%s: %w", v.name, err)
	}
	return fmt.Errorf("%s (%s): %w", v.text, v.name, err)
}
