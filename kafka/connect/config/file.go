package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds config files and stores. A bundle of every public CA is
// about a quarter of it.
const maxFileSize = 1 << 20

// readFile also reads pipes, so that secrets need not touch the disk. Its
// errors leave the path to the caller.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(data) > maxFileSize {
		return nil, errors.New("the file is larger than the limit of 1 MiB")
	}
	return data, nil
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// decodeText cannot fail: what is not text becomes U+FFFD.
func decodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

type entry struct {
	name, text string
	shown      string // the name in the file, if it is another
}

// addFile takes the connection keys of a Java, kcat, JAAS or Spring Boot file.
func (vs values) addFile(path string, env environment) error {
	entries, family, err := readEntries(path, env)
	if err == nil {
		entries, err = fromSpring(entries, env)
	}
	if err == nil {
		err = checkUnderstood(entries)
	}
	if err != nil {
		return fmt.Errorf("config file %s: %w", path, err)
	}
	providers := newProviders(entries, filepath.Dir(path), env)
	for _, e := range entries {
		name := strings.ToLower(e.name)
		k, known := keys[name]
		if !known {
			continue
		}
		v := value{name: cmp.Or(e.shown, name) + " in " + path, source: fromFile, dir: filepath.Dir(path)}
		if v.text, err = providers.resolve(e.text); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		if v.text = strings.TrimSpace(v.text); strings.ContainsRune(v.text, utf8.RuneError) {
			return notUTF8(v.name, family)
		}
		vs.set(k, v)
	}
	return nil
}

// lineEnd takes trailing blanks with it: after a backslash they would silently
// break a continuation, and Kafka trims values anyway.
var lineEnd = lazyRegexp(`[\t\p{Zs}]*(\r\n|\r|\n)`)

func trimmedLines(text string) []string {
	lines := lineEnd().Split(text+"\n", -1)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

// readEntries also says whether the file is in Java's properties format.
func readEntries(path string, env environment) ([]entry, dialect, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, both, err
	}
	text := decodeText(data)
	if strings.ContainsRune(text, 0) || strings.HasPrefix(text, "-----BEGIN") {
		return nil, both, errors.New("not a file of key=value lines; a certificate or a store goes after --ca or --cert")
	}
	lines := trimmedLines(text)
	uncommented := strings.Join(slices.DeleteFunc(slices.Clone(lines), isComment), "\n")
	switch {
	case jaasFile().MatchString(uncommented):
		return []entry{{name: "sasl.jaas.config", text: uncommented, shown: "the login"}}, both, nil
	case springYAML().MatchString(lineEnd().ReplaceAllString(text, "\n")):
		documents, err := parseYAML(text)
		return mergeDocuments(documents, env), both, err
	case dialectOf(path, lines) == librdkafka:
		entries, err := parseKcat(lines)
		return entries, librdkafka, err
	}
	if err := checkJAASLine(lines); err != nil {
		return nil, java, err
	}
	entries, err := parseJava(lines)
	if err != nil || !strings.Contains(text, "spring.") {
		return entries, java, err
	}
	var documents [][]entry
	for _, document := range springDivider().Split(strings.Join(lines, "\n"), -1) {
		entries, _ := parseJava(strings.Split(document, "\n")) // the whole has parsed
		documents = append(documents, entries)
	}
	return mergeDocuments(documents, env), java, nil
}

// springDivider parts the documents of a Spring properties file.
var springDivider = lazyRegexp(`(?m)^[#!]---$`)

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") }

// keyOf is the key that a line starts with, in lower case.
func keyOf(line string) string {
	return strings.ToLower(line[:max(strings.IndexAny(line, "=: \t"), 0)])
}

// dialectOf decides whether a backslash is an escape, by the keys that only
// one family knows and failing that by kcat's file extension.
func dialectOf(path string, lines []string) dialect {
	found := java
	if strings.EqualFold(filepath.Ext(path), ".conf") {
		found = librdkafka
	}
	for _, line := range lines {
		switch keys[keyOf(line)].dialect {
		case java:
			return java
		case librdkafka:
			found = librdkafka
		case both:
		}
	}
	return found
}

func parseKcat(lines []string) ([]entry, error) {
	var entries []entry
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		name, text, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if !found || strings.ContainsAny(name, ": \t") {
			return nil, fmt.Errorf("line %d is not key=value", i+1)
		}
		entries = append(entries, entry{name: name, text: text})
	}
	return entries, nil
}

func parseJava(lines []string) ([]entry, error) {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(strings.Join(lines, "\n")))
	if err != nil {
		// The library's message may quote the line, so keep only its number.
		var line int
		_, _ = fmt.Sscanf(err.Error(), "properties: Line %d", &line)
		return nil, fmt.Errorf(`line %d is not key=value, or has a broken \u escape (a Java file needs \\ for a backslash)`, line)
	}
	var entries []entry
	for _, name := range parsed.Keys() {
		entries = append(entries, entry{name: name, text: parsed.GetString(name, "")})
	}
	return entries, nil
}
