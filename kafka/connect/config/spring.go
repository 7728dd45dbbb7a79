package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Spring Boot application's settings come from more than the file that -F names.
// Its variables, its profiles and the files around it all count, and any of them can
// select another cluster. So partiscope takes what Spring would take, and where it
// cannot tell what that is, it refuses and names the reason.

// springKey matches a line that only a Spring Boot file has.
var springKey = lazyRegexp(`(?im)^[ \t]*["']?spring["']?[.:]`)

// otherClientKey matches the keys of a client whose settings were not taken.
var otherClientKey = lazyRegexp(`(?i)^spring\.kafka\.(producer|streams|admin)\.`)

// isSpringFile also takes an application.yml that leaves Kafka to its profiles' files.
func isSpringFile(path, text string) bool {
	hasKafkaKey := slices.ContainsFunc(trimmedLines(text), func(line string) bool { return isKnownKey(keyOf(line)) })
	_, _, usualName := splitSpringName(path, defaultSpringName)
	return springKey().MatchString(text) || usualName && !hasKafkaKey
}

// readSpring returns the Kafka settings of the application that the file belongs to.
func readSpring(path, text string, env environment) (fileContents, error) {
	app, err := openSpringApp(path, text, env)
	if err != nil {
		return fileContents{}, err
	}
	// As in Spring, the documents that need no profile choose the profiles.
	base, err := app.selectDocuments(nil)
	if err != nil {
		return fileContents{}, err
	}
	profiles, profilesErr := activeProfiles(base.sources, app.layout.profile)
	selected, err := app.selectDocuments(profiles)
	if err != nil {
		return fileContents{}, err
	}

	// A doubt about profiles matters only if it is about a document that affects the connection.
	profilesErr = cmp.Or(profilesErr, selected.checkLateProfiles(profiles, app.variables))
	for _, d := range slices.Concat(selected.active, selected.inactive) {
		doubt := cmp.Or(d.conditionErr, profilesErr)
		if doubt != nil && d.isConditional() && (d.hasImports() || len(base.sources.changedBy(d)) > 0) {
			return fileContents{}, doubt
		}
	}

	entries := selected.sources.kafkaEntries()
	if err := selected.checkLegacyOrder(profiles, entries); err != nil {
		return fileContents{}, err
	}
	if doubt := cmp.Or(selected.unreadable, selected.sources.checkStreamBinders(entries)); doubt != nil {
		// The user can settle it by naming the brokers, which replaces this entry.
		entries = append(entries, entry{name: keyBrokers, shown: "the cluster", err: fmt.Errorf("%w; or name the brokers with -b", doubt)})
	}
	contents := fileContents{dialect: app.dialect}
	for _, e := range entries {
		if otherClientKey().MatchString(e.name) {
			contents.leaveOut(e, "not the consumer's: pass -b, or set it under spring.kafka.consumer")
		} else {
			contents.entries = append(contents.entries, e)
		}
	}
	for _, d := range selected.inactive {
		for _, e := range selected.sources.changedBy(d) {
			contents.leaveOut(e, d.whyInactive)
		}
	}
	return contents, nil
}

// changedBy returns the Kafka settings that d would change, if it came before every other file.
func (s springSources) changedBy(d *springDocument) []entry {
	firstFile := len(s)
	if i := slices.IndexFunc(s, func(source *springSource) bool { return source.file != "" }); i >= 0 {
		firstFile = i
	}
	with := slices.Insert(slices.Clone(s), firstFile, d.springSource)
	return changedEntries(s.kafkaEntries(), with.kafkaEntries())
}

// changedEntries returns the entries of after that say how to connect, and are not in before.
func changedEntries(before, after []entry) []entry {
	return slices.DeleteFunc(after, func(e entry) bool {
		same := func(old entry) bool {
			return old.name == e.name && old.shown == e.shown && old.text == e.text && (old.err == nil) == (e.err == nil)
		}
		return !e.field().affectsConnection() || slices.ContainsFunc(before, same)
	})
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
			if counts && slices.ContainsFunc(splitList(p.text), isInactive) {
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
