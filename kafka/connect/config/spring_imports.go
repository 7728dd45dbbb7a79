package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const keyImport = "spring.config.import"

// addLocation takes files that the application may read, but that partiscope does not follow.
// They are read only to see whether they affect the connection, which is then refused with why.
func (s *springSelector) addLocation(location springLocation, why error) {
	for _, file := range location.files() {
		s.addFile(file, why)
	}
}

func (s *springSelector) addFile(file springFile, why error) {
	if s.read[absolute(file.path)] {
		return
	}
	s.read[absolute(file.path)] = true
	documents := readSpringDocuments(file.path, file.extension, file.profile)
	for _, d := range documents {
		d.uncertain = why
	}
	s.addDocuments(documents)
}

func (s *springSelector) addImports(from springSources, key string) {
	p, found := from.rawList(key)
	if !found {
		return
	}
	p.err = nil // an uncertain document's imports are as uncertain as any others
	if p = slices.Concat(s.app.variables, from, s.app.early).resolve(p, earlyPlaceholders); p.err != nil {
		s.unreadable = cmp.Or(s.unreadable, fmt.Errorf("%s: %w", p, p.err))
		return
	}
	for _, location := range splitList(strings.ReplaceAll(p.text, ";", ",")) {
		s.addImport(p, location)
	}
}

// importLocation matches [optional:][KIND:]PATH[[.EXTENSION]]. A single letter is a drive on Windows.
var importLocation = lazyRegexp(`(?s)^(optional:)?(?:([\w*-]{2,}):)?(.*?)(?:\[(\.\w+)\])?$`)

func (s *springSelector) addImport(p springProperty, location string) {
	parts := importLocation().FindStringSubmatch(location)
	optional, kind, path, extension := parts[1] != "", parts[2], parts[3], parts[4]
	layout := s.app.layout
	var candidates []string
	switch {
	case kind == "classpath":
		candidates = []string{filepath.Join(layout.classpath, path)}
	case kind != "" && kind != "file" && kind != "configtree", strings.Contains(path, "*"):
		// The rest of the location is not shown, since a URL can hold a password.
		s.cannotRead(p, fmt.Sprintf("a %.40s: location", kind))
		return
	case filepath.IsAbs(path):
		candidates = []string{path}
	default:
		candidates = []string{filepath.Join(filepath.Dir(p.file), path), filepath.Join(layout.workDir, path), path}
	}

	why := fmt.Errorf("%s brings that file in, and imports are not followed: set the value in a variable, or give -F that file", p)
	found := false
	for _, candidate := range candidates {
		info, err := os.Stat(candidate)
		found = found || err == nil
		switch {
		case err == nil && kind == "configtree":
			s.cannotRead(p, "a configtree: location")
		case err == nil && info.IsDir():
			s.addLocation(springLocation{[]string{candidate}, layout.own.name, springExtensions}, why)
		case err == nil && extension != "":
			s.addFile(springFile{path: candidate, extension: extension}, why)
		default:
			s.addLocation(locationOfFile(candidate), why)
		}
	}
	if !found && !optional {
		s.cannotRead(p, quote(path)+", which is not here")
	}
}

func (s *springSelector) cannotRead(p springProperty, what string) {
	s.unreadable = cmp.Or(s.unreadable, fmt.Errorf(
		"%s takes settings from %s, so they cannot be read: give -F a file with the Kafka settings alone", p, what))
}

// bootstrapKey matches the keys with which Spring Cloud's bootstrap.yml can change the connection.
var bootstrapKey = lazyRegexp(`^spring\.(profiles\.|kafka\.|cloud\.(config|consul|vault|nacos|zookeeper|kubernetes)\.)`)

// checkBootstrapFile looks for Spring Cloud's older way to name a config server.
func (s *springSelector) checkBootstrapFile() {
	own := s.app.layout.own
	if len(own.extensions) == 1 {
		return // the named file is read by itself
	}
	for _, file := range (springLocation{own.dirs, "bootstrap", springExtensions}).files() {
		for _, d := range readSpringDocuments(file.path, file.extension, file.profile) {
			for _, name := range slices.Sorted(maps.Keys(d.properties)) {
				p := d.properties[name]
				turnsOff := strings.HasSuffix(name, ".enabled") && p.text == "false"
				if bootstrapKey().MatchString(name) && !turnsOff && d.evaluate(s.profiles, s.app.platform, s.app.early) {
					s.cannotRead(p, "Spring Cloud's bootstrap context")
				}
			}
		}
	}
}
