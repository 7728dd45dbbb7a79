package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// maxReferences bounds the ${…} that one file may have resolved.
const maxReferences = 100

var errTooManyReferences = fmt.Errorf("it takes more than %d ${…} references, or 1 MiB, to resolve", maxReferences)

// providerReference is Kafka's own pattern: ${provider:[path:]key}.
var providerReference = lazyRegexp(`\$\{([^}]*?):(?:([^}]*?):)?([^}]*?)\}`)

// providers resolves references as Kafka's config providers do.
type providers struct {
	// classes has the class of each name in config.providers, without its package.
	classes  map[string]string
	dir      string
	env      environment
	resolved int
}

var usualProviders = map[string]string{
	"env": "EnvVarConfigProvider", "file": "FileConfigProvider", "dir": "DirectoryConfigProvider", "directory": "DirectoryConfigProvider",
}

func newProviders(entries []entry, dir string, env environment) *providers {
	texts := map[string]string{}
	for _, e := range entries {
		texts[strings.ToLower(e.name)] = e.text
	}
	p := &providers{classes: map[string]string{}, dir: dir, env: env}
	for name := range strings.SplitSeq(texts["config.providers"], ",") {
		if name = strings.ToLower(strings.TrimSpace(name)); name != "" {
			class := strings.TrimSpace(texts["config.providers."+name+".class"])
			p.classes[name] = cmp.Or(class[strings.LastIndex(class, ".")+1:], usualProviders[name], "no class")
		}
	}
	return p
}

// resolve leaves a reference to a provider that is not listed as it is, as Java does.
func (p *providers) resolve(text string) (string, error) {
	var failed error
	text = providerReference().ReplaceAllStringFunc(text, func(reference string) string {
		parts := providerReference().FindStringSubmatch(reference)
		if _, listed := p.classes[strings.ToLower(parts[1])]; !listed || failed != nil {
			return reference
		}
		var resolved string
		resolved, failed = p.lookUp(parts[1], parts[2], parts[3])
		return resolved
	})
	return text, failed
}

func (p *providers) lookUp(provider, path, key string) (string, error) {
	if p.resolved++; p.resolved > maxReferences {
		return "", errTooManyReferences
	}
	switch class := p.classes[strings.ToLower(provider)]; class {
	case "EnvVarConfigProvider":
		if text := p.env.get(key); text != "" {
			return text, nil
		}
		return "", fmt.Errorf("the variable %s is not set", quote(key))
	case "FileConfigProvider":
		if path == "" {
			return "", errors.New("a reference to a file must be ${" + provider + ":PATH:KEY}")
		}
		return p.fromProperties(path, key)
	case "DirectoryConfigProvider":
		path = filepath.Join(path, key)
		data, err := readFile(value{text: path, dir: p.dir}.path())
		if err != nil {
			return "", fmt.Errorf("%.255s: %w", path, err)
		}
		return decodeText(data), nil
	default:
		return "", fmt.Errorf("the config provider %s (%.80s) is not supported: use Kafka's EnvVar, File or Directory provider",
			quote(provider), class)
	}
}

func (p *providers) fromProperties(path, key string) (string, error) {
	var entries []entry
	data, err := readFile(value{text: path, dir: p.dir}.path())
	if err == nil {
		entries, err = parseJava(trimmedLines(decodeText(data)), 0)
	}
	if err != nil {
		return "", fmt.Errorf("%.255s: %w", path, err)
	}
	for _, e := range entries {
		if e.name == key {
			return e.text, nil
		}
	}
	return "", fmt.Errorf("%.255s has no key %s", path, quote(key))
}
