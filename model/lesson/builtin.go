package lesson

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"partiscope/model/words"
)

// The files are named NUMBER-NAME.yaml.
//
//go:embed lessons/*.yaml
var files embed.FS

// Tour is the lesson that a comparison runs when it has no keys and no scenario.
const Tour = "side-by-side"

// Builtin lists the built-in lessons, in the order in which to take them.
func Builtin() ([]*Scenario, error) {
	paths, err := fs.Glob(files, "lessons/*.yaml")
	if err != nil {
		return nil, err
	}
	lessons := make([]*Scenario, len(paths))
	for i, file := range paths {
		source, err := files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		_, name, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".yaml"), "-")
		if lessons[i], err = Parse(name, source); err != nil {
			return nil, err
		}
	}
	return lessons, nil
}

// Find returns the built-in lesson with that name or number, or else the scenario
// in that file.
func Find(name string) (*Scenario, error) {
	lessons, err := Builtin()
	if err != nil {
		return nil, err
	}
	var names []string
	for i, l := range lessons {
		if normalize(name) == normalize(l.Name) || name == strconv.Itoa(i+1) {
			return l, nil
		}
		names = append(names, l.Name)
	}
	s, err := Read(name)
	if os.IsNotExist(err) && !strings.ContainsAny(name, `./\`) {
		return nil, fmt.Errorf("there is no lesson or file %q: %s", name, words.Suggest(name, names))
	}
	return s, err
}
