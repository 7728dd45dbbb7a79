package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// springProperty is one key and its value, as written.
type springProperty struct {
	name, text string
	file       string // empty for a variable
	err        error  // why the value cannot be relied on
}

// String names the property for a message.
func (p springProperty) String() string {
	if p.file == "" {
		return fmt.Sprintf("%.120s", p.name)
	}
	return fmt.Sprintf("%.120s in %s", p.name, p.file)
}

// springSource is what Spring calls a property source: the variables, or one document of a file.
type springSource struct {
	file string // empty for the variables, and for SPRING_APPLICATION_JSON
	// properties is keyed by relaxedName.
	properties map[string]springProperty
	// variables is set for the environment, whose names are spelled differently.
	variables environment
	// uncertain is set if the application may or may not read this source. To need
	// one of its values is then an error.
	uncertain error
}

// springSources go from the strongest to the weakest.
type springSources []*springSource

var (
	bracketsToDots = strings.NewReplacer(".[", ".", "[", ".", "]", "")
	withoutDashes  = strings.NewReplacer("-", "", "_", "")
)

// relaxedName is the same for all of Spring's spellings of a key, such as
// bootstrap-servers[0], bootstrapServers[0] and bootstrap_servers.0.
func relaxedName(name string) string {
	return withoutDashes.Replace(bracketsToDots.Replace(strings.ToLower(name)))
}

func newSpringSource(file string, entries []entry) *springSource {
	s := &springSource{file: file, properties: map[string]springProperty{}}
	for _, e := range entries {
		// In a properties file, key[]=a,b is a list.
		name := strings.TrimSuffix(e.name, "[]")
		s.add(relaxedName(name), springProperty{name: name, text: e.text, file: file, err: e.err})
	}
	return s
}

func (s *springSource) add(key string, p springProperty) {
	if old, twice := s.properties[key]; twice && (old.text != p.text || old.err != nil) {
		p.err = errors.New("it is set twice, to different values: keep one, or start a new document between them")
	}
	s.properties[key] = p
}

// jvmOptionVariables reach the JVM as options. It reads the first three itself, and most
// start scripts pass on the last.
var jvmOptionVariables = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "JAVA_OPTS"}

// systemProperty matches -Dname=value among such options.
var systemProperty = lazyRegexp(`(?:^|[\s"'])-D["']?([^\s="']+)=?(\S*)`)

// jvmOptionSources has the system properties that those variables set. Each has its own
// rules for quotes, so a value that is needed is refused and not guessed at.
func jvmOptionSources(env environment) (sources springSources) {
	for _, variable := range jvmOptionVariables {
		var entries []entry
		for _, match := range systemProperty().FindAllStringSubmatch(env.get(variable), -1) {
			entries = append(entries, entry{name: match[1], text: match[2]})
		}
		if len(entries) > 0 {
			source := newSpringSource("", entries)
			source.uncertain = fmt.Errorf("it is a -D option in %s, which partiscope does not follow: unset that, and set the key as a variable", variable)
			sources = append(sources, source)
		}
	}
	return sources
}

// variableSources returns SPRING_APPLICATION_JSON, the JVM's options and the other variables,
// which override every file.
func variableSources(env environment) (springSources, error) {
	variables := &springSource{properties: map[string]springProperty{}, variables: env}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables.add(relaxedName(strings.ReplaceAll(name, "_", ".")), springProperty{name: name, text: env[name]})
	}
	sources := append(jvmOptionSources(env), variables)
	p, _ := sources.rawList("spring.application.json")
	if p.err != nil {
		return nil, fmt.Errorf("%s: %w", p, p.err)
	}
	if p.text == "" {
		return sources, nil
	}
	var tree map[string]any
	decoder := json.NewDecoder(strings.NewReader(p.text))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil { // its error can quote a secret
		return nil, fmt.Errorf("%s is not a JSON object: correct it, or unset it", p)
	}
	entries, err := flatten(tree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	return append(springSources{newSpringSource("", entries)}, sources...), nil
}

// get finds a key, given as Spring's reference spells it, under any of its spellings.
func (s *springSource) get(key string) (springProperty, bool) {
	p, found := s.properties[relaxedName(key)]
	if !found && s.variables != nil {
		// A variable may also have an underscore for each dash.
		p, found = s.properties[relaxedName(strings.ReplaceAll(key, "-", "."))]
	}
	return s.checked(p), found
}

// getExact finds a key that is spelled just so, or as a variable in upper case with underscores.
func (s *springSource) getExact(key string) (springProperty, bool) {
	if s.variables == nil {
		p, found := s.get(key)
		return p, found && p.name == key
	}
	snake := strings.NewReplacer(".", "_", "-", "_").Replace(key)
	for _, name := range []string{key, snake, strings.ToUpper(key), strings.ToUpper(snake)} {
		if text, found := s.variables[foldVariable(name)]; found {
			return springProperty{name: name, text: text}, true
		}
	}
	return springProperty{}, false
}

func (s *springSource) checked(p springProperty) springProperty {
	p.err = cmp.Or(s.uncertain, p.err)
	return p
}

// rawList finds a value, or a list as its items with commas between them. The strongest
// source gives the whole list: Spring never merges two. Placeholders are left in.
func (s springSources) rawList(key string) (springProperty, bool) {
	for _, source := range s {
		if p, found := source.get(key); found {
			return p, true
		}
		list, found := source.get(key + "[0]")
		if !found {
			continue
		}
		for i := 1; ; i++ {
			item, more := source.get(key + "[" + strconv.Itoa(i) + "]")
			if !more {
				list.name = strings.TrimSuffix(list.name, "[0]")
				return list, true
			}
			list.text, list.err = list.text+","+item.text, cmp.Or(list.err, item.err)
		}
	}
	return springProperty{}, false
}

// get is rawList with the placeholders resolved.
func (s springSources) get(key string) (springProperty, bool) {
	p, found := s.rawList(key)
	return s.resolve(p, relaxedPlaceholders), found
}

// under returns the map at prefix, which ends in a dot. Unlike lists, maps are merged key
// by key. Each key is in lower case if it comes from a variable, and otherwise as written.
func (s springSources) under(prefix string) map[string]springProperty {
	found, seen := map[string]springProperty{}, map[string]bool{}
	relaxedPrefix, depth := relaxedName(prefix), strings.Count(prefix, ".")
	for _, source := range s {
		for name, p := range source.properties {
			if !strings.HasPrefix(name, relaxedPrefix) || seen[name] {
				continue
			}
			seen[name] = true
			if source.variables == nil {
				name = bracketsToDots.Replace(p.name)
			}
			found[strings.SplitN(name, ".", depth+1)[depth]] = source.checked(p)
		}
	}
	return found
}

// splitList splits a comma-separated list, and drops blanks.
func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
