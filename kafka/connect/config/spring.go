package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// springKeys are Spring Boot's own names under spring.kafka, without dashes.
var springKeys = map[string]string{
	"bootstrapservers":             "bootstrap.servers",
	"clientid":                     "client.id",
	"security.protocol":            "security.protocol",
	"ssl.truststorelocation":       "ssl.truststore.location",
	"ssl.truststorepassword":       "ssl.truststore.password",
	"ssl.truststorecertificates":   "ssl.truststore.certificates",
	"ssl.keystorelocation":         "ssl.keystore.location",
	"ssl.keystorepassword":         "ssl.keystore.password",
	"ssl.keystorecertificatechain": "ssl.keystore.certificate.chain",
	"ssl.keystorekey":              "ssl.keystore.key",
	"ssl.keypassword":              "ssl.key.password",
	"jaas.options.keytab":          "sasl.kerberos.keytab",
	"jaas.options.principal":       "sasl.kerberos.principal",
	"jaas.options.servicename":     "sasl.kerberos.service.name",
	"jaas.options.username":        "sasl.username",
	"jaas.options.password":        "sasl.password",
}

// springScopes go from the weakest to the strongest: a group's own settings are
// its consumers'.
var springScopes = []string{"producer.", "streams.", "", "admin.", "consumer."}

var (
	springName = lazyRegexp(`^spring\.kafka\.((?:producer|streams|admin|consumer)\.)?(?:properties\.?\[(.+)\]|properties\.(.+)|(.+?)(\[\d+\])?)$`)
	// springResource is what stands before a path. A classpath is taken to start
	// at the config file, as src/main/resources does.
	springResource = lazyRegexp(`^(file:(//)?|classpath:/?)`)
	withoutDashes  = strings.NewReplacer("-", "", "_", "")
)

// fromSpring adds the Kafka keys that a Spring Boot file's keys stand for.
func fromSpring(entries []entry, env environment) ([]entry, error) {
	placeholders := springPlaceholders{env: env, texts: map[string]string{}}
	for _, e := range entries {
		placeholders.texts[e.name] = e.text
	}
	type ranked struct {
		entry
		rank int
	}
	var found []ranked
	for _, e := range entries {
		parts := springName().FindStringSubmatch(strings.ToLower(e.name))
		if parts == nil {
			continue
		}
		own, index := withoutDashes.Replace(parts[4]), parts[5]
		if own == "ssl.bundle" {
			return nil, fmt.Errorf("%.80s names an SSL bundle, which is not read: use spring.kafka.ssl.trust-store-location and key-store-location", e.name)
		}
		r := ranked{entry{name: cmp.Or(springKeys[own], parts[2], parts[3]), shown: e.name}, 2 * slices.Index(springScopes, parts[1])}
		if _, known := keys[r.name]; !known && !strings.HasPrefix(r.name, "config.providers") {
			continue
		}
		var err error
		if r.text, err = placeholders.resolve(e.text); err != nil {
			return nil, fmt.Errorf("%.80s: %w", e.name, err)
		}
		switch last := len(found) - 1; {
		case own == "":
			r.rank++ // as in Spring, properties override the named keys
		case strings.HasSuffix(own, "location"):
			r.text = springResource().ReplaceAllString(r.text, "")
		case index != "" && last >= 0 && found[last].name == r.name && found[last].rank == r.rank:
			found[last].text += "," + r.text
			continue
		}
		found = append(found, r)
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return a.rank - b.rank })
	for _, r := range found {
		entries = append(entries, r.entry)
	}
	return entries, nil
}

// springPlaceholders resolves ${name} and ${name:default}, from the environment
// and then from the file.
type springPlaceholders struct {
	env      environment
	texts    map[string]string
	resolved int
}

func (p *springPlaceholders) resolve(text string) (string, error) {
	before, rest, found := strings.Cut(text, "${")
	end := closingBrace(rest)
	if !found || end < 0 {
		return text, nil
	}
	if p.resolved++; p.resolved > maxReferences {
		return "", errTooManyReferences
	}
	name, fallback, known := strings.Cut(rest[:end], ":")
	variable := strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))
	inner := cmp.Or(p.env.get(name), p.env.get(variable))
	if inner == "" {
		if own, inFile := p.texts[name]; inFile {
			fallback = own
		} else if !known {
			return "", fmt.Errorf("the variable %s is not set", quote(variable))
		}
		var err error
		if inner, err = p.resolve(fallback); err != nil {
			return "", err
		}
	}
	after, err := p.resolve(rest[end+1:])
	if len(inner)+len(after) > maxFileSize {
		return "", errTooManyReferences
	}
	return before + inner + after, err
}

// closingBrace finds the end of a placeholder whose opening is already passed.
func closingBrace(text string) int {
	depth := 1
	return strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth == 0
	})
}

// mergeDocuments joins the documents of a Spring file, but for those that only a
// profile turns on. spring.profiles.active or its variable names the profiles.
func mergeDocuments(documents [][]entry, env environment) []entry {
	var merged []entry
	textOf := func(entries []entry, name string) string {
		for _, e := range slices.Backward(entries) {
			if withoutDashes.Replace(strings.ToLower(e.name)) == name {
				return e.text
			}
		}
		return ""
	}
	list := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
	for _, document := range documents {
		active := list(cmp.Or(env.get("SPRING_PROFILES_ACTIVE"), textOf(merged, "spring.profiles.active"), "default"))
		needed := list(cmp.Or(textOf(document, "spring.config.activate.onprofile"), textOf(document, "spring.profiles")))
		if len(needed) == 0 || slices.ContainsFunc(needed, func(profile string) bool {
			name, negated := strings.CutPrefix(profile, "!")
			return slices.Contains(active, name) != negated
		}) {
			merged = append(merged, document...)
		}
	}
	return merged
}
