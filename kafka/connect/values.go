package connect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const envPrefix = "PARTISCOPE_"

// source is where a value was given. A later source overrides an earlier one.
type source int

const (
	nowhere source = iota
	fromFile
	fromEnv
	fromProperty
	fromFlag
)

// value is one setting, with what a message needs to point at it.
type value struct {
	text   string
	name   string // the key, variable or flag as the user would search for it
	source source
	isKey  bool // not a flag, or a flag's variable
	inline bool
	dir    string // of the file that it came from
}

func (v value) isSet() bool { return v.text != "" }

// invalid says that v is none of the things it may be.
func (v value) invalid(want string) error {
	return fmt.Errorf("%s is %s: use %s%s", v.name, quote(v.text), want, v.hint())
}

// hint names two habits from other formats, which neither kind of file has.
func (v value) hint() string {
	if v.source == fromFile && strings.ContainsAny(v.text, `#"'`+curlyQuotes) {
		return " (with no quotes, and no comment after it)"
	}
	return ""
}

func (v value) bool(unset bool) (bool, error) {
	if !v.isSet() {
		return unset, nil
	}
	on, err := strconv.ParseBool(strings.ToLower(v.text))
	if err != nil {
		return false, v.invalid("true or false")
	}
	return on, nil
}

// quote shows text that is not meant to be secret. A lost line break or a
// user:password@host can still put a secret in it.
func quote(text string) string {
	if strings.ContainsAny(text, "=@") {
		return "malformed"
	}
	return fmt.Sprintf("%.80q", text)
}

// values holds the winning value of each field.
type values map[field]value

func (vs values) set(k key, v value) {
	old := vs[k.field]
	// Templates leave the unused spelling of a setting blank beside the used one.
	blankTwin := !v.isSet() && v.source == old.source && v.name != old.name
	if v.source >= old.source && !blankTwin {
		v.inline, v.isKey = k.inline, !k.flag
		vs[k.field] = v
	}
}

// shortcut is a flag that stands for a key, and has a variable of its own.
type shortcut struct {
	flag  string
	field field
	text  string
}

func (o *Options) shortcuts() []shortcut {
	tls := ""
	if o.tls {
		tls = "true"
	}
	return []shortcut{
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

// gather merges the file, the environment and the flags.
func gather(o Options, getenv func(string) string) (values, error) {
	vs := values{}
	if path := cmp.Or(o.file, getenv(envName("command-config"))); path != "" {
		if err := vs.addFile(value{text: path}.path(), getenv); err != nil {
			return nil, err
		}
	}

	addEnv := func(name string, k key) {
		if text := getenv(envName(name)); text != "" {
			vs.set(k, value{text: text, name: envName(name), source: fromEnv})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		addEnv(name, keys[name])
	}
	addEnv("password", key{field: fieldPassword})

	for _, s := range o.shortcuts() {
		k := key{field: s.field, flag: true}
		addEnv(s.flag, k)
		if s.text != "" {
			vs.set(k, value{text: s.text, name: "--" + s.flag, source: fromFlag})
		}
	}
	for _, property := range o.properties.secretList {
		if err := vs.addProperty(property()); err != nil {
			return nil, err
		}
	}
	return vs, nil
}

func envName(name string) string {
	return envPrefix + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))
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
