package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// leftOutKey is a key of the config file that seems to be about the connection, and was not used.
// Such keys are common and mostly harmless, so they are named only when the connection fails.
type leftOutKey struct {
	name, reason string
	field        field // fieldUnneeded if the name is no known key's
	// asksForTLS is set for a security protocol of SSL or SASL_SSL.
	asksForTLS bool
}

type leftOutKeys []leftOutKey

// maxLeftOutNames keeps the message to one line that can be read.
const maxLeftOutNames = 6

const reasonUnknownName = "not understood: docs/connecting.md lists the names to use"

var (
	plainKeyName = lazyRegexp(`^[\w.\[\]-]{1,120}$`)
	// kafkaSecurityWord is about a Kafka login wherever it stands.
	kafkaSecurityWord = lazyRegexp(`sasl|jaas|security\.?protocol`)
	// securityWord may just as well be about a web server or a database.
	securityWord = lazyRegexp(`(^|\.)(ssl|tls|user|username|password|secret|api\.?key|keytab|principal|(trust|key)\.?store)(\.|$)`)
	// otherService is for the keys of a schema registry, which often share a file with Kafka's.
	otherService = lazyRegexp(`schema|registry|basic\.auth`)
)

// leaveOut notes that e is not used, if it seems to be about the connection.
func (c *fileContents) leaveOut(e entry, reason string) {
	name := cmp.Or(e.shown, e.name)
	dotted := dottedName(name)
	f := e.field()
	if !isKnownKey(e.name) {
		f = keys[knownSuffix(name)].field
		inSpringFile := e.file != ""
		aboutKafka := !inSpringFile || strings.Contains(dotted, "kafka")
		seemsSecurity := kafkaSecurityWord().MatchString(dotted) || aboutKafka && securityWord().MatchString(dotted)
		if otherService().MatchString(dotted) || !seemsSecurity && f != fieldBrokers {
			return
		}
	} else if !f.affectsConnection() {
		return
	}
	isProtocol := f == fieldProtocol || strings.HasSuffix(dotted, "securityprotocol")
	if plainKeyName().MatchString(name) {
		c.leftOut = append(c.leftOut, leftOutKey{name, reason, f, isProtocol && strings.Contains(strings.ToUpper(e.text), "SSL")})
	}
}

// dottedName spells KAFKA_SASL_PASSWORD as kafka.sasl.password.
func dottedName(name string) string {
	return strings.NewReplacer("_", ".", "-", ".").Replace(bracketsToDots.Replace(strings.ToLower(name)))
}

// knownSuffix returns the longest of Kafka's keys that name ends in, or "".
func knownSuffix(name string) string {
	for rest, more := dottedName(name), true; more; _, rest, more = strings.Cut(rest, ".") {
		if isKnownKey(rest) {
			return rest
		}
	}
	return ""
}

func (l leftOutKeys) where(keep func(leftOutKey) bool) leftOutKeys {
	return slices.DeleteFunc(slices.Clone(l), func(k leftOutKey) bool { return !keep(k) })
}

func (l leftOutKeys) aboutSecurity() leftOutKeys {
	return l.where(func(k leftOutKey) bool { return k.field != fieldBrokers })
}

// String is empty if there are no keys.
func (l leftOutKeys) String() string {
	var reasons []string
	names := map[string][]string{}
	for _, k := range l {
		if names[k.reason] == nil {
			reasons = append(reasons, k.reason)
		}
		if !slices.Contains(names[k.reason], k.name) {
			names[k.reason] = append(names[k.reason], k.name)
		}
	}
	var parts []string
	for _, reason := range reasons[:min(len(reasons), maxLeftOutNames)] {
		list := names[reason]
		if len(list) > maxLeftOutNames {
			list = append(list[:maxLeftOutNames], "more")
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", strings.Join(list, ", "), reason))
	}
	if len(parts) == 0 {
		return ""
	}
	return "these keys of the config file were left out: " + strings.Join(parts, ", and ")
}

// explain adds the keys to an error about a setting that is missing.
func (l leftOutKeys) explain(err error) error {
	if len(l) == 0 {
		return err
	}
	return fmt.Errorf("%w; %s", err, l)
}
