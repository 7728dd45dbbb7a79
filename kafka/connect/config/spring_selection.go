package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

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

var errDependsOnStart = errors.New("whether Spring reads that file depends on how the application is started: " +
	"set the value in a variable, or read one file alone by giving its path to both -F and SPRING_CONFIG_LOCATION")

// selectDocuments with nil profiles takes the documents that need no profile.
func (app *springApp) selectDocuments(profiles []string) (springSelection, error) {
	s := springSelector{app: app, profiles: profiles, read: map[string]bool{}}
	for _, d := range app.documents {
		s.read[absolute(d.file)] = true
	}
	s.addImports(app.variables, keyImport)
	s.addImports(app.variables, "spring.config.additional-location")
	s.addLocation(springLocation{app.layout.stronger, app.layout.own.name, springExtensions}, errDependsOnStart)
	s.addDocuments(app.documents)
	s.addLocation(springLocation{app.layout.weaker, app.layout.own.name, springExtensions}, errDependsOnStart)
	s.checkBootstrapFile()

	// An import overrides the document that names it. The files of its profiles can override others too.
	var first, rest springSources
	for _, d := range s.active {
		isImported := d.uncertain != nil && !errors.Is(d.uncertain, errDependsOnStart)
		if isImported && d.fileProfile != "" {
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

var choosesProfiles = lazyRegexp(`^spring\.profiles\.(active|default|include|group)\b`)

// checkLateProfiles refuses a conditional document that chooses profiles. Spring Boot's reference
// forbids that. Its versions follow it, refuse to start, or follow it even if it is inactive.
func (s springSelection) checkLateProfiles(profiles []string, variables springSources) error {
	_, overridden := variables.rawList(keyProfilesActive)
	isInactive := func(profile string) bool { return !slices.Contains(profiles, profile) }
	for _, d := range slices.Concat(s.active, s.inactive) {
		isActive := slices.Contains(s.active, d)
		if !d.isConditional() || d.fileProfile != "" && !isActive {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(d.properties)) {
			p := d.properties[name]
			if !choosesProfiles().MatchString(name) {
				continue
			}
			isInclude := strings.HasPrefix(name, keyProfilesInclude)
			counts := isInclude && isActive || !isInclude && !overridden
			adds := slices.ContainsFunc(splitList(p.text), isInactive)
			replaces := !isInclude && d.fileProfile == "" && !sameList(p.text, strings.Join(profiles, ","))
			if counts && (adds || replaces) {
				return fmt.Errorf("%s chooses profiles from inside a conditional document, which is not followed: list them all in SPRING_PROFILES_ACTIVE", p)
			}
		}
	}
	return nil
}

// checkLegacyOrder is for documents that name their profile with spring.profiles. Until
// Spring Boot 2.4 the last profile won among them, and since then the last document does.
func (s springSelection) checkLegacyOrder(profiles []string, entries []entry) error {
	rank := map[*springSource]int{}
	legacy := false
	for _, d := range s.active {
		_, found := springSources{d.springSource}.rawList(keyLegacyProfiles)
		legacy = legacy || found
		for i, profile := range profiles {
			if d.fileProfile == profile || slices.Contains(d.onProfile, profile) {
				rank[d.springSource] = i + 1
			}
		}
	}
	if !legacy {
		return nil
	}
	reordered := slices.Clone(s.sources)
	slices.SortStableFunc(reordered[len(s.sources)-len(s.active):], func(a, b *springSource) int { return rank[b] - rank[a] })
	if len(changedEntries(entries, reordered.kafkaEntries())) > 0 {
		return errors.New("which spring.profiles document wins depends on the version of Spring Boot: " +
			"name only one of them in SPRING_PROFILES_ACTIVE, and put it after the documents that it overrides")
	}
	return nil
}
