package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	keyProfilesActive  = "spring.profiles.active"
	keyProfilesInclude = "spring.profiles.include"
	keyLegacyProfiles  = "spring.profiles"
	keyOnProfile       = "spring.config.activate.on-profile"
	keyOnCloudPlatform = "spring.config.activate.on-cloud-platform"
)

// profileName leaves out what a build has yet to fill in, such as Maven's @profile@.
var profileName = lazyRegexp(`^[\pL\pN][\pL\pN_.+@-]*$`)

// activeProfiles returns the profiles that count, the strongest last. named is the profile
// whose own file the user gave to -F, if any. With an error, the profiles are a guess.
func activeProfiles(s springSources, named string) ([]string, error) {
	r := profileReader{sources: s}
	var included []string
	for _, source := range s {
		// Unlike other lists, these add up.
		included = append(included, r.list(springSources{source}, keyProfilesInclude)...)
	}
	includeErr := r.err
	profiles := r.withGroups(slices.Concat(included, r.list(s, keyProfilesActive)))
	if len(profiles) == 0 {
		defaults := []string{"default"}
		if _, found := s.rawList("spring.profiles.default"); found {
			defaults = r.list(s, "spring.profiles.default")
		}
		profiles = r.withGroups(defaults)
	}
	if named == "" || slices.Contains(profiles, named) {
		return profiles, r.err
	}
	// To name application-prod.yml is to choose prod, whichever profile the files start with.
	r.err = includeErr
	if p, _ := s.rawList(keyProfilesActive); p.file == "" && p.text != "" {
		r.err = fmt.Errorf("it is for the profile %s, which %s leaves out: add it there, or unset that", quote(named), p)
	}
	profiles = r.withGroups(append(included, named))
	return profiles, r.err
}

// profileReader reads lists of profiles, and keeps the first error.
type profileReader struct {
	sources springSources
	err     error
}

func (r *profileReader) list(from springSources, key string) []string {
	p, _ := from.rawList(key)
	p = r.sources.resolve(p, earlyPlaceholders)
	profiles := splitList(p.text)
	if i := slices.IndexFunc(profiles, func(name string) bool { return !profileName().MatchString(name) }); i >= 0 {
		p.err = cmp.Or(p.err, errors.New("it is not a list of profiles' names, with commas between them"))
	}
	if p.err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %w; or name the profiles in %s", p, p.err, upperSnake(key)))
		return nil
	}
	return profiles
}

// withGroups puts the members of each spring.profiles.group after it.
func (r *profileReader) withGroups(names []string) []string {
	expanded := []string{}
	var add func(names []string)
	add = func(names []string) {
		for _, name := range names {
			if !slices.Contains(expanded, name) && len(expanded) < maxSpringDocuments {
				expanded = append(expanded, name)
				add(r.list(r.sources, "spring.profiles.group."+name))
			}
		}
	}
	add(names)
	return expanded
}

var (
	profileToken         = lazyRegexp(`[()&|!]|[^()&|!\s](?:[^()&|!]*[^()&|!\s])?`)
	errProfileExpression = errors.New("it is not a profile expression: check its parentheses, which & and | need in order to be mixed")
)

// maxProfileTokens bounds the depth of an expression.
const maxProfileTokens = 200

// matchesProfiles evaluates an expression such as "prod & (eu | us) & !canary".
func matchesProfiles(expression string, profiles []string) (bool, error) {
	e := profileExpression{tokens: profileToken().FindAllString(expression, maxProfileTokens), profiles: profiles}
	tooLong := len(e.tokens) == maxProfileTokens
	matches := e.sequence()
	if tooLong || e.malformed || len(e.tokens) > 0 {
		return false, errProfileExpression
	}
	return matches, nil
}

type profileExpression struct {
	tokens    []string // those still to be read
	profiles  []string
	malformed bool
}

// sequence reads operands that are joined by one kind of operator. Spring gives
// neither & nor | precedence.
func (e *profileExpression) sequence() bool {
	matches := e.operand()
	if e.take("&") {
		for more := true; more; more = e.take("&") {
			matches = e.operand() && matches
		}
		return matches
	}
	for e.take("|") {
		matches = e.operand() || matches
	}
	return matches
}

func (e *profileExpression) operand() bool {
	switch {
	case e.take("!"):
		return !e.operand()
	case e.take("("):
		matches := e.sequence()
		e.malformed = !e.take(")") || e.malformed
		return matches
	case len(e.tokens) == 0 || !profileName().MatchString(e.tokens[0]):
		e.malformed = true
		return false
	}
	name := e.tokens[0]
	e.tokens = e.tokens[1:]
	return slices.Contains(e.profiles, name)
}

func (e *profileExpression) take(token string) bool {
	if len(e.tokens) == 0 || e.tokens[0] != token {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

// cloudPlatform returns the platform that Spring would find itself on, as relaxedName spells it.
func cloudPlatform(s springSources, env environment) string {
	if p, found := s.get("spring.main.cloud-platform"); found {
		return relaxedName(p.text)
	}
	has := func(name string) bool { _, found := env[name]; return found }
	inKubernetes := false
	for name := range env {
		service, found := strings.CutSuffix(name, "_SERVICE_HOST")
		inKubernetes = inKubernetes || found && has(service+"_SERVICE_PORT")
	}
	switch {
	case has("VCAP_APPLICATION") || has("VCAP_SERVICES"):
		return "cloudfoundry"
	case has("DYNO"):
		return "heroku"
	case has("HC_LANDSCAPE"):
		return "sap"
	case has("NOMAD_ALLOC_ID"):
		return "nomad"
	case inKubernetes:
		return "kubernetes"
	case has("WEBSITE_SITE_NAME") && has("WEBSITE_INSTANCE_ID") && has("WEBSITE_RESOURCE_GROUP") && has("WEBSITE_SKU"):
		return "azureappservice"
	case strings.HasPrefix(env["AWS_EXECUTION_ENV"], "AWS_ECS"):
		return "awsecs"
	}
	return "none"
}
