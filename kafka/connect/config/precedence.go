package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// gather merges the file, the environment and the flags.
func gather(o Options, env environment) (vs values, leftOut leftOutKeys, err error) {
	vs = values{}
	if path := cmp.Or(o.file, env.get(envName("command-config"))); path != "" {
		if leftOut, err = vs.addFile(value{text: path}.path(), env); err != nil {
			return nil, nil, err
		}
	}

	addEnv := func(name string, k key) {
		if text := env.get(envName(name)); text != "" {
			vs.set(k, value{text: text, name: envName(name), source: fromEnv})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		addEnv(name, keys[name])
	}
	addEnv("password", key{field: fieldPassword})

	for _, s := range o.namedFlags() {
		k := key{field: s.field, flag: true}
		addEnv(s.flag, k)
		if s.text != "" {
			vs.set(k, value{text: s.text, name: "--" + s.flag, source: fromFlag})
		}
	}
	for _, property := range o.properties.secretList {
		if err := vs.addProperty(property()); err != nil {
			return nil, nil, err
		}
	}
	return vs, leftOut, nil
}

// namedFlag is a flag that stands for a key, and has a variable of its own.
type namedFlag struct {
	flag  string
	field field
	text  string
}

func (o *Options) namedFlags() []namedFlag {
	tls := ""
	if o.tls {
		tls = "true"
	}
	return []namedFlag{
		{"bootstrap-server", fieldBrokers, strings.Join(o.brokers, ",")},
		{"tls", fieldTLS, tls},
		{"ca", fieldCA, o.ca},
		{"cert", fieldCert, o.cert},
		{"key", fieldKey, o.key},
		{"sasl-mechanism", fieldMechanism, o.mechanism},
		{"username", fieldUsername, o.username},
		{"keytab", fieldKeytab, o.keytab},
		{"aws-profile", fieldAWSProfile, o.awsProfile},
		{"aws-role-arn", fieldAWSRole, o.awsRole},
		{"aws-region", fieldAWSRegion, o.awsRegion},
		{"proxy", fieldProxy, o.proxy.last()},
		{"map-address", fieldMapAddress, strings.Join(o.mappings, ",")},
		{"request-timeout", fieldRequestTimeout, o.requestTimeout},
	}
}

// addProperty takes one -X. Unlike a file, it is not shared with other
// programs, so an unknown key is a mistake.
func (vs values) addProperty(property string) error {
	name, text, found := strings.Cut(property, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if !found || strings.ContainsAny(name, " :") {
		return errPropertyForm
	}
	k, known := keys[name]
	if !known {
		return fmt.Errorf("-X %s is not a connection key: docs/connecting.md lists them", quote(name))
	}
	vs.set(k, value{text: strings.TrimSpace(text), name: "-X " + name, source: fromProperty})
	return nil
}
