package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// source is where a value was given. A later source overrides an earlier one.
type source int

const (
	notGiven source = iota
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
	isKey  bool   // it was given as a key, and not as a named flag or that flag's variable
	inline bool   // the text is PEM, not a path
	dir    string // of the file that it came from
	err    error  // why the file's value is not known
}

func (v value) isSet() bool { return v.text != "" || v.err != nil }

// invalid says that v is none of the things it may be.
func (v value) invalid(want string) error {
	return fmt.Errorf("%s is %s: use %s%s", v.name, quote(v.text), want, v.formatHint())
}

// formatHint is for a value with quotes or a trailing comment. Java and kcat files take both as part of the value.
func (v value) formatHint() string {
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
	if k.field == fieldOtherGrant && meansClientCredentials().MatchString(v.text) {
		v.text = ""
	}
	old := vs[k.field]
	// Templates often leave one key for a setting blank and fill in another, as with
	// bootstrap.servers and metadata.broker.list. The blank one does not clear the setting.
	isBlankAlias := !v.isSet() && v.source == old.source && v.name != old.name
	if v.source >= old.source && !isBlankAlias {
		v.inline, v.isKey = k.inline, !k.flag
		vs[k.field] = v
	}
	// The listener outlives the addresses: other addresses for the file's cluster still need its TLS.
	if name, _, found := strings.Cut(v.text, "://"); found && k.field == fieldBrokers {
		v.text = strings.ToUpper(strings.TrimSpace(name))
		vs.set(key{field: fieldListener}, v)
	}
}

// check returns the error of the first needed value that has one.
func (vs values) check(isNeeded func(field) bool) error {
	for _, f := range slices.Sorted(maps.Keys(vs)) {
		if isNeeded(f) && vs[f].err != nil {
			return vs[f].err
		}
	}
	return nil
}

// textIfKnown is for a value that is not worth refusing to connect over.
func (v value) textIfKnown() string {
	if v.err != nil {
		return ""
	}
	return v.text
}
