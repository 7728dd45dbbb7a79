package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magiconair/properties"
)

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") }

// keyOf is the key that a line starts with, in lower case.
func keyOf(line string) string {
	return strings.ToLower(line[:max(strings.IndexAny(line, "=: \t"), 0)])
}

// dialectOf decides whether a backslash is an escape, by the keys that only
// one family knows and failing that by kcat's file extension or an INI section.
func dialectOf(path string, lines []string) dialect {
	found := java
	if strings.EqualFold(filepath.Ext(path), ".conf") || slices.ContainsFunc(lines, sectionHeading().MatchString) {
		found = librdkafka
	}
	for _, line := range lines {
		switch keys[keyOf(line)].dialect {
		case java:
			return java
		case librdkafka:
			found = librdkafka
		case eitherDialect:
		}
	}
	return found
}

// parseKcat takes a part of a file, which linesBefore lines precede.
func parseKcat(lines []string, linesBefore int) ([]entry, error) {
	var entries []entry
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		name, text, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if !found || strings.ContainsAny(name, ": \t") {
			return nil, fmt.Errorf("line %d is not key=value", linesBefore+i+1)
		}
		entries = append(entries, entry{name: name, text: text})
	}
	return entries, nil
}

// parseJava takes a part of a file, which linesBefore lines precede.
func parseJava(lines []string, linesBefore int) ([]entry, error) {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(strings.Join(lines, "\n")))
	if err != nil {
		// The library's message may quote the line, so keep only its number.
		var line int
		_, _ = fmt.Sscanf(err.Error(), "properties: Line %d", &line)
		return nil, fmt.Errorf(`line %d is not key=value, or has a broken \u escape (a Java file needs \\ for a backslash)`, linesBefore+line)
	}
	var entries []entry
	for _, name := range parsed.Keys() {
		entries = append(entries, entry{name: name, text: parsed.GetString(name, "")})
	}
	return entries, nil
}
