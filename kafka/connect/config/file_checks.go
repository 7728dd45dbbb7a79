package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// clientKey matches keys of Kafka's clients that have nothing to do with connecting.
var clientKey = lazyRegexp(`^(acks|retries|(auto|batch|buffer|client|compression|config|connections|default|delivery|enable|fetch|group|` +
	`heartbeat|isolation|key|linger|max|metadata|partition|reconnect|retry|session|socket|topic|transactional|value)\.[a-z.]+)$`)

// checkUnderstood refuses a file of some other program's keys. To ignore them
// all would be to dial without the TLS and the login that they ask for.
func checkUnderstood(contents fileContents) error {
	entries := contents.entries
	if slices.ContainsFunc(entries, func(e entry) bool { return isKnownKey(e.name) && e.field() != fieldSessionTimeout }) {
		return nil
	}
	if len(contents.leftOut) > 0 {
		return nil // it has keys for another profile or section, and a failure will name them
	}
	for _, e := range entries {
		if known := knownSuffix(e.name); known != "" && !isKnownKey(e.name) {
			return fmt.Errorf("none of its keys is understood: use Kafka's own names, such as %s for %s", known, quote(e.name))
		}
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return !clientKey().MatchString(strings.ToLower(e.name)) }) {
		return errors.New("none of its keys is understood: -F takes a Java client.properties, a kcat file, " +
			"a JAAS file, or a Spring Boot file with spring.kafka keys")
	}
	return nil
}

// jaasRemainder matches a line that can only be the rest of a login: a module, or
// options that are quoted, end in a semicolon or have a well-known name.
var jaasRemainder = lazyRegexp(`(?i)^([\w.]+LoginModule\b|required\b|;$|[\w.]+\s*=\s*["'“]|[\w.]+\s*=.*;$|(username|password|use\w+)\s*=)`)

// checkJAASLine finds a sasl.jaas.config that goes on in a line which Java would
// take for another key.
func checkJAASLine(lines []string) error {
	for i := 0; i < len(lines); i++ {
		if isComment(lines[i]) || !strings.HasSuffix(strings.TrimSuffix(keyOf(lines[i]), "]"), "sasl.jaas.config") {
			continue
		}
		for i+1 < len(lines) && strings.HasSuffix(lines[i], `\`) {
			i++
		}
		next := i + 1
		for next < len(lines) && (lines[next] == "" || isComment(lines[next])) {
			next++
		}
		if next == len(lines) || strings.HasSuffix(lines[i], ";") || !jaasRemainder().MatchString(lines[next]) {
			continue
		}
		if _, known := keys[keyOf(lines[next])]; !known {
			return fmt.Errorf(`sasl.jaas.config breaks off at line %d, and line %d goes on with it: `+
				`end each of its lines but the last with \, and leave no blank line or comment between them`, i+1, next+1)
		}
	}
	return nil
}

func notUTF8(name string, family dialect) error {
	if family == java {
		// Java reads these files as Latin-1, so saving one as UTF-8 would break it there.
		return fmt.Errorf(`%s is not valid UTF-8: write each letter outside ASCII as an escape, such as \u00e4 for ä, which Java reads too`, name)
	}
	return fmt.Errorf("%s is not valid UTF-8: save the file as UTF-8", name)
}

// checkNotNested refuses some other program's YAML that names several clusters. Read as
// properties it would lose its headings, and the last cluster would win.
func checkNotNested(lines []string) error {
	hasHeading, clusters := false, 0
	for _, line := range lines {
		hasHeading = hasHeading || line == "---" || strings.EqualFold(line, keyOf(line)+":") && !isKnownKey(keyOf(line))
		if keys[keyOf(line)].field == fieldBrokers {
			clusters++
		}
	}
	if hasHeading && clusters > 1 {
		return errors.New("it is YAML that names brokers more than once, and not Spring Boot's: copy the keys of one cluster to a file of their own")
	}
	return nil
}
