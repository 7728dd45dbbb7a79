package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// springKeys pairs Spring Boot's own names under spring.kafka with Kafka's.
var springKeys = []struct{ spring, kafka string }{
	{"bootstrap-servers", keyBrokers},
	{"client-id", "client.id"},
	{"security.protocol", keyProtocol},
	{"ssl.trust-store-location", "ssl.truststore.location"},
	{"ssl.trust-store-password", "ssl.truststore.password"},
	{"ssl.trust-store-certificates", "ssl.truststore.certificates"},
	{"ssl.key-store-location", "ssl.keystore.location"},
	{"ssl.key-store-password", "ssl.keystore.password"},
	{"ssl.key-store-certificate-chain", "ssl.keystore.certificate.chain"},
	{"ssl.key-store-key", "ssl.keystore.key"},
	{"ssl.key-password", "ssl.key.password"},
}

// The prefixes of each client's settings, and of those that all share.
const (
	springCommon   = "spring.kafka."
	springConsumer = springCommon + "consumer."
	springProducer = springCommon + "producer."
	springStreams  = springCommon + "streams."
	springAdmin    = springCommon + "admin."
)

// kafkaEntries returns the application's settings under Kafka's names, the strongest last.
// The files' other keys come first, as they are written.
func (s springSources) kafkaEntries() []entry {
	entries := s.jaasEntries()
	// A group's own settings are those of its consumers, or of Kafka Streams.
	client, other := springConsumer, springStreams
	hasConsumer := len(s.under(springConsumer)) > 0
	if !hasConsumer {
		client, other = other, client
	}
	own, common := s.clientEntries(client), s.clientEntries(springCommon)
	brokers := lastEntry(slices.Concat(common, own), keyBrokers)
	// Another client's settings fill gaps, unless they are for another cluster.
	ifSameCluster := func(prefix string) []entry {
		entries := s.clientEntries(prefix)
		theirs := lastEntry(slices.Concat(common, entries), keyBrokers)
		onlyCluster := brokers.text == "" && !hasConsumer
		if theirs.text == "" || onlyCluster || sameList(theirs.text, brokers.text) {
			return entries
		}
		return nil
	}
	entries = slices.Concat(entries, ifSameCluster(springProducer), ifSameCluster(other), common, ifSameCluster(springAdmin), own)
	entries = append(entries, disputedEntries(slices.Concat(common, own))...)
	return append(s.otherEntries(entries), entries...)
}

// clientEntries returns the settings under one prefix. Its properties override its named keys.
func (s springSources) clientEntries(prefix string) []entry {
	var entries []entry
	for _, k := range springKeys {
		if p, found := s.get(prefix + k.spring); found {
			if strings.HasSuffix(k.spring, "-location") {
				p.text = resourcePath(p)
			}
			entries = append(entries, p.entry(k.kafka))
		}
	}
	if p, _ := s.get(prefix + "ssl.bundle"); p.text != "" {
		p.err = errors.New("an SSL bundle is not read: use spring.kafka.ssl.trust-store-location and key-store-location, or pass --ca and --cert")
		entries = append(entries, p.entry("ssl.truststore.location"))
	}
	properties := s.under(prefix + "properties.")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		entries = append(entries, s.resolve(properties[name], relaxedPlaceholders).entry(strings.ToLower(name)))
	}
	return entries
}

func (p springProperty) entry(kafkaKey string) entry {
	return entry{name: kafkaKey, text: p.text, shown: p.name, file: cmp.Or(p.file, "the environment"), err: p.err}
}

// resourcePath turns a Spring resource into a path. The classpath is taken to start at
// the file that names it, as in src/main/resources, or above that file's config folder.
func resourcePath(p springProperty) string {
	path, onClasspath := strings.CutPrefix(p.text, "classpath:")
	if !onClasspath {
		return strings.TrimPrefix(strings.TrimPrefix(path, "file:"), "//")
	}
	path = strings.TrimPrefix(path, "/")
	if dir := absolute(filepath.Dir(p.file)); filepath.Base(dir) == "config" {
		above := filepath.Join(dir, "..", path)
		if _, err := os.Stat(above); err == nil {
			return above
		}
	}
	return path
}

// jaasEntries writes spring.kafka.jaas as a sasl.jaas.config, which a real one overrides.
func (s springSources) jaasEntries() []entry {
	const prefix = springCommon + "jaas."
	options := s.under(prefix + "options.")
	if enabled, _ := s.get(prefix + "enabled"); len(options) == 0 || strings.EqualFold(enabled.text, "false") {
		return nil
	}
	module, _ := s.get(prefix + "login-module")
	login := springProperty{name: prefix + "options", text: cmp.Or(module.text, "LoginModule") + " required", err: module.err}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	for _, name := range slices.Sorted(maps.Keys(options)) {
		p := s.resolve(options[name], relaxedPlaceholders)
		login.text += ` "` + escape(name) + `"="` + escape(strings.TrimSpace(p.text)) + `"`
		login.file, login.err = cmp.Or(login.file, p.file), cmp.Or(login.err, p.err)
	}
	return []entry{login.entry("sasl.jaas.config")}
}

// disputedEntries refuses a key under properties that contradicts Spring's own name for it.
// Older versions of Spring Boot let the first win, and newer ones the second.
func disputedEntries(entries []entry) []entry {
	isProperty := func(e entry) bool { return strings.Contains(strings.ToLower(e.shown), "properties") }
	named := slices.DeleteFunc(slices.Clone(entries), isProperty)
	var disputed []entry
	for _, d := range []struct{ key, flag string }{{keyBrokers, "-b"}, {keyProtocol, "-X " + keyProtocol}} {
		winner, rival := lastEntry(entries, d.key), lastEntry(named, d.key)
		if rival.text != "" && !sameList(winner.text, rival.text) {
			winner.err = fmt.Errorf("it differs from %.120s, and which wins depends on the version of Spring Boot: keep one, or choose with %s",
				rival.shown, d.flag)
			disputed = append(disputed, winner)
		}
	}
	return disputed
}

// otherEntries returns the keys of the files that taken does not stand for.
// Kafka's own names among them work, as in any other file.
func (s springSources) otherEntries(taken []entry) []entry {
	isTaken := map[string]bool{}
	for _, e := range taken {
		isTaken[relaxedName(e.shown)] = true
		isTaken[relaxedName(strings.ReplaceAll(e.shown, "_", "."))] = true
	}
	var entries []entry
	for _, source := range slices.Backward(s) {
		if source.file == "" {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(source.properties)) {
			if p := source.checked(source.properties[name]); !isTaken[name] && !strings.HasPrefix(name, springCommon+"jaas.") {
				entries = append(entries, p.entry(p.name))
			}
		}
	}
	return entries
}

// binderBrokers matches the keys with which a Spring Cloud Stream binder names a cluster of its own.
var binderBrokers = lazyRegexp(`(?i)(^|\.)kafka\..*\b(brokers|bootstrap[.-]?servers)(\.\d+)?$`)

// checkStreamBinders refuses a binder's brokers, which override those of spring.kafka.
func (s springSources) checkStreamBinders(entries []entry) error {
	const prefix = "spring.cloud.stream."
	brokers := lastEntry(entries, keyBrokers)
	for _, name := range slices.Sorted(maps.Keys(s.under(prefix))) {
		if !binderBrokers().MatchString(name) {
			continue
		}
		if p, found := s.get(prefix + strings.TrimSuffix(name, ".0")); found && !isLaterItem(name) && !sameList(p.text, brokers.text) {
			return fmt.Errorf("%s names brokers for Spring Cloud Stream, whose settings are not read: put them under spring.kafka", p)
		}
	}
	return nil
}

// isLaterItem reports whether name ends in a list's index other than 0.
func isLaterItem(name string) bool {
	last := name[strings.LastIndex(name, ".")+1:]
	return last != "0" && strings.Trim(last, "0123456789") == ""
}

// sameList compares lists of brokers, or single words, in any order and letter case.
func sameList(a, b string) bool {
	sorted := func(text string) []string { return slices.Sorted(slices.Values(splitList(strings.ToLower(text)))) }
	return slices.Equal(sorted(a), sorted(b))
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
