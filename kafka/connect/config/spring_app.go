package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const keyImport = "spring.config.import"

// springApp is the variables and the files of one Spring Boot application.
type springApp struct {
	layout    springLayout
	variables springSources
	// documents are those of layout.own, whatever their profile, from the weakest to the strongest.
	documents []*springDocument
	dialect   dialect // of the named file
	// early is what placeholders in conditions and imports can refer to.
	early    springSources
	platform string
}

func openSpringApp(path, text string, env environment) (*springApp, error) {
	app := &springApp{dialect: java}
	asYAML := isYAML(path, text)
	if asYAML {
		app.dialect = both
	}
	named, err := parseSpringDocuments(path, text, asYAML)
	if err != nil {
		return nil, err
	}
	if app.variables, err = variableSources(env); err != nil {
		return nil, err
	}
	if app.layout, err = findSpringLayout(path, app.variables); err != nil {
		return nil, err
	}
	for _, d := range named {
		d.fileProfile = app.layout.profile
	}
	for _, file := range app.layout.own.files() {
		if absolute(file.path) == absolute(path) {
			app.documents, named = append(app.documents, named...), nil
		} else {
			app.documents = append(app.documents, readSpringDocuments(file.path, file.extension, file.profile)...)
		}
	}
	app.documents = append(named, app.documents...) // a pipe is in no folder

	app.early = app.variables
	for _, d := range slices.Backward(app.documents) {
		if d.evaluate(nil, "", app.variables) {
			app.early = append(slices.Clip(app.early), d.springSource)
		}
	}
	app.platform = cloudPlatform(app.early, env)
	return app, nil
}

// springSelection is the documents that count under some profiles, and those that do not.
type springSelection struct {
	// sources has the variables, and then the active documents.
	sources          springSources
	active, inactive []*springDocument
	// unreadable names a source of settings that partiscope cannot look into, such as a config server.
	unreadable error
}

// springSelector gathers a springSelection, from the strongest document to the weakest.
type springSelector struct {
	springSelection
	app      *springApp
	profiles []string
	// read has the files that have been taken, since Spring takes none twice.
	read map[string]bool
	err  error
}

// selectDocuments with nil profiles takes the documents that need no profile.
func (app *springApp) selectDocuments(profiles []string) (springSelection, error) {
	s := springSelector{app: app, profiles: profiles, read: map[string]bool{}}
	for _, d := range app.documents {
		s.read[absolute(d.file)] = true
	}
	s.addImports(app.variables, keyImport)
	s.addImports(app.variables, "spring.config.additional-location")
	s.addLocation(springLocation{app.layout.outside, app.layout.own.name, springExtensions}, errors.New(
		"Spring reads that file only if the application runs in the folder above: "+ //nolint:staticcheck // a name
			"give -F the file that it uses, and set SPRING_CONFIG_LOCATION to the same path"))
	s.addDocuments(app.documents)
	s.checkBootstrapFile()

	// An import overrides the document that names it. The files of its profiles can override others too.
	var first, rest springSources
	for _, d := range s.active {
		if d.uncertain != nil && d.fileProfile != "" {
			first = append(first, d.springSource)
		} else {
			rest = append(rest, d.springSource)
		}
	}
	s.sources = slices.Concat(app.variables, first, rest)
	return s.springSelection, s.err
}

// addDocuments takes documents that are in order of their files. The files of profiles
// override the others, and a later profile's override an earlier one's.
func (s *springSelector) addDocuments(documents []*springDocument) {
	documents = slices.Clone(documents)
	slices.SortStableFunc(documents, func(a, b *springDocument) int {
		return slices.Index(s.profiles, a.fileProfile) - slices.Index(s.profiles, b.fileProfile)
	})
	for _, d := range slices.Backward(documents) {
		if len(s.active)+len(s.inactive) >= maxSpringDocuments {
			s.err = errTooManyDocuments
			return
		}
		if !d.evaluate(s.profiles, s.app.platform, s.app.early) {
			s.inactive = append(s.inactive, d)
			continue
		}
		s.err = cmp.Or(s.err, d.readErr)
		s.addImports(springSources{d.springSource}, keyImport)
		s.active = append(s.active, d)
	}
}

// addLocation takes files that the application may read, but that partiscope does not follow.
// They are read only to see whether they affect the connection, which is then refused with why.
func (s *springSelector) addLocation(location springLocation, why error) (found bool) {
	for _, file := range location.files() {
		found = found || file.profile == ""
		s.addFile(file, why)
	}
	return found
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
