package config

import (
	"cmp"
	"fmt"
	"slices"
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

	// Unknown profiles matter only for a document that affects the connection.
	profilesErr = cmp.Or(profilesErr, selected.checkLateProfiles(profiles, app.variables))
	for _, d := range slices.Concat(selected.active, selected.inactive) {
		refusal := cmp.Or(d.conditionErr, profilesErr)
		if refusal != nil && d.isConditional() && (d.hasImports() || len(base.sources.changedBy(d)) > 0) {
			return fileContents{}, refusal
		}
	}

	entries := selected.sources.kafkaEntries()
	if err := selected.checkLegacyOrder(profiles, entries); err != nil {
		return fileContents{}, err
	}
	if refusal := cmp.Or(selected.unreadable, selected.sources.checkStreamBinders(entries)); refusal != nil {
		// The user can settle it by naming the brokers, which replaces this entry.
		entries = append(entries, entry{name: keyBrokers, shown: "the cluster", err: fmt.Errorf("%w; or name the brokers with -b", refusal)})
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
		app.dialect = eitherDialect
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
