package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxSpringDocuments bounds the documents in all the files of one application.
const maxSpringDocuments = 200

var errTooManyDocuments = fmt.Errorf("the application has more than %d documents: put its Kafka settings in a file of their own", maxSpringDocuments)

// springDocument is one document of a file, with the conditions under which it counts.
type springDocument struct {
	*springSource
	// fileProfile is "prod" for a document of application-prod.yml.
	fileProfile string
	// readErr is set if the file cannot be read, which matters only if it counts.
	readErr error

	// These are set by evaluate.
	onProfile    []string // expressions, of which one must match
	onPlatform   string
	conditionErr error
	whyInactive  string
}

func (d *springDocument) needsProfile() bool {
	return d.fileProfile != "" || len(d.onProfile) > 0 || d.conditionErr != nil
}

func (d *springDocument) isConditional() bool { return d.needsProfile() || d.onPlatform != "" }

func (d *springDocument) hasImports() bool {
	_, found := springSources{d.springSource}.rawList(keyImport)
	return found
}

// evaluate reports whether the document counts. With nil profiles, only one that needs
// no profile does. Placeholders in its conditions are looked up in s.
func (d *springDocument) evaluate(profiles []string, platform string, s springSources) bool {
	d.conditionErr = nil
	condition := func(key string) springProperty {
		p, _ := springSources{d.springSource}.rawList(key)
		if errors.Is(p.err, d.uncertain) {
			p.err = nil // the condition is certain, even if the file's use is not
		}
		if p = append(slices.Clip(s), d.springSource).resolve(p, earlyPlaceholders); p.err != nil {
			d.conditionErr = fmt.Errorf("%s: %w", p, p.err)
		}
		return p
	}
	expressions := condition(keyOnProfile)
	if expressions.text == "" {
		expressions = condition(keyLegacyProfiles)
	}
	d.onProfile, d.onPlatform = splitList(expressions.text), condition(keyOnCloudPlatform).text
	matches := len(d.onProfile) == 0
	for _, expression := range d.onProfile {
		match, err := matchesProfiles(expression, profiles)
		if err != nil {
			d.conditionErr = cmp.Or(d.conditionErr, fmt.Errorf("%s: %w", expressions, err))
		}
		matches = matches || match
	}

	const forProfile = "for the profile %s, which is not active: set SPRING_PROFILES_ACTIVE"
	switch {
	case d.fileProfile != "" && !slices.Contains(profiles, d.fileProfile):
		d.whyInactive = fmt.Sprintf(forProfile, quote(d.fileProfile))
	case !matches || d.conditionErr != nil || profiles == nil && d.needsProfile():
		d.whyInactive = fmt.Sprintf(forProfile, quote(expressions.text))
	case d.onPlatform != "" && relaxedName(d.onPlatform) != platform:
		d.whyInactive = fmt.Sprintf("for on-cloud-platform %s: set SPRING_MAIN_CLOUD_PLATFORM to that", quote(d.onPlatform))
	default:
		return true
	}
	return false
}

// readSpringDocuments reads a file that Spring would find by itself, so its name says what it is.
func readSpringDocuments(path, extension, profile string) []*springDocument {
	var documents []*springDocument
	text, err := readText(path)
	switch {
	case err != nil:
	case extension != ".xml":
		documents, err = parseSpringDocuments(path, text, isYAMLExtension(extension))
	case strings.Contains(text, "<entry"):
		err = errors.New("properties in XML are not read: put the Kafka settings in a file of their own")
	}
	if err != nil {
		documents = []*springDocument{{springSource: newSpringSource(path, nil), readErr: fmt.Errorf("the application also has %s: %w", path, err)}}
	}
	for _, d := range documents {
		d.fileProfile = profile
	}
	return documents
}

func isYAMLExtension(extension string) bool {
	return strings.EqualFold(extension, ".yml") || strings.EqualFold(extension, ".yaml")
}

var (
	yamlNesting    = lazyRegexp(`(?im)^[ \t]*["']?spring[\w.-]*["']?:[ \t]*([#{&].*)?\n+([ \t]|#|\z)`)
	yamlSeparator  = lazyRegexp(`(?m)^---`)
	propertiesLine = lazyRegexp(`(?m)^[\w.\[\]-]+[ \t]*=`)
)

// isYAML goes by the content, and by the name only for "key: value" lines, which both formats have.
func isYAML(path, text string) bool {
	text = withUnixLineEnds(text)
	if propertiesLine().MatchString(text) {
		return false
	}
	return yamlNesting().MatchString(text) || yamlSeparator().MatchString(text) || isYAMLExtension(filepath.Ext(path))
}

func parseSpringDocuments(path, text string, asYAML bool) ([]*springDocument, error) {
	parse := parsePropertiesDocuments
	if asYAML {
		parse = parseYAML
	}
	parsed, err := parse(withUnixLineEnds(text))
	var documents []*springDocument
	for _, entries := range parsed {
		documents = append(documents, &springDocument{springSource: newSpringSource(path, entries)})
	}
	if len(documents) > maxSpringDocuments {
		return nil, errTooManyDocuments
	}
	return documents, err
}

// parsePropertiesDocuments splits a properties file at each #--- or !---.
func parsePropertiesDocuments(text string) ([][]entry, error) {
	raw, lines := strings.Split(text, "\n"), trimmedLines(text)
	if err := checkJAASLine(lines); err != nil {
		return nil, err
	}
	var documents [][]entry
	start := 0
	for i := range len(raw) + 1 {
		if i < len(raw) && !isDocumentSeparator(raw, i) {
			continue
		}
		entries, err := parseJava(lines[start:i], start)
		if err != nil {
			return nil, err
		}
		documents, start = append(documents, entries), i
	}
	return documents, nil
}

// isDocumentSeparator follows Spring, to which a #--- is only a comment if it is indented,
// comes straight after a comment of its kind, or has a comment before the next key.
func isDocumentSeparator(lines []string, i int) bool {
	isSeparator := func(line string) bool { return line == "#---" || line == "!---" }
	if !isSeparator(lines[i]) {
		return false
	}
	if i > 0 && !isSeparator(lines[i-1]) && strings.HasPrefix(strings.TrimSpace(lines[i-1]), lines[i][:1]) {
		return false
	}
	next := cmp.Or(lines[i+1:]...)
	return isSeparator(next) || !isComment(strings.TrimSpace(next))
}
