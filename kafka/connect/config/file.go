package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// entry is one key of a file, with its value.
type entry struct {
	name, text string
	// shown and file say where a Spring application has it, and under what name.
	shown, file string
	// err is why the value is not known. It is reported only if the value is needed.
	err error
}

func (e entry) field() field { return keys[strings.ToLower(e.name)].field }

// lastEntry returns the entry that wins for a key, or an empty one.
func lastEntry(entries []entry, name string) entry {
	for _, e := range slices.Backward(entries) {
		if e.name == name {
			return e
		}
	}
	return entry{}
}

// fileContents is what a config file says.
type fileContents struct {
	entries []entry // the strongest last
	leftOut leftOutKeys
	dialect dialect
}

// addFile takes the connection keys of a Java, kcat, JAAS or Spring Boot file.
func (vs values) addFile(path string, env environment) (leftOutKeys, error) {
	contents, err := readContents(path, env)
	if err == nil {
		err = checkUnderstood(contents)
	}
	if err != nil {
		return nil, fmt.Errorf("config file %s: %w", path, err)
	}
	dir := filepath.Dir(path)
	providers := newProviders(contents.entries, dir, env)
	for _, e := range contents.entries {
		name := strings.ToLower(e.name)
		k, known := keys[name]
		if !known {
			contents.leaveOut(e, reasonUnknownName)
			continue
		}
		v := value{name: cmp.Or(e.shown, name) + " in " + cmp.Or(e.file, path), source: fromFile, dir: dir}
		if v.text, err = providers.resolve(e.text); e.err != nil || err != nil {
			v.err = fmt.Errorf("%s: %w", v.name, cmp.Or(e.err, err))
		}
		if v.text = strings.TrimSpace(v.text); strings.ContainsRune(v.text, utf8.RuneError) {
			v.err = notUTF8(v.name, contents.dialect)
		}
		vs.set(k, v)
	}
	return contents.leftOut, nil
}

// readContents tells the kinds of file apart.
func readContents(path string, env environment) (fileContents, error) {
	text, err := readText(path)
	if err != nil {
		return fileContents{}, err
	}
	if strings.ContainsRune(text, 0) || strings.HasPrefix(text, pemStart) {
		return fileContents{}, errors.New("not a file of key=value lines; a certificate or a store goes after --ca or --cert")
	}
	lines := trimmedLines(text)
	uncommented := strings.Join(slices.DeleteFunc(slices.Clone(lines), isComment), "\n")
	if jaasFile().MatchString(uncommented) {
		return fileContents{entries: []entry{{name: "sasl.jaas.config", text: uncommented, shown: "the login"}}}, nil
	}
	if isSpringFile(path, withUnixLineEnds(text)) {
		return readSpring(path, text, env)
	}
	family := dialectOf(path, lines)
	if family == java {
		if err := checkJAASLine(lines); err != nil {
			return fileContents{}, err
		}
	}
	sections, err := parseSections(lines, family)
	if err == nil {
		err = checkNotNested(lines)
	}
	contents := chooseSections(sections)
	contents.dialect = family
	return contents, err
}
