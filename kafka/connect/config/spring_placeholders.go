package config

import (
	"errors"
	"fmt"
	"strings"
)

// placeholderMatching says how a placeholder's name is matched with keys and variables.
type placeholderMatching int

const (
	// relaxedPlaceholders lets ${kafka.security-mode} find kafka.securityMode and KAFKA_SECURITYMODE.
	relaxedPlaceholders placeholderMatching = iota
	// earlyPlaceholders is how Spring matches while it is still choosing files and profiles:
	// loosely among variables, but only by the same spelling in files.
	earlyPlaceholders
)

// canonicalName matches the names that Spring matches loosely: those in lower case with dashes.
var canonicalName = lazyRegexp(`^[a-z0-9][a-z0-9.\[\]-]*$`)

var errUnsetPlaceholder = errors.New("is not set")

// resolve replaces each ${name} and ${name:default} in p, or sets its err.
func (s springSources) resolve(p springProperty, matching placeholderMatching) springProperty {
	r := placeholderResolver{sources: s, matching: matching}
	if text, err := r.valueOf(p); err != nil {
		p.err = err
	} else {
		p.text = text
	}
	return p
}

type placeholderResolver struct {
	sources  springSources
	matching placeholderMatching
	resolved int
}

func (r *placeholderResolver) valueOf(p springProperty) (string, error) {
	if p.err != nil {
		return "", p.err
	}
	text, err := r.expand(p.text)
	if p.file == "" && errors.Is(err, errUnsetPlaceholder) {
		return p.text, nil // a password in a variable may look like a placeholder, and Spring leaves it
	}
	return text, err
}

func (r *placeholderResolver) expand(text string) (string, error) {
	before, rest, found := strings.Cut(text, "${")
	end := indexOutsideBraces(rest, '}')
	if !found || end < 0 {
		return text, nil
	}
	if r.resolved++; r.resolved > maxReferences {
		return "", errTooManyReferences
	}
	inner := "${" + rest[:end] + "}"
	before, escaped := strings.CutSuffix(before, `\`)
	if !escaped {
		var err error
		if inner, err = r.lookUp(rest[:end]); err != nil {
			return "", err
		}
	}
	after, err := r.expand(rest[end+1:])
	if len(inner)+len(after) > maxFileSize {
		return "", errTooManyReferences
	}
	return before + inner + after, err
}

// lookUp takes what is between the braces. The name may have placeholders of its own.
func (r *placeholderResolver) lookUp(placeholder string) (string, error) {
	name, fallback, hasFallback := placeholder, "", false
	if i := indexOutsideBraces(placeholder, ':'); i >= 0 {
		name, fallback, hasFallback = placeholder[:i], placeholder[i+1:], true
	}
	name, err := r.expand(name)
	if err != nil {
		return "", err
	}
	for _, source := range r.sources {
		get := source.getExact
		if canonicalName().MatchString(name) && (r.matching == relaxedPlaceholders || source.file == "") {
			get = source.get
		}
		p, found := get(name)
		if found && p.err != nil {
			return "", fmt.Errorf("it needs %s: %w", p, p.err)
		}
		if found {
			return r.valueOf(p)
		}
	}
	if !hasFallback {
		return "", fmt.Errorf("the variable %s %w: set it as the application has it", quote(upperSnake(name)), errUnsetPlaceholder)
	}
	return r.expand(fallback)
}

// indexOutsideBraces finds the first mark that is not inside a nested placeholder.
func indexOutsideBraces(text string, mark byte) int {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == mark && depth == 0:
			return i
		case text[i] == '{':
			depth++
		case text[i] == '}':
			depth--
		}
	}
	return -1
}
